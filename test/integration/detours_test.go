package integration

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// These are the ways round a policy through objects that name nothing in Azure themselves.

func (n *tenant) ownNamespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.namespace}}
}

func (n *tenant) patchNamespace(patch string, options ...client.PatchOption) error {
	return n.client.Patch(n.ctx, n.ownNamespace(), mergePatch(patch), options...)
}

func TestACredentialCannotTakeAGroupOutside(t *testing.T) {
	const password = "hunter2hunter2"
	// The policy reaches into both subscriptions, and allows this group in only one.
	n, m := newTenant(t, enforcing).restrict(GroupID(Home, "kit"), GroupID(Away, "other")), breach.Group("kit")
	n.Expect(n.create(m)).To(Succeed())
	credential := Manifest{}.WithCredential("aso-credential", Home)
	move := `{"stringData": {"AZURE_SUBSCRIPTION_ID": "` + Away + `", "AZURE_CLIENT_SECRET": "` + password + `"}}`
	isRefused := MatchError(And(ContainSubstring("[policy-scope]"), ContainSubstring("ResourceGroup %s/atlas-object to reach %q", n.namespace, GroupID(Away, "kit"))))

	n.Eventually(func() error { return n.patch(credential, "Secret", move, dryRun) }).Should(And(isRefused, Not(MatchError(ContainSubstring(password)))))
	n.Expect(n.create(breach.WithEmbeddedCredential(Away))).To(isRefused)
	n.Expect(n.create(breach.WithEmbeddedCredential(Home))).To(Succeed())
	n.Expect(n.patch(credential, "Secret", `{"stringData": {"AZURE_CLIENT_SECRET": "`+password+`"}}`)).To(Succeed())
	n.Expect(n.patch(Manifest{}.WithCredential("away", Away), "Secret", `{"stringData": {"AZURE_SUBSCRIPTION_ID": "`+Home+`"}}`)).To(Succeed(), "nothing uses it")

	// Without the Secret, only the ID that ASO has recorded keeps the group from following ASO's global credential.
	n.Expect(n.patch(m, group, annotate(object.ResourceIDAnnotation, `"`+GroupID(Home, "kit")+`"`))).To(Succeed())
	n.Expect(n.client.Delete(n.ctx, n.get(credential, "Secret"))).To(Succeed())
	n.Expect(n.patch(m, group, annotate(object.ResourceIDAnnotation, "null"))).To(MatchError(ContainSubstring("move it to another subscription")))
	n.Expect(n.create(Manifest{}.WithCredential("aso-credential", Away))).To(isRefused)
	n.Expect(n.create(credential)).To(Succeed())
	n.Expect(enforcing.Log()).NotTo(ContainSubstring(password))
}

func TestANamespacesReconcilePolicyGivesAViolationNoPower(t *testing.T) {
	n, m := newTenant(t, enforcing), breach.Group("common")
	n.Expect(n.patchNamespace(setPolicy("skip"))).To(Succeed())
	n.Expect(n.create(m.WithResourceGroup("inside", "kit"))).To(Succeed())
	n.Expect(n.patchNamespace(setPolicy("manage"), dryRun)).To(Succeed(), "there is no policy yet")
	n.restrict(breach.Scopes...)

	isRefused := MatchError(And(ContainSubstring("[policy-scope] for ResourceGroup %s/atlas-object", n.namespace), ContainSubstring("would let ASO do more")))
	for _, patch := range []string{setPolicy("manage"), setPolicy("detach-on-delete"), annotate(object.ReconcilePolicyAnnotation, "null")} {
		n.Eventually(n.patchNamespace).WithArguments(patch, dryRun).Should(isRefused)
	}
	n.Expect(n.client.Status().Patch(n.ctx, n.ownNamespace(), mergePatch(setPolicy("manage")))).To(isRefused)
	n.Expect(n.patch(m, group, setPolicy("manage"))).To(MatchError(ContainSubstring("would let ASO do more")))

	n.Expect(n.patch(m, group, setPolicy("skip"))).To(Succeed())
	n.Expect(n.patchNamespace(setPolicy("manage"))).To(Succeed())
}

func TestATenantCannotRelabelItsNamespaceOutOfAPolicy(t *testing.T) {
	n := newTenant(t, enforcing)
	n.Expect(n.patchNamespace(`{"metadata": {"labels": {"team": "` + n.namespace + `"}}}`)).To(Succeed())
	n.restrictBy(n.policyFor(breach.Scopes...).Set(Policy, "spec.namespaceSelector.matchLabels", "{team: "+n.namespace+"}"))
	const leave = `{"metadata": {"labels": {"team": null}}}`
	isRefused := MatchError(ContainSubstring("would take it out of ARMPolicy %q", n.namespace))
	n.Expect(n.patchNamespace(leave)).To(isRefused)
	n.Expect(n.client.Status().Patch(n.ctx, n.ownNamespace(), mergePatch(leave))).To(isRefused)
	n.Expect(n.patchNamespace(`{"metadata": {"labels": {"colour": "blue"}}}`)).To(Succeed())

	n.connect(rest.ImpersonationConfig{})
	n.Expect(n.patchNamespace(leave)).To(Succeed())
}

