namespace: shop-prod
resources:
- ../../base
patches:
- target:
    kind: Cluster
  patch: |
    - op: replace
      path: /spec/topology/variables/0/value
      value: /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/shop-prod
    - op: replace
      path: /spec/topology/variables/1/value
      value: 300
