apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: backups
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: platform}
  source:
    repoURL: https://example.com/armguard.git
    path: chart
    helm:
      valuesObject:
        account: shop-backups
