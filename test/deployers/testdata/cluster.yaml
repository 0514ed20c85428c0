# What the cluster holds before any scenario.
apiVersion: v1
kind: Namespace
metadata: {name: argocd}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-secret
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
stringData: {server.secretkey: unused}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourcegroups.resources.azure.com}
spec:
  group: resources.azure.com
  scope: Namespaced
  names: {kind: ResourceGroup, plural: resourcegroups}
  versions:
  - name: v1api20200601
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
# A new location gets the status Invalid, as it does from CAPZ's webhook.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: azureclusters.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AzureCluster, plural: azureclusters}
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              location:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf, message: the location cannot change}]
---
# Each object is labelled with the run that its name or namespace starts with, and an Application starts out paused.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: scenarios}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
    - operations: [CREATE]
      apiGroups: [argoproj.io, helm.toolkit.fluxcd.io, kustomize.toolkit.fluxcd.io, source.toolkit.fluxcd.io]
      apiVersions: ["*"]
      resources: ["*"]
    - operations: [CREATE, UPDATE]
      apiGroups: ["", infrastructure.cluster.x-k8s.io, resources.azure.com]
      apiVersions: ["*"]
      resources: [azureclusters, configmaps, namespaces, resourcegroups]
  variables:
  - name: run
    expression: >-
      (object.kind == 'Namespace' || request.namespace == 'argocd' ? object.metadata.name : request.namespace).split('-')[0]
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        (has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]) +
        [JSONPatch{op: 'add', path: '/metadata/labels/test.example.com~1scenario', value: variables.run}]
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        object.kind != 'Application' ? [] :
        (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) +
        [JSONPatch{op: 'add', path: '/metadata/annotations/argocd.argoproj.io~1skip-reconcile', value: 'true'}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: scenarios}
spec: {policyName: scenarios}
