package v1alpha1

// Group is armguard's API group and the prefix of its annotations.
const Group = "armguard.cluster.x-k8s.io"

const (
	// OwnerARMIDAnnotation holds the ARM ID of the existing resource group that a cluster or pool must live in.
	OwnerARMIDAnnotation = Group + "/owner-arm-id"

	// OwnerNameAnnotation gives that resource group as the name of an ASO ResourceGroup in the same namespace.
	// It excludes OwnerARMIDAnnotation.
	OwnerNameAnnotation = Group + "/owner-name"

	// WaiveAnnotation holds "rule-id=reason" entries joined by ";". Each turns that rule's errors on the
	// annotated object into warnings.
	WaiveAnnotation = Group + "/waive"
)

// ProtectLabel keeps an object's Azure resources from being deleted, if its value is "true".
const ProtectLabel = Group + "/protect"
