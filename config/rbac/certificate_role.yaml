# The one Secret that the manager may watch.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: serving-cert
rules:
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [armguard-webhook-service-cert]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: serving-cert
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: serving-cert
subjects:
- kind: ServiceAccount
  name: manager
