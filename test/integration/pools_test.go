package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const rolePath = "spec.systemAssignedIdentityRole"

func TestTheDefaulterKeepsARoleInItsOwnSubscription(t *testing.T) {
	m := SelfManaged().PoolNamed("namesake").Set(Pool, "spec.identity", "SystemAssigned")
	neighbour := newTenant(t, nil)
	neighbour.Expect(neighbour.create(m.Without(Pool).Set(AzureCluster, "spec.subscriptionID", Away))).To(Succeed())

	// With no MachinePool of its own yet, CAPZ can only find the neighbour's. armguard warns.
	early := newTenant(t, enforcing)
	early.Expect(early.create(m.Only(Pool))).To(Succeed())
	early.Expect(early.text(m, Pool, rolePath+".scope")).To(Equal("/subscriptions/" + Away + "/"))
	early.Expect(early.warnings).To(ContainElements(finding(rolePath, "role-default-unresolved"), finding(rolePath+".scope", "role-too-broad")))

	// With one, CAPZ still takes whichever its cache lists first.
	stock := newTenant(t, nil)
	stock.Expect(stock.create(m.Without(Pool))).To(Succeed())
	stock.Eventually(func() any {
		pool := m.In(stock.namespace).Get(Pool)
		stock.Expect(stock.client.Create(stock.ctx, pool, client.DryRunAll)).To(Succeed())
		return pool.Object["spec"]
	}).Should(HaveKeyWithValue("systemAssignedIdentityRole", HaveKeyWithValue("scope", "/subscriptions/"+Away+"/")), "the hole in stock CAPZ")
	for range 6 {
		n := newTenant(t, enforcing)
		n.Expect(n.create(m)).To(Succeed())
		n.Expect(n.text(m, Pool, rolePath+".scope")).To(Equal("/subscriptions/" + Home + "/"))
		n.Expect(n.text(m, Pool, rolePath+".definitionID")).To(Equal(
			"/subscriptions/" + Home + "/providers/Microsoft.Authorization/roleDefinitions/" + defaults.ContributorRole))
		n.Expect(n.text(m, Pool, rolePath+".name")).To(HaveLen(len(Home)))
		n.Expect(n.warnings).To(ConsistOf(finding(rolePath+".scope", "role-too-broad")))
	}

	unset := newTenant(t, enforcing)
	unset.Expect(unset.causes(unset.create(m.Set(AzureCluster, "spec.subscriptionID", "null")))).To(ConsistOf(
		finding(rolePath+".scope", "arm-id-format"), finding(rolePath+".definitionID", "arm-id-format")))
}

