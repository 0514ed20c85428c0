apiVersion: storage.azure.com/v1api20230101
kind: StorageAccount
metadata:
  name: {{ .Release.Name }}
spec:
  azureName: {{ .Values.account }}
  owner:
    armId: /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/backups
  location: swedencentral
  kind: StorageV2
  sku: {name: Standard_LRS}
