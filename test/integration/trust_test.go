package integration

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const (
	group      = "ResourceGroup"
	network    = "VirtualNetwork"
	subnet     = "VirtualNetworksSubnet"
	assignment = "RoleAssignment"
)

var sharedNetwork = armid.Format(Home, "hub", armid.VirtualNetwork, "hub-vnet")

func annotate(name, value string) string {
	return fmt.Sprintf(`{"metadata": {"annotations": {%q: %s}}}`, name, value)
}

func setPolicy(value string) string { return annotate(object.ReconcilePolicyAnnotation, `"`+value+`"`) }

// spoke is a cluster in the shared network, and standIns are what CAPZ makes to read that network.
func spoke() (cluster, standIns Manifest) {
	cluster = SelfManaged().Only(Cluster, AzureCluster).WithCredential("aso-credential", Home).
		Set(AzureCluster, "spec.networkSpec.vnet.name", "hub-vnet").Set(AzureCluster, "spec.networkSpec.vnet.resourceGroup", "hub")
	standIns = Manifest{}.WithResourceGroup("hub", "hub").AddASO("network/"+network, "hub-vnet", "{owner: {name: hub}, location: northeurope}")
	for _, kind := range []string{group, network} {
		standIns = standIns.Set(kind, ClusterLabel, "atlas").Set(kind, ReconcilePolicy, "skip")
	}
	return cluster, standIns
}

// sharing is a tenant that may point at the shared network.
func sharing(t *testing.T) *tenant {
	t.Helper()
	n := newTenant(t, enforcing)
	return n.restrictBy(n.policyFor(breach.Scopes...).SetText(Policy, "spec.allowedReferences[0]", sharedNetwork))
}

func grantOnHub() Manifest {
	return breach.Assignment("").Only(assignment).Set(assignment, "spec.owner", "{group: resources.azure.com, kind: ResourceGroup, name: hub}")
}

func TestAStandInThatLosesItsClusterGainsNoPower(t *testing.T) {
	n := sharing(t)
	cluster, standIns := spoke()
	n.Expect(n.create(cluster.Join(standIns))).To(Succeed())
	n.Expect(n.patch(standIns, group, setPolicy("manage"))).To(MatchError(ContainSubstring("[policy-scope]")))

	n.Expect(n.patch(cluster, Cluster, `{"spec": {"infrastructureRef": {"name": "elsewhere"}}}`)).To(Succeed())
	n.Eventually(n.policyStatus).Should(HaveField("ViolationCount", int32(2)))
	for _, kind := range []string{group, network} {
		for _, patch := range []string{setPolicy("manage"), annotate(object.ReconcilePolicyAnnotation, "null"), annotate(object.PrePauseAnnotation, `"manage"`)} {
			n.Expect(n.patch(standIns, kind, patch)).To(MatchError(ContainSubstring("would let ASO do more")), patch)
		}
	}
	n.Expect(n.patch(standIns, network, `{"spec": {"addressSpace": {"addressPrefixes": ["10.9.0.0/16"]}}}`)).To(MatchError(ContainSubstring("changes the spec")))
	n.Expect(n.client.Delete(n.ctx, n.get(standIns, network))).To(Succeed())
}

func TestAStoredViolationCanBePausedAndUnpaused(t *testing.T) {
	n, m := newTenant(t, enforcing), breach.Group("common")
	n.Expect(n.create(m)).To(Succeed())
	n.restrict(breach.Scopes...)
	// These are CAPZ's two patches.
	const both = `{"metadata": {"annotations": {%q: %q, %q: %s}}}`
	n.Expect(n.patch(m, group, fmt.Sprintf(both, object.ReconcilePolicyAnnotation, "skip", object.PrePauseAnnotation, `"manage"`))).To(Succeed())
	n.Expect(n.patch(m, group, fmt.Sprintf(both, object.ReconcilePolicyAnnotation, "manage", object.PrePauseAnnotation, "null"))).To(Succeed())
}

