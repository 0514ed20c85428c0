# A cluster from a ClusterClass, in the group "late". The test fills in its subscription and its owner.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterTemplate
metadata: {name: small}
spec:
  template:
    spec:
      location: northeurope
      identityRef: {kind: AzureClusterIdentity, name: pooled}
      networkSpec:
        subnets:
        - {name: masters, role: control-plane}
        - {name: agents, role: node, natGateway: {name: outbound}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: small}
spec:
  template:
    spec:
      kubeadmConfigSpec: {preKubeadmCommands: [date]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: small}
spec:
  template:
    spec:
      vmSize: Standard_B2s
      osDisk: {osType: Linux, managedDisk: {storageAccountType: StandardSSD_LRS}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: small}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, name: small}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: small}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: small}
  patches:
  - name: group
    definitions:
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/resourceGroup, value: late}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: held}
spec:
  topology:
    classRef: {name: small}
    version: v1.32.4
    controlPlane: {replicas: 1}
