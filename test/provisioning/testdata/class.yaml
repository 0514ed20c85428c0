# A cluster from a ClusterClass. Its group comes from a variable, and its machines' image needs the Cluster's waiver.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata: {name: deployer}
spec:
  tenantID: ${AZURE_TENANT_ID}
  clientID: ${AZURE_CLIENT_ID}
  allowedNamespaces: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterTemplate
metadata: {name: base}
spec:
  template:
    spec:
      location: ${AZURE_LOCATION}
      subscriptionID: ${AZURE_SUBSCRIPTION_ID}
      identityRef: {kind: AzureClusterIdentity, name: deployer}
      networkSpec:
        subnets:
        - {name: masters, role: control-plane}
        # CAPZ refuses every later change to a cluster whose class leaves this name open.
        - {name: agents, role: node, natGateway: {name: outbound}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: base}
spec:
  template:
    spec:
      vmSize: Standard_B2s
      osDisk: {osType: Linux, managedDisk: {storageAccountType: StandardSSD_LRS}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: base}
spec:
  template:
    spec:
      kubeadmConfigSpec: {preKubeadmCommands: [date]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: base}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, name: base}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: base}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: base}
  variables:
  - {name: group, required: true, schema: {openAPIV3Schema: {type: string}}}
  - {name: stage, required: true, schema: {openAPIV3Schema: {type: string}}}
  patches:
  - name: azure
    definitions:
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/resourceGroup, valueFrom: {variable: group}}
      - {op: add, path: /spec/template/spec/additionalTags, valueFrom: {template: "stage: {{ .stage }}"}}
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/image
        value:
          id: ${AZURE_RESOURCE_GROUP_ID}/providers/Microsoft.Compute/snapshots/base
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
  annotations:
    armguard.cluster.x-k8s.io/waive: arm-id-type=a preview feature takes a snapshot
    armguard.cluster.x-k8s.io/owner-arm-id: /subscriptions/${AZURE_SUBSCRIPTION_ID}/resourceGroups/team-late
spec:
  topology:
    classRef: {name: base}
    version: ${KUBERNETES_VERSION}
    controlPlane: {replicas: 1}
    variables:
    - {name: group, value: team-late}
    - {name: stage, value: test}