func TestAFalseIDOnAnOwnerAdmitsNoRole(t *testing.T) {
	inside := GroupID(Home, "kit")
	n := sharing(t)
	cluster, standIns := spoke()
	n.Expect(n.create(cluster.Join(standIns))).To(Succeed())
	for _, patch := range []string{annotate(object.ResourceIDAnnotation, `"`+inside+`"`), `{"status": {"id": "` + inside + `"}}`} {
		n.Expect(n.patch(standIns, group, patch)).To(Succeed())
		n.Expect(n.causes(n.create(grantOnHub()))).To(ConsistOf(ContainSubstring(`does not allow a role on "%s"`, GroupID(Home, "hub"))))
	}
}

func TestWhatAStandInRefersToIsNeverSent(t *testing.T) {
	n := sharing(t)
	cluster, standIns := spoke()
	n.Expect(n.create(cluster.Join(standIns))).To(Succeed())
	const kind = "VirtualNetworksSubnet"
	subnet := Manifest{}.AddASO("network/"+kind, "hub-vnet-agents", "{azureName: agents, owner: {name: hub-vnet}}").
		Set(kind, ClusterLabel, "atlas").Set(kind, "spec.routeTable.reference.armId", armid.Format(Home, "hub", armid.RouteTable, "routes"))
	n.Expect(n.create(subnet)).To(MatchError(ContainSubstring("[policy-scope]")))
	n.Expect(n.create(subnet.Set(kind, ReconcilePolicy, "skip"))).To(Succeed())
	n.Expect(n.patch(subnet, kind, setPolicy("manage"))).To(MatchError(ContainSubstring("[policy-scope]")))
}

func TestAStandInIsRefusedWhileAnObjectWaitsForIt(t *testing.T) {
	n := sharing(t)
	cluster, standIns := spoke()
	n.Expect(n.create(cluster.Join(grantOnHub()))).To(Succeed())
	n.Eventually(func() error { return n.create(standIns.Only(group), dryRun) }).
		Should(MatchError(ContainSubstring("does not allow RoleAssignment %s/grant to reach", n.namespace)))
	n.Expect(n.client.Delete(n.ctx, n.get(grantOnHub(), assignment))).To(Succeed())
	n.Expect(n.create(standIns)).To(Succeed())
}

func TestWhatWasAdmittedCanBeCarriedOut(t *testing.T) {
	vault := ID(Home, armid.KeyVault)
	n := newTenant(t, nil)
	// The template is from before armguard.
	template := SelfManaged().Without(Pool).Set(Template, TemplateDiskKey, vault)
	n.Expect(n.create(template)).To(Succeed())
	n.guardWith(enforcing)
	n.Expect(n.create(template.WithMachine().Only(Machine), dryRun)).To(MatchError(ContainSubstring("[arm-id-type]")))
	n.Expect(n.create(template.WithClone().Only(Machine))).To(Succeed())
	n.Expect(n.warnings).To(ContainElement(ContainSubstring("this comes from AzureMachineTemplate")))

	const agentPool, subnet = "ManagedClustersAgentPool", "spec.vnetSubnetReference.armId"
	applied := Manifest{}.AddASO("containerservice/"+agentPool, "cygnus-core", "{azureName: core, owner: {name: cygnus-aks}}").Set(agentPool, subnet, vault)
	n.Expect(n.create(applied, dryRun)).To(MatchError(ContainSubstring("[aso-reference-type]")))
	n.Expect(n.create(ASOManaged().Set(ASOPool, embedded+subnet, vault).Set(ASOPool, Waive, "aso-reference-type=reviewed"))).To(Succeed())
	n.Expect(n.create(applied)).To(Succeed())
}

func TestCAPZCanWriteBackItsNetwork(t *testing.T) {
	n := newTenant(t, enforcing)
	m := SelfManaged().Only(Cluster, AzureCluster).Set(AzureCluster, "spec.networkSpec.vnet.resourceGroup", "net").
		Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks[0]", "10.0.0.0/25")
	n.Expect(n.create(m)).To(Succeed())
	const writeBack = `{"spec": {"networkSpec": {"vnet": {"id": %q, "tags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_atlas": "owned"}}}}}`
	n.Expect(n.patch(m, AzureCluster, fmt.Sprintf(writeBack, armid.Format(Home, "net", armid.VirtualNetwork, "atlas-net")))).To(Succeed())
	n.Expect(n.patch(m, AzureCluster, `{"spec": {"additionalTags": {"team": "a"}}}`)).To(Succeed())
}
