namespace: shop-dev
resources:
- ../../base