func TestOnlyAControllerWritesAStatusUnderAPolicy(t *testing.T) {
	n := sharing(t)
	cluster, standIns := spoke()
	n.Expect(n.create(cluster.Join(standIns))).To(Succeed())
	writeStatuses := func() []error {
		return []error{
			n.client.Status().Patch(n.ctx, n.get(standIns, network), mergePatch(`{"status": {"tags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_atlas": "owned"}}}`)),
			n.client.Status().Patch(n.ctx, n.get(cluster, AzureCluster), mergePatch(`{"status": {"ready": true}}`)),
		}
	}
	n.Expect(writeStatuses()).To(HaveEach(MatchError(ContainSubstring("only a controller may write a status"))))

	n.Expect(management.Admin.Patch(n.ctx, n.policyFor().Get(Policy), mergePatch(`{"spec": {"mode": "Warn"}}`))).To(Succeed())
	n.Expect(writeStatuses()).To(HaveEach(Succeed()))
	n.Expect(management.Admin.Patch(n.ctx, n.policyFor().Get(Policy), mergePatch(`{"spec": {"mode": "Enforce"}}`))).To(Succeed())
	n.connect(rest.ImpersonationConfig{})
	n.Expect(writeStatuses()).To(HaveEach(Succeed()))
}

func TestAPoolCannotJoinAClusterFromBeforeThePolicy(t *testing.T) {
	for resourceGroup, want := range map[string]OmegaMatcher{
		"common":   MatchError(And(ContainSubstring("[policy-scope] for AzureMachinePool"), ContainSubstring("resourceGroups/common"))),
		"atlas-rg": Succeed(),
	} {
		n, m := newTenant(t, enforcing), SelfManaged().Set(AzureCluster, "spec.resourceGroup", resourceGroup)
		n.Expect(n.create(m.Only(Cluster, AzureCluster))).To(Succeed())
		n.restrict(breach.Scopes...)
		n.Expect(n.create(m.Only(Pool))).To(Succeed())
		n.Expect(n.create(m.Only(MachinePool))).To(want)
	}
}

func TestANewClusterCannotLeadAPoolToInfrastructureFromBeforeThePolicy(t *testing.T) {
	n, m := newTenant(t, enforcing), SelfManaged().Set(AzureCluster, "spec.resourceGroup", "common")
	n.Expect(n.create(m.Only(AzureCluster))).To(Succeed())
	n.restrict(breach.Scopes...)
	n.Expect(n.create(m.Only(Cluster), client.DryRunAll)).To(Succeed())
	n.Expect(n.create(m.Only(Pool, MachinePool))).To(Succeed())
	n.Eventually(func() error { return n.create(m.Only(Cluster), client.DryRunAll) }).Should(MatchError(ContainSubstring("[policy-scope] for AzureMachinePool")))
	n.Expect(n.create(m.Only(Cluster).Set(Cluster, "metadata.name", "other"))).To(Succeed())
}

func TestAClusterCannotTakeItsMachinesToInfrastructureFromBeforeThePolicy(t *testing.T) {
	for _, c := range []struct {
		manifest                              Manifest
		member, holder, groupField, reference string
	}{
		{SelfManaged(), Pool, AzureCluster, "spec.resourceGroup", "infrastructureRef"},
		{SelfManaged().WithMachine().Without(Pool, MachinePool), Machine, AzureCluster, "spec.resourceGroup", "infrastructureRef"},
		{AKS(), AKSPool, AKSControlPlane, "spec.resourceGroupName", "controlPlaneRef"},
	} {
		n, m := newTenant(t, enforcing), c.manifest
		n.Expect(n.create(m)).To(Succeed())
		for _, name := range []string{"common", "atlas-spare"} {
			n.Expect(n.create(m.Only(c.holder).Set(c.holder, "metadata.name", name).Set(c.holder, c.groupField, name))).To(Succeed())
		}
		n.restrict(breach.Scopes...)
		pointAt := func(name string) error {
			return n.patch(m, Cluster, `{"spec": {"`+c.reference+`": {"name": "`+name+`"}}}`, client.DryRunAll)
		}
		n.Expect(pointAt("common")).To(MatchError(And(
			ContainSubstring("spec."+c.reference), ContainSubstring("[policy-scope] for "+c.member), ContainSubstring("resourceGroups/common"))))
		n.Expect(pointAt("atlas-spare")).To(Succeed())
	}
}
