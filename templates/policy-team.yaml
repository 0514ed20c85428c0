# One team in its own resource groups, with the platform's images and network to point at.
apiVersion: armguard.cluster.x-k8s.io/v1alpha1
kind: ARMPolicy
metadata:
  name: team-a
spec:
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: team-a
  allowedOwners:
  - /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/team-a-*
  allowedReferences:
  - /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/platform/providers/Microsoft.Compute/galleries/images
  - /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/platform/providers/Microsoft.Network/virtualNetworks/hub
