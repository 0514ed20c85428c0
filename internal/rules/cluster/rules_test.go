package cluster_test

import (
	"strings"
	"testing"

	"github.com/capz-armguard/armguard/internal/rules/cluster"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	azure := func(path, value string) Manifest { return SelfManaged().Set(AzureCluster, path, value) }
	allows := func(value string) Manifest {
		return SelfManaged().In("team").Set(Identity, "spec.allowedNamespaces", value)
	}
	refused := func(m Manifest) Case {
		return Error(m, `does not allow the namespace "team"; add it to that identity's allowedNamespaces.list`).On(AzureCluster, "spec.identityRef")
	}
	const prod, namespace = "{selector: {matchLabels: {env: prod}}}", "{apiVersion: v1, kind: Namespace, metadata: {name: team}}"

	Run(t, cluster.Rules(), Table{
		"cluster-name": {
			Clean(azure("metadata.name", strings.Repeat("a", 44))),
			Error(azure("metadata.name", strings.Repeat("a", 45)), "(45 characters) cannot name an AzureCluster"),
			Error(azure("metadata.name", strings.Repeat("a", 90)), "use 2 to 44"),
			Error(azure("metadata.name", "a.b"), "inner hyphens"),
		},
		"value-missing": {
			Clean(SelfManaged().Set(Template, "spec.template.spec.vmSize", "null").Without(ControlPlane).
				Set(Template, "metadata.ownerReferences", "[{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, name: c}]")),
			Error(azure("spec.location", "null"), "no region is given"),
			Error(SelfManaged().Set(Pool, "spec.location", "null"), "no region is given"),
			Error(SelfManaged().Set(Pool, "spec.template.vmSize", "null"), "no machine size is given"),
			Warning(AKS().Set(AKSPool, "spec.sku", `""`), "no machine size is given, so AKS will pick one"),
			Clean(AKS().Set(AKSPool, "spec.sku", `""`).SetText(AKSPool, "spec.asoManagedClustersAgentPoolPatches[0]", `{"spec": {"vmSize": "Standard_B2s"}}`)),
		},
		"region-unknown": {
			Clean(AKS().Set(AKSControlPlane, "spec.location", "USGovVirginia")),
			Warning(SelfManaged().Set(Pool, "spec.location", "northeurop").Set(AzureCluster, "spec.location", "northeurop"),
				`armguard knows no region "northeurop"; did you mean "northeurope"?`),
			Warning(SelfManaged().Only(Pool).Set(Pool, "spec.location", "moon"), "az account list-locations"),
			Clean(ASOManaged().Set(ASOCluster, "spec.resources[0].spec.location", "Global")),
			Warning(ASOManaged().Set(ASOCluster, "spec.resources[0].spec.location", "westeurop"), `did you mean "westeurope"?`),
		},
		"identity-ref": {
			Clean(azure("spec.identityRef.name", "absent")),
			Error(azure("spec.identityRef", "null"), "the cluster has no identity"),
			Error(azure("spec.identityRef.kind", "Secret"), `cannot be of the kind "Secret"`),
		},
		"identity-namespace": {
			Clean(allows("{list: [team]}")),
			Clean(allows(prod)),
			Clean(allows(prod).Add(namespace).Set("Namespace", "metadata.labels", "{env: prod}")),
			Clean(allows("{list: [other], selector: {matchLabels: {kubernetes.io/metadata.name: team}}}").Add(namespace)),
			Clean(allows("null").Set(Identity, "metadata.namespace", "other")),
			refused(allows("null")),
			refused(allows("{list: []}")),
			refused(allows("{selector: {}}")),
			refused(allows("{list: [other]}")),
			refused(allows(prod).Add(namespace)),
			refused(allows("{selector: {matchLabels: {kubernetes.io/metadata.name: other}}}")),
			refused(allows("{list: [other]}").Set(Identity, "metadata.namespace", "other").Set(AzureCluster, "spec.identityRef.namespace", "other")),
			Error(AKS().Set(Identity, "spec.allowedNamespaces", "null"), "does not allow").On(AKSControlPlane, "spec.identityRef"),
			Warning(SelfManaged().Set(Identity, "spec.allowedNamespaces", "{list: [team]}"), `namespace "default"`).On(AzureCluster, "spec.identityRef"),
		},
		"identity-fields": {
			Clean(SelfManaged().Set(Identity, "spec.type", "UserAssignedIdentityCredential").Set(Identity, "spec.userAssignedIdentityCredentialsPath", "/x")),
			Error(SelfManaged().Set(Identity, "spec.userAssignedIdentityCredentialsPath", "/x"), "belongs to the type UserAssignedIdentityCredential; remove it"),
		},
	})
}
