apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  destination: {name: in-cluster, namespace: shop}
  source: {repoURL: "https://example.com/charts", chart: landing, targetRevision: 1.0.0}
