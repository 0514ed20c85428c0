# Regions and roles for every namespace, in any subscription. Change the mode once the status shows no violations.
apiVersion: armguard.cluster.x-k8s.io/v1alpha1
kind: ARMPolicy
metadata:
  name: baseline
spec:
  namespaceSelector: {}
  mode: Audit
  allowedOwners:
  - /subscriptions/*
  allowedRoleDefinitions:
  - b24988ac-6180-42a0-ab88-20f7382dd24c # Contributor
  - 7f951dda-4ed3-4680-a7ca-43fe172d538d # AcrPull
  allowedLocations: [northeurope, westeurope]