// TestCAPZHasTheBugsThatArmguardWarnsOf applies each manifest to stock CAPZ with the real kubectl.
func TestCAPZHasTheBugsThatArmguardWarnsOf(t *testing.T) {
	early := SelfManaged().PoolNamed("early").Set(Pool, "spec.orchestrationMode", "Flexible")
	switching := SelfManaged().PoolNamed("switching")
	emptyKey := SelfManaged().Only(Template).SetText(Template, "spec.template.spec.sshPublicKey", "")
	emptyAKSKey := AKS().Only(AKSControlPlane).SetText(AKSControlPlane, "spec.sshPublicKey", "")
	subnetName := SelfManaged().Only(Pool).Set(Pool, "spec.template.subnetName", "agents")
	accelerated := SelfManaged().Only(Template).Set(Template, "spec.template.spec.acceleratedNetworking", "true")
	fraction := SelfManaged().Only(Pool).Set(Pool, "spec.template.spotVMOptions.maxPrice", "0.5")
	price := SelfManaged().Only(Template).SetText(Template, "spec.template.spec.spotVMOptions.maxPrice", "0.5")
	roleName := SelfManaged().PoolNamed("deprecated").Set(Pool, "spec.identity", "SystemAssigned").Set(Pool, "spec.roleAssignmentName", Away)
	leaving := SelfManaged().PoolNamed("leaving")
	scoped := AKS().Only(AKSControlPlane).Set(AKSControlPlane, "spec.extensions", "[{name: a, extensionType: b, scope: {scopeType: Cluster, releaseNamespace: c}}]")
	noAdmins := AKS().Only(AKSControlPlane).Set(AKSControlPlane, "spec.aadProfile", "{managed: true, adminGroupObjectIDs: []}")
	azure := SelfManaged().Only(AzureCluster)
	for name, c := range map[string]struct {
		old, manifest Manifest
		refusal       string
	}{
		"switch to SystemAssigned":    {switching, switching.Set(Pool, "spec.identity", "SystemAssigned"), "panic"},
		"Flexible pool first":         {Manifest{}, early.Only(Pool).Join(early.Without(Pool)), "failed to find parent MachinePool"},
		"empty key on a template":     {emptyKey, emptyKey, "immutable"},
		"empty key on AKS":            {emptyAKSKey, emptyAKSKey, "immutable"},
		"SystemAssigned on AKS":       {Manifest{}, AKSWithScaleSet().PoolNamed("onaks").Set(Pool, "spec.identity", "SystemAssigned"), "failed to find AzureCluster"},
		"AKS control plane first":     {Manifest{}, AKS().Only(AKSControlPlane).Join(AKS().Only(Cluster)).Set(AKSControlPlane, ClusterLabel, "borealis"), "not found"},
		"subnetName twice":            {subnetName, subnetName, "cannot set both"},
		"acceleratedNetworking twice": {accelerated, accelerated, "immutable"},
		"a bare fraction twice":       {fraction, fraction, "must be of type integer,string"},
		"a respelled price twice":     {price, price, "immutable"},
		"roleAssignmentName twice":    {roleName, roleName, "cannot set both"},
		"switch from SystemAssigned":  {leaving.Set(Pool, "spec.identity", "SystemAssigned"), leaving, "can only be set when"},
		"an extension's scope":        {scoped, scoped.Set(AKSControlPlane, "metadata.labels.team", "a"), "scope"},
		"no admin group":              {noAdmins, noAdmins.Set(AKSControlPlane, "metadata.labels.team", "a"), "cannot be zero"},
		"overrides":                   {Manifest{}, azure.Set(AzureCluster, "spec.cloudProviderConfigOverrides", "{}"), "cannot change"},
		"IPv6 without a control plane": {Manifest{}, azure.Set(AzureCluster, "spec.controlPlaneEnabled", "false").
			Set(AzureCluster, "spec.networkSpec.vnet.cidrBlocks[1]", "fd00::/56").Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks[1]", "fd00::/64"), "panic"},
	} {
		t.Run(name, func(t *testing.T) {
			n := newTenant(t, nil)
			apply := func(m Manifest) (string, error) {
				return management.Kubectl(n.ctx, m.YAML(), "apply", "--namespace", n.namespace, "--filename", "-")
			}
			if len(c.old.Objects) > 0 {
				n.Expect(apply(c.old)).To(ContainSubstring("created"))
			}
			out, err := apply(c.manifest)
			n.Expect(err).To(HaveOccurred(), out)
			n.Expect(out).To(ContainSubstring(c.refusal))

			result := ruletest.Validate(t, c.manifest.YAML(), c.old.YAML(), feature.Defaults())
			n.Expect(result.Findings).To(ContainElement(HaveField("Rule", "capz-will-refuse")))
			n.Expect(result.Summary.Errors).To(BeZero())
		})
	}
}

func TestVersionSkewOnlyWarnsAtAdmission(t *testing.T) {
	n := newTenant(t, enforcing)
	n.Expect(n.create(SelfManaged())).To(Succeed())
	n.Eventually(func() []string {
		n.Expect(n.patch(SelfManaged(), MachinePool, `{"spec":{"template":{"spec":{"version":"v1.33.0"}}}}`, client.DryRunAll)).To(Succeed())
		return n.warnings
	}).Should(ContainElement(finding(MachinesVersion, "pool-version-skew")))
}

func TestCollidingWindowsPoolsAreDenied(t *testing.T) {
	n := newTenant(t, enforcing)
	windows := SelfManaged().Set(Pool, "spec.template.osDisk.osType", "Windows")
	n.Expect(n.create(windows.PoolNamed("blue-workers"))).To(Succeed())
	n.Expect(n.causes(n.create(windows.PoolNamed("green-workers").Only(MachinePool, Pool)))).To(ConsistOf(finding("metadata.name", "pool-name-collision")))
}
