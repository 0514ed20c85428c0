# With plan-new.yaml, a change whose plan has a field, machines, a condition and a role.
apiVersion: containerservice.azure.com/v1api20240901
kind: ManagedClustersAgentPool
metadata: {name: apps}
spec: {owner: {name: shop}, mode: User, count: 3, orchestratorVersion: 1.32.3}
---
apiVersion: network.azure.com/v1api20201101
kind: PublicIPAddress
metadata: {name: ingress}
spec: {owner: {name: shop}, location: westeurope, publicIPAllocationMethod: Static, sku: {name: Standard}, zones: ["1"]}
