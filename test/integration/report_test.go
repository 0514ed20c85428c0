package integration

import (
	"errors"
	"fmt"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

var present = fakearm.In("northeurope")

// subscription is the tenant's own, so that tests share neither answers nor a rate limit.
func (n *tenant) subscription() string {
	return fmt.Sprintf("0c0c0c0c-0000-4000-8000-%012x", n.namespace[len(n.namespace)-5:])
}

// reported is the cluster "atlas" in the tenant's subscription, with reports by the guard of that name.
func (n *tenant) reported(guard string) Manifest {
	return SelfManaged().Set(Cluster, WatchLabel, guard).Set(AzureCluster, "spec.subscriptionID", n.subscription())
}

func (n *tenant) report() *v1alpha1.ARMReport {
	report := &v1alpha1.ARMReport{}
	n.Expect(client.IgnoreNotFound(management.Admin.Get(n.ctx, client.ObjectKey{Namespace: n.namespace, Name: "atlas"}, report))).To(Succeed())
	return report
}

// awaitCondition waits for "Status Reason: message" to start with the text.
func (n *tenant) awaitCondition(name, start string) {
	n.EventuallyWithOffset(1, func() string {
		if c := meta.FindStatusCondition(n.report().Status.Conditions, name); c != nil {
			return fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message)
		}
		return ""
	}, "30s").Should(HavePrefix(start))
}

func (n *tenant) expectReportAtRest() {
	version := n.report().ResourceVersion
	n.ConsistentlyWithOffset(1, func() string { return n.report().ResourceVersion }, "7s", "500ms").Should(Equal(version))
}

