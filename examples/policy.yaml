# A policy, and an object that it refuses: see docs/policy.md.
apiVersion: armguard.cluster.x-k8s.io/v1alpha1
kind: ARMPolicy
metadata:
  name: team-a
spec:
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: team-a}}
  allowedOwners:
  - /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/team-a-*
---
apiVersion: managedidentity.azure.com/v1api20230131
kind: UserAssignedIdentity
metadata:
  name: web
  namespace: team-a
spec:
  owner:
    armId: /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/team-b-shop
  location: swedencentral
