# Azure refuses this name: see docs/gitops.md.
resources:
- ../base
patches:
- target: {kind: ResourceGroup}
  patch: |
    - op: add
      path: /spec/azureName
      value: shop/prod
