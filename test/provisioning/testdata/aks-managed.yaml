# AKS through the AzureManaged kinds. The workspace of a Defender that is off is only a warning, and CAPZ copies it.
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
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureManagedControlPlane, name: "${CLUSTER_NAME}"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureManagedCluster, name: "${CLUSTER_NAME}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedCluster
metadata:
  name: ${CLUSTER_NAME}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedControlPlane
metadata:
  name: ${CLUSTER_NAME}
spec:
  version: ${KUBERNETES_VERSION}
  location: ${AZURE_LOCATION}
  subscriptionID: ${AZURE_SUBSCRIPTION_ID}
  resourceGroupName: team-own
  identityRef: {kind: AzureClusterIdentity, name: deployer}
  securityProfile:
    defender:
      securityMonitoring: {enabled: false}
      logAnalyticsWorkspaceResourceID: ${AZURE_NODE_IDENTITY_ID}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: core}
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: 2
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureManagedMachinePool, name: core}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata: {name: core}
spec: {mode: System, sku: Standard_D2s_v5}
