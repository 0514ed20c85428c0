package check

import (
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// isOurs is false for an object that armguard reads only in case an Azure object needs it: another cloud's
// cluster, or a Secret that is no ASO credential. It gets no findings.
func isOurs(revision *graph.Node) bool {
	for name := range revision.Object.GetAnnotations() {
		if strings.HasPrefix(name, v1alpha1.Group+"/") {
			return true
		}
	}
	if revision.GeneratedFrom != nil {
		return true
	}
	file := revision.Text
	if file.Unread != nil && file.Unread.Misfit == nil {
		return true // It is among the input only because it is about Azure.
	}
	if object.KindOf(revision.Object) == object.NamespaceKind {
		_, hasPolicy := revision.Object.GetAnnotations()[object.ReconcilePolicyAnnotation]
		return hasPolicy || revision.Graph.Find("selector of namespaces", selectsNamespaces) != nil
	}

	provider := revision.Provider()
	if file.Unread != nil {
		provider = file.Unread.Misfit.Provider
	}
	if provider == object.UnknownProvider {
		provider = file.InferredProvider
	}
	return provider != object.OtherProvider
}

func selectsNamespaces(n *graph.Node) bool {
	if identity, isIdentity := n.Object.(*infrav1.AzureClusterIdentity); isIdentity {
		return identity.Spec.AllowedNamespaces != nil && identity.Spec.AllowedNamespaces.Selector != nil
	}
	return n.Key().Kind == object.PolicyKind
}
