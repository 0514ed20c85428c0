apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: data
  namespace: shop
spec:
  location: westeurope