// electIn gives the guards that get the returned arguments a Lease of their own.
func (n *tenant) electIn() []string {
	n.Expect(n.create(Manifest{}.Add(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: election}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
 subjects: [{kind: ServiceAccount, namespace: armguard-system, name: armguard-manager}]}`))).To(Succeed())
	return []string{
		"--leader-election-namespace", n.namespace, "--sync-period=3s",
		"--leader-elect-lease-duration=6s", "--leader-elect-renew-deadline=5s", "--leader-elect-retry-period=500ms",
	}
}

func TestAReportFollowsWhatExists(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	owner, key, vault := GroupID(n.subscription(), "atlas-rg"), ID(n.subscription(), armid.DiskEncryptionSet), ID(n.subscription(), armid.KeyVault)
	m := n.reported(enforcing.Name).SetText(AzureCluster, OwnerID, owner).SetText(Pool, PoolDiskKey, key)
	n.Expect(n.create(m)).To(Succeed())
	n.awaitCondition("Ready", "False WaitingForOwner: "+owner)
	n.Expect(n.report().OwnerReferences).To(ConsistOf(HaveField("UID", n.get(m, Cluster).GetUID())))
	n.Expect(n.report().Finalizers).To(BeEmpty())
	n.Expect(management.Kubectl(n.ctx, "", "get", "armreports", "-n", n.namespace)).
		To(MatchRegexp(`NAME +READY +SEVERITY +REASON +ERRORS +WARNINGS +MISSING +UNKNOWN +AGE\natlas +False +Warning +WaitingForOwner +0 +0 +2 +0 `))

	management.Azure.Answer(owner, present)
	n.awaitCondition("Ready", "False ReferenceNotFound: "+key)
	management.Azure.Answer(key, present)
	n.awaitCondition("Ready", "True")
	n.awaitCondition("Verified", "True")
	n.expectReportAtRest()
	n.Expect(enforcing.Metrics(n.ctx)).To(And(ContainSubstring(`armguard_reports{ready="True"`), ContainSubstring(`armguard_azure_requests_total{code="404"}`)))
	n.Expect(management.Kubectl(n.ctx, "", "get", "events", "-n", n.namespace)).To(MatchRegexp(`Warning +WaitingForOwner +armreport/atlas`))

	n.Expect(n.patch(m.WithReport("atlas", vault), Report, `{"spec":{"requires":[{"armId":"`+vault+`"}]}}`)).To(Succeed())
	n.awaitCondition("Ready", "False ReferenceNotFound: "+vault)
	management.Azure.Answer(owner, fakearm.Missing)
	n.awaitCondition("Ready", "False WaitingForOwner")
}

func TestWhatIsUnknownIsNeitherMissingNorVerified(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	vault := ID(n.subscription(), armid.KeyVault)
	management.Azure.Answer(vault, fakearm.Forbidden)
	m := Manifest{}.WithReport("atlas", vault).Join(n.reported(enforcing.Name))
	n.Expect(n.create(m)).To(Succeed())
	expectUnknown := func(reason string) {
		n.awaitCondition("Verified", "Unknown "+reason)
		n.awaitCondition("Ready", "Unknown NotVerified")
		n.Expect(n.report().Status.Dependencies).To(ConsistOf(HaveField("State", v1alpha1.DependencyUnknown)))
	}
	expectUnknown("Forbidden")
	n.Expect(n.report().OwnerReferences).To(HaveLen(1), "the report is adopted under OwnerReferencesPermissionEnforcement")
	management.Azure.Answer(vault, fakearm.Throttled(time.Second))
	expectUnknown("Throttled")
	management.Azure.Answer(vault, fakearm.Outage)
	expectUnknown("AzureUnavailable")

	n.Expect(n.client.Delete(n.ctx, n.get(m, Identity))).To(Succeed())
	expectUnknown("NoCredential")
	n.Expect(n.create(Manifest{}.Add("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {clientSecret: "+fakearm.WrongSecret+"}}").
		Join(m.Only(Identity)).Set(Identity, "spec.type", "ServicePrincipal").Set(Identity, "spec.clientSecret", "{name: login, namespace: "+n.namespace+"}"))).To(Succeed())
	n.awaitCondition("Verified", "Unknown NoCredential: whether "+vault+" exists is not known: signing in to Azure failed")
	n.expectReportAtRest()
	n.Expect(fmt.Sprint(n.report(), enforcing.Log())).NotTo(ContainSubstring(fakearm.WrongSecret))
}

func TestAReportReactsToObjectsPoliciesAndPausing(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	// With this period, only a watch can bring a change.
	guard := ready(t, install(t, "watching", append(n.electIn(), "--sync-period=1h", "--feature-gates=AzureLookup=false")...))
	m := n.reported("watching").PoolNamed("foreign").SetText(Pool, PoolDiskKey, ID(Away, armid.DiskEncryptionSet))
	n.Expect(n.create(m.Without(Pool))).To(Succeed())
	n.awaitCondition("Ready", "True")
	n.awaitCondition("Verified", "Unknown LookupDisabled")

	foreignRole := m.Set(Pool, "spec.identity", "SystemAssigned").Set(Pool, "spec.systemAssignedIdentityRole.scope", "/subscriptions/"+Away+"/")
	n.Expect(n.create(foreignRole.Only(Pool))).To(Succeed())
	n.awaitCondition("Ready", "False SubscriptionMismatch: AzureMachinePool")
	n.Expect(n.report().Status).To(And(HaveField("Severity", v1alpha1.SeverityError), HaveField("Findings", ContainElement(HaveField("Rule", "role-foreign-default")))))

	n.Expect(n.patch(m, Cluster, `{"spec":{"paused":true}}`)).To(Succeed())
	n.awaitCondition("Paused", "True")
	n.Expect(n.client.Delete(n.ctx, n.get(m, Pool))).To(Succeed())
	n.expectReportAtRest()
	n.Expect(n.patch(m, Cluster, `{"spec":{"paused":false}}`)).To(Succeed())
	n.awaitCondition("Ready", "True")

	n.Expect(n.create(n.policyFor(breach.Scopes...))).To(Succeed())
	n.awaitCondition("Ready", "False RuleErrors: AzureCluster")
	n.Expect(guard.Metrics(n.ctx)).NotTo(ContainSubstring("armguard_azure_requests_total"))
}

func TestReportsOutliveALeaderChangeAndARestart(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	args := append(n.electIn(), "--watch-filter=replicas")
	start := func(name string) *cluster.Guard { return ready(t, install(t, name, args...)) }
	owner := GroupID(n.subscription(), "atlas-rg")
	first := start("first")
	n.Expect(n.create(n.reported("replicas").SetText(AzureCluster, OwnerID, owner))).To(Succeed())
	n.Expect(n.create(AKS().Without(Identity))).To(Succeed())
	n.awaitCondition("Ready", "False WaitingForOwner")

	second := start("second")
	n.Eventually(func() (string, error) { return second.Metrics(n.ctx) }).Should(ContainSubstring("armguard_azure_requests_total{"), "each replica has facts of its own")
	n.Expect(second.Metrics(n.ctx)).NotTo(MatchRegexp(`reconcile_total\{controller="armreport".* [1-9]`), "only the leader reports")
	first.Kill()
	management.Azure.Answer(owner, present)
	n.awaitCondition("Ready", "True")

	version := n.report().ResourceVersion
	second.Kill()
	third := start("third")
	n.Eventually(func() (string, error) { return third.Metrics(n.ctx) }).Should(MatchRegexp(`reconcile_total\{controller="armreport".* [1-9]`))
	n.expectReportAtRest()
	n.Expect(n.report().ResourceVersion).To(Equal(version))

	unwatched := management.Admin.Get(n.ctx, client.ObjectKey{Namespace: n.namespace, Name: "borealis"}, &v1alpha1.ARMReport{})
	n.Expect(unwatched).To(MatchError(apierrors.IsNotFound, "not found"))
}

func TestAReportIsNotVerifiedWhileSomethingIsUnchecked(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	holder := ASOManaged().Only(ASOCluster).Set(ASOCluster, "spec.resources", "[]").Set(ASOCluster, ClusterLabel, "atlas")
	n.Expect(n.create(n.reported(enforcing.Name).Join(holder))).To(Succeed())
	n.awaitCondition("Verified", "True")

	n.Expect(n.patch(holder, ASOCluster, `{"spec": {"resources": [{"apiVersion": "example.com/v1", "kind": "Thing"}]}}`)).To(Succeed())
	n.awaitCondition("Verified", "Unknown NotChecked: AzureASOManagedCluster "+n.namespace+"/cygnus, spec.resources[0].apiVersion: ")
	n.awaitCondition("Ready", "True")
	n.Expect(n.report().Status.Findings).To(ConsistOf(HaveField("Rule", "not-checked")))
}

func TestOneWaiverHoldsAtAdmissionInReportsAndFromTheCluster(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	vault := ID(n.subscription(), armid.KeyVault)
	management.Azure.Answer(vault, present)
	m := n.reported(enforcing.Name).SetText(Pool, PoolDiskKey, vault)
	n.Expect(n.create(m.Without(Pool))).To(Succeed())
	n.Expect(n.create(m.Only(Pool))).To(MatchError(ContainSubstring("[arm-id-type]")))
	n.Expect(n.create(m.Only(Pool).Set(Pool, Waive, "arm-id-type=a preview"))).To(Succeed())

	const waived = `waived: "a preview"`
	n.Eventually(func() []v1alpha1.Finding { return n.report().Status.Findings }).
		Should(ConsistOf(And(HaveField("Severity", "warning"), HaveField("Message", ContainSubstring(waived)))))
	cmd := exec.CommandContext(n.ctx, management.Armguard, "validate", "--strict", "--from-cluster", "--kubeconfig", management.Kubeconfig(), "-n", n.namespace)
	n.Expect(cmd.CombinedOutput()).To(ContainSubstring(waived))
}

func TestTheCLIReadsALiveCluster(t *testing.T) {
	n := newTenant(t, nil)
	key := ID(Away, armid.DiskEncryptionSet)
	n.Expect(n.create(n.reported("nobody").SetText(Pool, PoolDiskKey, key).Join(ASOManaged().Set("Secret", "stringData.AZURE_CLIENT_SECRET", "hunter2")))).To(Succeed())
	run := func(secret string, args ...string) string {
		cmd := exec.CommandContext(n.ctx, management.Armguard, append(args, "--from-cluster", "--kubeconfig", management.Kubeconfig(), "-n", n.namespace)...)
		cmd.Env = []string{"AZURE_TENANT_ID=tenant", "AZURE_CLIENT_ID=user", "AZURE_CLIENT_SECRET=" + secret}
		out, err := cmd.CombinedOutput()
		return fmt.Sprintf("%s%v", out, err)
	}
	n.Expect(run("", "validate")).To(MatchRegexp(`(?s)^cluster/%s/AzureMachinePool/batch:\d+:\d+: error: .*\[arm-id-subscription\].*\n1 error and 0 warnings.*exit status 1$`, n.namespace))
	n.Expect(run("", "ids")).To(And(ContainSubstring(key), ContainSubstring(GroupID(Home, "cygnus-rg")), HaveSuffix("<nil>")))
	preflight := append([]string{"preflight"}, management.Azure.Flags()...)
	n.Expect(run("right", preflight...)).To(And(ContainSubstring("[azure-not-found]"), ContainSubstring("\n2 errors and "), HaveSuffix("exit status 1")))
	n.Expect(run(fakearm.WrongSecret, preflight...)).To(And(ContainSubstring("[azure-unknown]"), MatchRegexp("signing in to Azure failed; run `az login`.*\nexit status 2$")))
}

// No controller aggregates roles here, so the test binds those that "view" and "edit" would take in.
func TestTenantsCanReadTheirOwnReports(t *testing.T) {
	t.Parallel()
	n, other := newTenant(t, nil), newTenant(t, nil)
	report := Manifest{}.WithReport("atlas", GroupID(Home, "common"))
	n.Expect(errors.Join(n.create(report), other.create(report))).To(Succeed())
	for _, level := range []string{"view", "edit"} {
		var roles rbacv1.ClusterRoleList
		n.Expect(management.Admin.List(n.ctx, &roles, client.MatchingLabels{"rbac.authorization.k8s.io/aggregate-to-" + level: "true", "app.kubernetes.io/name": "armguard"})).To(Succeed())
		n.Expect(roles.Items).To(HaveLen(1))
		n.Expect(n.create(Manifest{}.Add(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s}, subjects: [{kind: User, name: %[1]s}],
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}}`, level, roles.Items[0].Name)))).To(Succeed())
	}
	const noRequirements = `{"spec": null}`

	n.connect(rest.ImpersonationConfig{UserName: "view"})
	var reports unstructured.UnstructuredList
	reports.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ARMReportList"))
	n.Eventually(func() error { return n.client.List(n.ctx, &reports, client.InNamespace(n.namespace)) }).Should(Succeed())
	n.Expect(n.client.List(n.ctx, &reports, client.InNamespace(other.namespace))).To(MatchError(apierrors.IsForbidden, "forbidden"))
	n.Expect(n.patch(report, Report, noRequirements)).To(MatchError(apierrors.IsForbidden, "forbidden"))

	n.connect(rest.ImpersonationConfig{UserName: "edit"})
	n.Eventually(func() error { return n.patch(report, Report, noRequirements) }).Should(Succeed())
	n.Expect(n.client.Status().Patch(n.ctx, n.get(report, Report), mergePatch(`{"status": {}}`))).To(MatchError(apierrors.IsForbidden, "forbidden"))
}

func TestAPolicyCanBeDraftedFromALiveCluster(t *testing.T) {
	n := newTenant(t, nil)
	n.Expect(n.create(SelfManaged())).To(Succeed())
	cmd := exec.CommandContext(n.ctx, management.Armguard, "policy", "draft", "--from-cluster", "--kubeconfig", management.Kubeconfig(), "-n", n.namespace)
	draft, err := cmd.Output()
	n.Expect(err).NotTo(HaveOccurred())
	n.Expect(string(draft)).To(ContainSubstring("allowedOwners:\n  - %s\n", GroupID(Home, "atlas-rg")))
	n.Expect(n.create(Manifest{}.Add(string(draft)), dryRun)).To(Succeed())
}
