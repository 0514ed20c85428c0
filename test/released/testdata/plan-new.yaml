# With plan-old.yaml, a change whose plan has a field, machines, a condition and a role.
apiVersion: containerservice.azure.com/v1api20240901
kind: ManagedClustersAgentPool
metadata: {name: apps}
spec: {owner: {name: shop}, mode: User, count: 3, orchestratorVersion: 1.32.4}
---
apiVersion: network.azure.com/v1api20201101
kind: PublicIPAddress
metadata: {name: ingress}
spec: {owner: {name: shop}, location: westeurope, publicIPAllocationMethod: Static, sku: {name: Standard}, zones: ["2"]}
---
apiVersion: authorization.azure.com/v1api20220401
kind: RoleAssignment
metadata: {name: reader}
spec:
  owner: {group: resources.azure.com, kind: ResourceGroup, name: shop}
  principalId: 1d1d1d1d-0000-4000-8000-000000000001
  roleDefinitionReference: {wellKnownName: Reader}
