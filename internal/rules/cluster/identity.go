package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

func checkIdentityRef(p *rule.Pass, cluster *infrav1.AzureCluster) {
	path := specPath.Child("identityRef")
	if ref := cluster.Spec.IdentityRef; ref == nil {
		p.Fault(path, "", "the cluster has no identity").Fix("set identityRef to the kind and name of an AzureClusterIdentity")
	} else if ref.Kind != object.IdentityKind.Kind {
		p.Fault(path.Child("kind"), ref.Kind, "an identity cannot be of the kind %.100q", ref.Kind).Fix("use AzureClusterIdentity")
	}
}

func checkIdentityAllows(p *rule.Pass) {
	if p.Identity == nil {
		return
	}
	allowed, namespace := p.Identity.Spec.AllowedNamespaces, p.Object.GetNamespace()
	if mayAllow(allowed, namespace, p.Namespace) {
		return
	}
	identity := object.KeyOf(p.Identity)
	p.Fault(specPath.Child("identityRef"), identity, "%s does not allow the namespace %q", identity, namespace).
		Fix("add it to that identity's allowedNamespaces.list, or use another identity").
		WarnIf(allowed != nil && p.File != nil && p.File.NamespaceAssumed)
}

// mayAllow is false only if the identity certainly refuses the namespace. known is nil if its labels are not known.
func mayAllow(allowed *infrav1.AllowedNamespaces, namespace string, known *object.Meta) bool {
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

func checkIdentityFields(p *rule.Pass, identity *infrav1.AzureClusterIdentity) {
	spec := &identity.Spec
	onlyFor := func(owner infrav1.IdentityType, name, value string) {
		if value != "" && spec.Type != owner {
			p.Fault(specPath.Child(name), value, "%s belongs to the type %s", name, owner).Fix("remove it")
		}
	}
	onlyFor(infrav1.UserAssignedMSI, "resourceID", spec.ResourceID)
	onlyFor(infrav1.UserAssignedIdentityCredential, "userAssignedIdentityCredentialsPath", spec.UserAssignedIdentityCredentialsPath)
	onlyFor(infrav1.UserAssignedIdentityCredential, "userAssignedIdentityCredentialsCloudType", spec.UserAssignedIdentityCredentialsCloudType)
}
