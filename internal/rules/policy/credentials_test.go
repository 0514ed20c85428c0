package policy_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestAnEmbeddedCredentialIsChecked(t *testing.T) {
	const subscription = "spec.resources[0].stringData.AZURE_SUBSCRIPTION_ID"
	const entry = "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: kit}, spec: {location: northeurope}}"
	// inBoth allows something in either subscription, and the group "kit" only at home.
	inBoth := func(m Manifest) Manifest { return m.WithPolicy("team", GroupID(Home, "kit"), GroupID(Away, "other")) }
	beside := func(m Manifest, subscription string) Manifest {
		return inBoth(m.Join(breach.WithEmbeddedCredential(subscription))).Set(ASOCluster, "metadata.name", "holder")
	}
	withEntry := func(subscription string) Manifest {
		return inBoth(breach.WithEmbeddedCredential(subscription).Set(ASOCluster, "spec.resources[1]", entry))
	}
	groupFirst := breach.WithEmbeddedCredential(Home).Set(ASOCluster, "spec.resources[1]",
		"{apiVersion: v1, kind: Secret, metadata: {name: aso-credential}, stringData: {AZURE_SUBSCRIPTION_ID: "+Home+"}}").Set(ASOCluster, "spec.resources[0]", entry)
	cluster := Manifest{}.WithCredential("aso-credential", Home).
		AddASO("containerservice/ManagedCluster", "aks", "{location: northeurope, owner: {name: later}, nodeResourceGroup: kit}")
	Run(t, nil, Table{"policy-scope": {
		Clean(restricted(breach.WithEmbeddedCredential(Home))),
		Error(restricted(breach.WithEmbeddedCredential(Away)), "allows nothing in the subscription "+Away).At(subscription),
		Clean(restricted(breach.WithEmbeddedCredential(Away).Set(ASOCluster, "spec.resources[0].metadata.name", "unused"))),
		Clean(beside(breach.Group("kit"), Home)),
		Error(beside(breach.Group("kit"), Away), `does not allow ResourceGroup default/atlas-object to reach "`+GroupID(Away, "kit")).At(subscription),
		Error(beside(breach.Group("kit"), "abroad"), "cannot tell where this would put ResourceGroup default/atlas-object").At(subscription),
		Error(beside(cluster, Away), `does not allow ManagedCluster default/aks to reach "`+GroupID(Away, "kit")).At(subscription).Despite("aso-owner-missing"),
		Error(beside(ASOManaged().Only("Secret", ASOCluster).Set(ASOCluster, "spec.resources", "["+entry+"]"), Away), "ResourceGroup default/kit to reach").At(subscription),
		Clean(withEntry(Home)),
		Error(withEntry(Away).WithCredential("aso-credential", Home), GroupID(Away, "kit")).On(ASOCluster, "spec.resources[1]"),
		// CAPZ would stop at the refused group, and never come to the Secret.
		Error(inBoth(groupFirst), "create that Secret first").At("spec.resources[0]"),
	}})
}

func TestAnObjectOfAnUnknownGroupLeadsAnywhere(t *testing.T) {
	thing := Named("future/Thing", "anywhere")
	grantOn := func(owner string) Manifest { return breach.Assignment("").Set("RoleAssignment", "spec.owner", owner) }
	subnet := Manifest{}.AddASO("network/VirtualNetworksSubnet", "one", "{owner: {name: hub}, addressPrefix: 10.0.0.0/24}")
	Run(t, nil, Table{"policy-scope": {
		Error(restricted(grantOn(thing)), `does not guard the kind of the Thing.future.azure.com "anywhere"; name that resource by its armId`).Despite("aso-owner-missing"),
		Error(restricted(subnet.Spec("routeTable.reference", thing)), "does not guard the kind").Despite("aso-owner-missing", "aso-reference-missing", "aso-reference-type"),
		Clean(restricted(grantOn(Named("storage/StorageAccount", "later")))).Despite("aso-owner-missing"),
	}})
}

func TestANamespaceCannotGiveAViolationPower(t *testing.T) {
	under := func(policy string) Manifest {
		return restricted(breach.Group("common").Add("{apiVersion: v1, kind: Namespace, metadata: {name: default}}").Set("Namespace", ReconcilePolicy, policy))
	}
	onGroup := func(m Manifest, severity rule.Severity, message string) Case {
		return Clean(m).And(severity, "", "", message).On(group, "spec.azureName")
	}
	Run(t, nil, Table{"policy-scope": {
		onGroup(under("manage"), rule.Error, "would let ASO do more").Since(under("skip")),
		onGroup(under("null"), rule.Error, "would let ASO do more").Since(under("detach-on-delete")),
		onGroup(under("skip"), rule.Warning, "not new").Since(under("manage")),
	}})
}
