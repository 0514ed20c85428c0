---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: deployer
spec:
  allowedNamespaces: {}
  clientID: c1c1c1c1-0000-4000-8000-000000000002
  tenantID: 7e7e7e7e-0000-4000-8000-000000000001
  type: WorkloadIdentity
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: atlas
spec:
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: atlas-control
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureCluster
    name: atlas-azure
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: atlas-azure
spec:
  identityRef:
    kind: AzureClusterIdentity
    name: deployer
  location: northeurope
  networkSpec:
    subnets:
    - cidrBlocks:
      - 10.0.0.0/24
      name: masters
      role: control-plane
    - cidrBlocks:
      - 10.0.1.0/24
      name: agents
      role: node
    vnet:
      cidrBlocks:
      - 10.0.0.0/16
      name: atlas-net
  resourceGroup: atlas-rg
  subscriptionID: 0a0a0a0a-0000-4000-8000-00000000000a
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: atlas-control
spec:
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AzureMachineTemplate
        name: atlas-vm
  version: v1.32.4
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: atlas-vm
spec:
  template:
    spec:
      osDisk:
        diskSizeGB: 30
        managedDisk:
          diskEncryptionSet:
            id: /subscriptions/0a0a0a0a-0000-4000-8000-00000000000a/resourceGroups/common/providers/Microsoft.Compute/diskEncryptionSets/one
          storageAccountType: StandardSSD_LRS
        osType: Linux
      sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFFQkFRRUJBUUVCQVFFQkFRRUJBUUVCQVFFQkFRRUJBUUVCQVFFQkFRRUI=
      vmSize: Standard_B2s
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: atlas-pool
spec:
  clusterName: atlas
  replicas: 30
  template:
    spec:
      bootstrap:
        dataSecretName: join
      clusterName: atlas
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AzureMachinePool
        name: batch
      version: v1.32.4
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata:
  name: batch
spec:
  location: northeurope
  template:
    image:
      marketplace:
        offer: linux
        publisher: example
        sku: node
        thirdPartyImage: true
        version: latest
    osDisk:
      managedDisk:
        storageAccountType: StandardSSD_LRS
      osType: Linux
    securityProfile:
      encryptionAtHost: true
    sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFFQkFRRUJBUUVCQVFFQkFRRUJBUUVCQVFFQkFRRUJBUUVCQVFFQkFRRUI=
    vmSize: Standard_B2s
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: borealis
spec:
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureManagedControlPlane
    name: borealis-aks
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureManagedCluster
    name: borealis
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedCluster
metadata:
  name: borealis
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedControlPlane
metadata:
  name: borealis-aks
spec:
  identityRef:
    kind: AzureClusterIdentity
    name: deployer
  location: northeurope
  resourceGroupName: borealis-rg
  subscriptionID: 0a0a0a0a-0000-4000-8000-00000000000a
  version: v1.32.40
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: borealis-pool
spec:
  clusterName: borealis
  template:
    spec:
      bootstrap:
        dataSecretName: join
      clusterName: borealis
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AzureManagedMachinePool
        name: core
      version: v1.32.4
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata:
  name: core
spec:
  mode: System
  sku: Standard_M8ms
---
apiVersion: v1
kind: Secret
metadata:
  name: aso-credential
stringData:
  AZURE_CLIENT_ID: c1c1c1c1-0000-4000-8000-000000000002
  AZURE_SUBSCRIPTION_ID: 0a0a0a0a-0000-4000-8000-00000000000a
---
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: data
spec:
  azureName: data
  location: northeurope
---
apiVersion: storage.azure.com/v20250601
kind: StorageAccount
metadata:
  name: backups
spec:
  kind: StorageV2
  location: northeurope
  owner:
    name: data
  sku:
    name: Standard_LRS
---
apiVersion: dbforpostgresql.azure.com/v20250801
kind: FlexibleServer
metadata:
  name: orders
spec:
  administratorLogin: keeper
  administratorLoginPassword:
    key: password
    name: database
  location: northeurope
  owner:
    name: data
  sku:
    name: Standard_D2ds_v5
    tier: GeneralPurpose
  version: "12"
---
apiVersion: dbformysql.azure.com/v1api20231230
kind: FlexibleServer
metadata:
  name: carts
spec:
  administratorLogin: keeper
  administratorLoginPassword:
    key: password
    name: database
  location: northeurope
  owner:
    name: data
  sku:
    name: Standard_D2ds_v5
    tier: GeneralPurpose
  version: "5.7"
