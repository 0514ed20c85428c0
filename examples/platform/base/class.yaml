# An AKS cluster through ASO, in a resource group that exists already.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: aks
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedClusterTemplate, name: aks}
  controlPlane:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedControlPlaneTemplate, name: aks}
  workers:
    machinePools:
    - class: system
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: aks}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedMachinePoolTemplate, name: aks}
  variables:
  - name: group
    required: true
    schema:
      openAPIV3Schema: {type: string}
  - name: maxPods
    required: true
    schema:
      openAPIV3Schema: {type: integer}
  patches:
  - name: resources
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          template: |
            - apiVersion: containerservice.azure.com/v1api20240901
              kind: ManagedCluster
              metadata:
                name: {{ .builtin.cluster.name }}
              spec:
                owner:
                  armId: {{ .group }}
                location: swedencentral
                dnsPrefix: {{ .builtin.cluster.name }}
                identity:
                  type: SystemAssigned
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedMachinePoolTemplate
        matchResources:
          machinePoolClass:
            names: [system]
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          template: |
            - apiVersion: containerservice.azure.com/v1api20240901
              kind: ManagedClustersAgentPool
              metadata:
                name: {{ .builtin.cluster.name }}-{{ .builtin.machinePool.topologyName }}
              spec:
                azureName: {{ .builtin.machinePool.topologyName }}
                owner:
                  name: {{ .builtin.cluster.name }}
                mode: System
                vmSize: Standard_D4s_v5
                maxPods: {{ .maxPods }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedClusterTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlaneTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePoolTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
# Cluster API needs a bootstrap template, though AKS does not read it.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: aks
spec:
  template:
    spec: {format: cloud-config}
