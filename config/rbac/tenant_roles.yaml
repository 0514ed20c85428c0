# Whoever may view a namespace may read its reports, and whoever may edit it may add requirements to them. Neither role
# has the status, or ARMPolicies.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: report-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [armguard.cluster.x-k8s.io]
  resources: [armreports]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: report-editor
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [armguard.cluster.x-k8s.io]
  resources: [armreports]
  verbs: [get, list, watch, create, update, patch, delete]
