# A cluster in a group of its own, with a MachineDeployment, on the hub's network.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata: {name: deployer}
spec:
  tenantID: ${AZURE_TENANT_ID}
  clientID: ${AZURE_CLIENT_ID}
  allowedNamespaces: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: "${CLUSTER_NAME}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  location: ${AZURE_LOCATION}
  subscriptionID: ${AZURE_SUBSCRIPTION_ID}
  resourceGroup: team-own
  identityRef: {kind: AzureClusterIdentity, name: deployer}
  networkSpec:
    vnet: {name: hub-vnet, resourceGroup: hub}
    subnets:
    - {name: masters, role: control-plane}
    - {name: agents, role: node}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: 1
  selector: {}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap: {dataSecretName: join}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: workers}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: workers
  annotations:
    armguard.cluster.x-k8s.io/waive: arm-id-type=a preview feature takes a snapshot
spec:
  template:
    spec:
      vmSize: Standard_B2s
      identity: SystemAssigned
      image:
        id: ${AZURE_RESOURCE_GROUP_ID}/providers/Microsoft.Compute/snapshots/base
      osDisk: {osType: Linux, managedDisk: {storageAccountType: StandardSSD_LRS}}
      dataDisks:
      - {nameSuffix: data, diskSizeGB: 16}
