apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: teams
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - list:
      elements:
      - team: shop
        location: swedencentral
      - team: search
        location: swedencentrall
  template:
    metadata:
      name: '{{ .team }}'
    spec:
      project: default
      destination: {name: in-cluster, namespace: '{{ .team }}'}
      source:
        repoURL: https://example.com/armguard.git
        path: chart
        helm:
          valuesObject:
            location: '{{ .location }}'
