package integration

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// policyFor is a policy for the tenant's namespace alone, and named after it.
func (n *tenant) policyFor(allowedOwners ...string) Manifest {
	return Manifest{}.WithPolicy(n.namespace, allowedOwners...).Set(Policy, "metadata.labels["+cluster.GuardLabel+"]", enforcing.Name).
		Set(Policy, "spec.namespaceSelector.matchLabels[kubernetes.io/metadata.name]", n.namespace)
}

func (n *tenant) restrict(allowedOwners ...string) *tenant {
	return n.restrictBy(n.policyFor(allowedOwners...))
}

// restrictBy creates the tenant's policy and returns once it holds. From then on the tenant has rights in its namespace alone.
func (n *tenant) restrictBy(policy Manifest) *tenant {
	n.Expect(n.create(policy.Add(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team}, subjects: [{kind: User, name: %s}],
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}}`, n.namespace)))).To(Succeed())
	n.connect(rest.ImpersonationConfig{UserName: n.namespace})
	probe := breach.WithIdentity(breach.IdentityIn("nobodys")).Set(Pool, "metadata.name", "probe").Only(Pool)
	n.Eventually(func() error { return n.create(probe, dryRun) }).Should(MatchError(ContainSubstring("[policy-scope]")))
	n.warnings = nil
	return n
}

func (n *tenant) policyStatus() v1alpha1.ARMPolicyStatus {
	var policy v1alpha1.ARMPolicy
	n.Expect(management.Admin.Get(n.ctx, client.ObjectKey{Name: n.namespace}, &policy)).To(Succeed())
	return policy.Status
}

func TestAPolicyHoldsOnEveryRouteAndWayRound(t *testing.T) {
	for _, b := range slices.Concat(breach.Routes(), breach.WaysRound()) {
		t.Run(b.Name, func(t *testing.T) {
			n := newTenant(t, enforcing).restrict(breach.Scopes...)
			n.Expect(n.create(b.Without(b.Kind))).To(Succeed())
			// CAPZ's own denial of a malformed value may arrive first.
			n.Eventually(func() error { return n.create(b.Only(b.Kind)) }, "5s").
				Should(MatchError(And(ContainSubstring(b.Path), ContainSubstring("[policy-scope] ARMPolicy %q", n.namespace), ContainSubstring(b.Message))))
		})
	}
}

func TestTwoTenantsKeepToTheirOwnParts(t *testing.T) {
	a, b := newTenant(t, enforcing).restrict(breach.Scopes...), newTenant(t, enforcing).restrict(GroupID(Home, "common"))
	a.Expect(a.create(SelfManaged().Join(AKS().Without(Identity)).Join(ASOManaged()))).To(Succeed())
	ofB := breach.WithIdentity(breach.IdentityIn("common")).Set(AzureCluster, "spec.resourceGroup", "common")
	b.Expect(b.create(ofB)).To(Succeed())

	a.Expect(a.causes(a.create(ofB.Set(Pool, "metadata.name", "second").Only(Pool)))).To(ConsistOf(finding("spec.userAssignedIdentities[0].providerID", "policy-scope")))
	b.Expect(b.causes(b.create(AKS().Only(AKSControlPlane)))).To(ContainElement(finding("spec.resourceGroupName", "policy-scope")))

	// Neither can remove its policy, or reach into the other's namespace.
	a.Expect(a.client.Delete(a.ctx, a.policyFor().Get(Policy))).To(MatchError(apierrors.IsForbidden, "forbidden"))
	a.Expect(a.client.Create(a.ctx, ofB.In(b.namespace).Get(Template))).To(MatchError(apierrors.IsForbidden, "forbidden"))
}

func TestAnUpdateOfMetadataAloneIsChecked(t *testing.T) {
	n := newTenant(t, enforcing)
	// A cluster from before the policy.
	n.Expect(n.create(SelfManaged().Only(Cluster, AzureCluster).Set(AzureCluster, "spec.resourceGroup", "common"))).To(Succeed())
	n.restrict(breach.Scopes...)
	m := breach.Group("kit").Join(SelfManaged().Only(Pool))
	n.Expect(n.create(m)).To(Succeed())
	for _, change := range [][2]string{
		{"ResourceGroup", `"annotations":{"serviceoperator.azure.com/credential-from":"away"}`},
		{"ResourceGroup", `"annotations":{"serviceoperator.azure.com/resource-id":"` + GroupID(Home, "common") + `"}`},
		{Pool, `"labels":{"cluster.x-k8s.io/cluster-name":"atlas"}`},
	} {
		n.Expect(n.patch(m, change[0], `{"metadata":{`+change[1]+`}}`)).To(MatchError(ContainSubstring("[policy-scope]")), change[1])
	}
}

func TestWarnModeDoesNotSoftenAPolicy(t *testing.T) {
	guard := install(t, "lenient", "--mode=warn")
	n := newTenant(t, ready(t, guard)).restrict(breach.Scopes...)
	n.Expect(n.create(breach.WithIdentity(breach.IdentityIn("common")))).To(MatchError(ContainSubstring("[policy-scope]")))
}

func TestUnderAPolicyTheDefaultRoleIsOnTheClustersGroup(t *testing.T) {
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	m := SelfManaged().PoolNamed("narrowed").Set(Pool, "spec.identity", "SystemAssigned")
	n.Expect(n.create(m)).To(Succeed())
	n.Expect(n.text(m, Pool, "spec.systemAssignedIdentityRole.scope")).To(Equal(GroupID(Home, "atlas-rg")))
}

func TestStoredViolationsAreShownAndBlockNothingElse(t *testing.T) {
	n := newTenant(t, enforcing)
	m := breach.WithIdentity(breach.IdentityIn("common")).Join(breach.Group("kit"))
	n.Expect(n.create(m)).To(Succeed())
	policy := n.policyFor(breach.Scopes...)
	n.Expect(n.causes(n.create(policy.Set(Policy, "spec.allowedOwners[0]", "atlas-*")))).To(ConsistOf(finding("spec.allowedOwners[0]", "policy-invalid")))
	n.Eventually(func() []string {
		n.warnings = nil
		n.Expect(n.create(policy, dryRun)).To(Succeed())
		return n.warnings
	}).Should(ConsistOf(ContainSubstring("AzureMachinePool %s/batch violates this policy", n.namespace)))

	n.Expect(n.create(policy)).To(Succeed())
	n.Eventually(n.policyStatus).Should(And(HaveField("Namespaces", ConsistOf(n.namespace)), HaveField("ViolationCount", int32(1))))
	n.warnings = nil
	n.Expect(n.patch(policy, Policy, `{"spec":{"allowedOwners":["`+breach.Scopes[0]+`"]}}`, dryRun)).To(Succeed())
	n.Expect(n.warnings).To(ConsistOf(ContainSubstring("ResourceGroup %s/atlas-object violates", n.namespace)))

	n.Expect(n.patch(m, Pool, `{"spec":{"template":{"vmSize":"Standard_B4ms"}}}`)).To(Succeed())
	n.Expect(n.client.Delete(n.ctx, n.get(m, Pool))).To(Succeed())
	n.Eventually(n.policyStatus).Should(HaveField("ViolationCount", int32(0)))

	n.Expect(n.client.Delete(n.ctx, Manifest{}.WithCredential("aso-credential", Home).In(n.namespace).Get("Secret"))).To(Succeed())
	n.Eventually(n.policyStatus).Should(HaveField("Violations", ConsistOf(HaveField("Message", ContainSubstring(`without the Secret "aso-credential"`)))))
}

func TestOnlyThoseWhoCanEditPoliciesMayStripAnObjectForAMove(t *testing.T) {
	n := newTenant(t, enforcing)
	standIn := breach.Group("common").Set("ResourceGroup", ReconcilePolicy, "skip")
	n.Expect(n.create(standIn)).To(Succeed())
	n.restrict(breach.Scopes...)
	const announcement = `{"metadata": {"annotations": {"serviceoperator.azure.com/reconcile-policy": null, "` + object.DeleteForMoveAnnotation + `": ""}}}`
	n.Expect(n.patch(standIn, "ResourceGroup", announcement)).To(MatchError(ContainSubstring("[policy-scope]")))
	n.connect(rest.ImpersonationConfig{})
	n.Expect(n.patch(standIn, "ResourceGroup", `{"metadata": {"annotations": null}}`)).To(MatchError(ContainSubstring("[policy-scope]")))
	n.Expect(n.patch(standIn, "ResourceGroup", announcement)).To(Succeed())
}

func TestAMovedGroupMayArriveBeforeItsCredential(t *testing.T) {
	const claim = "metadata.annotations[" + object.ResourceIDAnnotation + "]"
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	moved := func(name, subscription string) Manifest {
		return breach.Group(name).Without("Secret").Set(group, ReconcilePolicy, "skip").SetText(group, claim, GroupID(subscription, "kit"))
	}
	for _, m := range []Manifest{moved("kit", Away), moved("common", Home), moved("kit", Home).Set(group, ReconcilePolicy, "manage")} {
		n.Expect(n.create(m)).To(MatchError(ContainSubstring("[policy-scope]")))
	}
	n.Expect(n.create(moved("kit", Home).Set(group, "metadata.annotations["+object.PrePauseAnnotation+"]", "manage"))).To(Succeed())
}

func TestAPolicyWarnsOfTheKindsThatItCannotCheck(t *testing.T) {
	guard := ready(t, install(t, "narrow", "--crd-pattern=resources.azure.com/*;containerservice.azure.com/*"))
	n := newTenant(t, guard)
	n.Expect(n.create(n.policyFor(breach.Scopes...), dryRun)).To(Succeed())
	n.Expect(n.warnings).To(BeEmpty())
	n.Expect(n.create(n.policyFor(breach.Scopes...).Set(Policy, "metadata.labels["+cluster.GuardLabel+"]", guard.Name), dryRun)).To(Succeed())
	n.Expect(n.warnings).To(ConsistOf(MatchRegexp(`outside its --crd-pattern: authorization.azure.com/RoleAssignment and \d+ more$`)))
}
