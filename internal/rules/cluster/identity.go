package cluster

import (
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func checkIdentityRef(p *rule.Pass, cluster *infrav1.AzureCluster) {
	path := specPath.Child("identityRef")
	if ref := cluster.Spec.IdentityRef; ref == nil {
		p.Report(path, "", "the cluster has no identity").Fix("set identityRef to the kind and name of an AzureClusterIdentity")
	} else if ref.Kind != object.IdentityKind.Kind {
		p.Report(path.Child("kind"), ref.Kind, "an identity cannot be of the kind %.100q", ref.Kind).Fix("use AzureClusterIdentity")
	}
}

func checkIdentityAllows(p *rule.Pass) {
	if p.Identity() == nil {
		return
	}
	allowed := p.Identity().Spec.AllowedNamespaces
	namespace := p.Object.GetNamespace()
	var labelled *object.Meta
	if allowed != nil && allowed.Selector != nil {
		labelled = p.Graph.Namespace(namespace)
	}
	if graph.MayAllow(allowed, namespace, labelled) {
		return
	}
	identity := object.KeyOf(p.Identity())
	finding := p.Report(specPath.Child("identityRef"), identity.String()+" "+namespace, "%s does not allow the namespace %q", identity, namespace).
		Fix("add it to that identity's allowedNamespaces.list, or use another identity").
		WarnIf(allowed != nil && p.Text.NamespaceAssumed).
		See(p.Graph.ValueOf(p.Identity()).At(specPath.Child("allowedNamespaces")), "the allowed namespaces")
	if labelled != nil {
		finding.See(p.Graph.ValueOf(labelled).At(fieldpath.New("metadata", "labels")), "the namespace's labels")
	}
}

func checkIdentityFields(p *rule.Pass, identity *infrav1.AzureClusterIdentity) {
	spec := &identity.Spec
	onlyFor := func(owner infrav1.IdentityType, name, value string) {
		if value != "" && spec.Type != owner {
			p.Report(specPath.Child(name), value, "%s belongs to the type %s", name, owner).Fix("remove it")
		}
	}
	onlyFor(infrav1.UserAssignedMSI, "resourceID", spec.ResourceID)
	onlyFor(infrav1.UserAssignedIdentityCredential, "userAssignedIdentityCredentialsPath", spec.UserAssignedIdentityCredentialsPath)
	onlyFor(infrav1.UserAssignedIdentityCredential, "userAssignedIdentityCredentialsCloudType", spec.UserAssignedIdentityCredentialsCloudType)
}
