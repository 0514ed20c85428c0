apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: shared}
spec: {location: westeurope}
---
apiVersion: storage.azure.com/v1api20230101
kind: StorageAccount
metadata: {name: shopbackups}
spec:
  owner: {name: shared}
  location: westeurope
  kind: StorageV2
  sku: {name: Standard_LRS}
