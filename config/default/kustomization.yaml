apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: armguard-system
# Mutating webhooks run in the order of their configurations' names, and armguard's must come before "capz-".
namePrefix: armguard-

labels:
- pairs:
    app.kubernetes.io/name: armguard

resources:
- namespace.yaml
- ../crd
- ../rbac
- ../manager
- ../webhook
- ../certmanager
