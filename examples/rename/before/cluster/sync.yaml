apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: infra
  namespace: flux-system
spec:
  interval: 10m
  path: ./azure
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
