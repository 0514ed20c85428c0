# ASO objects in a group that is given by its ARM ID.
apiVersion: v1
kind: Secret
metadata: {name: aso-credential}
stringData:
  AZURE_SUBSCRIPTION_ID: ${AZURE_SUBSCRIPTION_ID}
  AZURE_TENANT_ID: ${AZURE_TENANT_ID}
  AZURE_CLIENT_ID: ${AZURE_CLIENT_ID}
---
apiVersion: network.azure.com/v1api20201101
kind: VirtualNetwork
metadata: {name: apps}
spec:
  owner:
    armId: ${AZURE_RESOURCE_GROUP_ID}
  location: ${AZURE_LOCATION}
  addressSpace: {addressPrefixes: [10.8.0.0/16]}
---
apiVersion: network.azure.com/v1api20201101
kind: VirtualNetworksSubnet
metadata: {name: web}
spec:
  owner: {name: apps}
  addressPrefix: 10.8.1.0/24
---
apiVersion: managedidentity.azure.com/v1api20230131
kind: UserAssignedIdentity
metadata: {name: web}
spec:
  owner:
    armId: ${AZURE_RESOURCE_GROUP_ID}
  location: ${AZURE_LOCATION}
  operatorSpec:
    configMaps:
      principalId: {name: web, key: principal}
---
apiVersion: authorization.azure.com/v1api20220401
kind: RoleAssignment
metadata: {name: web}
spec:
  owner: {group: network.azure.com, kind: VirtualNetworksSubnet, name: web}
  principalIdFromConfig: {name: web, key: principal}
  roleDefinitionReference:
    armId: /subscriptions/${AZURE_SUBSCRIPTION_ID}/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7
