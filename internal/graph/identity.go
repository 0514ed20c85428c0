package graph

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// MayAllow is false only if an identity certainly refuses the namespace. known is nil if its labels are not known.
func MayAllow(allowed *infrav1.AllowedNamespaces, namespace string, known *object.Meta) bool {
	switch {
	case allowed == nil:
		return false
	case allowed.NamespaceList == nil && allowed.Selector == nil, slices.Contains(allowed.NamespaceList, namespace):
		return true
	case allowed.Selector == nil:
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(allowed.Selector)
	if err != nil || selector.Empty() {
		return false
	}
	set := object.NamespaceLabels(namespace, known)
	if known != nil {
		return selector.Matches(set)
	}
	requirements, _ := selector.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return set.Has(r.Key()) && !r.Matches(set) })
}

// Identity is the one that a cluster signs in with, or nil.
func (n *Node) Identity() *infrav1.AzureClusterIdentity {
	return Get[*infrav1.AzureClusterIdentity](n.Graph, n.identityKey())
}

func (n *Node) identityKey() object.Key {
	var ref *corev1.ObjectReference
	switch obj := n.Object.(type) {
	case *infrav1.AzureCluster:
		ref = obj.Spec.IdentityRef
	case *infrav1.AzureManagedControlPlane:
		ref = obj.Spec.IdentityRef
	}
	if ref == nil || ref.Kind != object.IdentityKind.Kind {
		return object.Key{}
	}
	// This is the one reference that CAPZ lets cross namespaces.
	return object.Key{Kind: object.IdentityKind, Namespace: cmp.Or(ref.Namespace, n.Object.GetNamespace()), Name: ref.Name}
}
