package integration

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

func install(t *testing.T, name string, args ...string) *cluster.Guard {
	t.Helper()
	guard, err := management.InstallGuard(t.Context(), name, args...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(guard.Kill)
	return guard
}

func ready(t *testing.T, guard *cluster.Guard) *cluster.Guard {
	t.Helper()
	NewWithT(t).Expect(guard.WaitUntilReady(t.Context())).To(Succeed())
	return guard
}

func TestWarnModeDeniesNothing(t *testing.T) {
	guard := ready(t, install(t, "warning", "--mode=warn"))
	n := newTenant(t, guard)
	n.Expect(n.create(threeMistakes())).To(Succeed())
	n.Expect(n.warnings).To(And(theThreeFindings, HaveEach(ContainSubstring("armguard is in warn mode"))))
	n.Expect(guard.Metrics(n.ctx)).To(ContainSubstring(`armguard_findings_total{outcome="warn_mode",rule="arm-id-type"} 1`))
}

func TestFeatureGates(t *testing.T) {
	n := newTenant(t, nil)
	m := SelfManaged()
	n.Expect(n.create(m)).To(Succeed())
	n.guardWith(ready(t, install(t, "gates-off", "--feature-gates=MachinePool=false,ARMOwner=false")))

	n.Expect(n.create(m.Only(Pool).Set(Pool, "metadata.name", "second"))).To(MatchError(finding("spec: Forbidden", "pool-gate")))
	n.Expect(n.patch(m, Pool, `{"spec":{"template":{"vmSize":"Standard_B4ms"}}}`)).To(Succeed())
	n.Expect(n.client.Delete(n.ctx, n.get(m, Pool))).To(Succeed())

	owned := m.Only(AzureCluster).Set(AzureCluster, "metadata.name", "second").Set(AzureCluster, "spec.resourceGroup", "null").
		Set(AzureCluster, OwnerID, GroupID(Away, "other"))
	n.Expect(n.create(owned)).To(Succeed())
	n.Expect(n.text(owned, AzureCluster, "spec.resourceGroup")).To(Equal("second"))
	n.Expect(n.warnings).To(ContainElement(finding(OwnerID, "owner-ignored")))
}

func TestObjectsCanBeDeletedWhileArmguardIsDown(t *testing.T) {
	guard := ready(t, install(t, "stopped"))
	n := newTenant(t, guard)
	m := SelfManaged().Set(Pool, "metadata.finalizers", "[example.com/one]")
	n.Expect(n.create(m)).To(Succeed())
	guard.Kill()
	n.guard = nil // There is no cache to wait for.

	n.Expect(n.patch(m, Pool, `{"spec":{"template":{"vmSize":"Standard_B4ms"}}}`)).To(MatchError(ContainSubstring("failed calling webhook")))
	n.Expect(n.patch(m, Pool, `{"metadata":{"labels":{"tier":"batch"}}}`)).To(Succeed())
	n.Expect(n.client.Status().Patch(n.ctx, n.get(m, Pool), mergePatch(`{"status":{"ready":true}}`))).To(Succeed())
	n.Expect(n.client.Delete(n.ctx, n.get(m, Pool))).To(Succeed())
	n.Expect(n.patch(m, Pool, `{"metadata":{"finalizers":null}}`)).To(Succeed())

	n.Expect(n.create(Manifest{}.WithCredential("backup-tool", Home))).To(Succeed())
	n.Expect(n.patchNamespace(`{"metadata": {"labels": {"colour": "blue"}}}`)).To(Succeed())
	n.Expect(n.patchNamespace(setPolicy("skip"))).To(Succeed())
	n.Expect(n.patchNamespace(setPolicy("manage"))).To(MatchError(ContainSubstring("failed calling webhook")))
}

func TestTheManagerIsNotReadyUntilItsCachesHaveSynced(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	var role rbacv1.ClusterRole
	g.Expect(management.Admin.Get(ctx, client.ObjectKey{Name: "armguard-manager"}, &role)).To(Succeed())
	granted := role.Rules
	for _, rule := range granted {
		if slices.Contains(rule.Resources, "secrets") {
			g.Expect(rule.Verbs).To(Equal([]string{"get"}))
		}
	}

	role.Rules = slices.DeleteFunc(slices.Clone(granted), func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Resources, "kubeadmcontrolplanes")
	})
	g.Expect(management.Admin.Update(ctx, &role)).To(Succeed())
	guard := install(t, "blind")
	g.Eventually(guard.Log).Should(ContainSubstring("kubeadmcontrolplanes.controlplane.cluster.x-k8s.io is forbidden"))
	g.Eventually(guard.Probe).WithArguments(ctx, "/readyz/webhook").Should(Equal("ok"))
	g.Expect(guard.Probe(ctx, "/healthz")).To(Equal("ok"))
	_, notReady := guard.Probe(ctx, "/readyz")
	n := newTenant(t, nil)
	g.Expect(n.patchNamespace(`{"metadata": {"labels": {"` + cluster.GuardLabel + `": "blind"}}}`)).To(Succeed())
	g.Eventually(n.create).WithArguments(SelfManaged().Only(Identity), dryRun).Should(MatchError(ContainSubstring("has not synced")))

	role.Rules = granted
	g.Expect(management.Admin.Update(ctx, &role)).To(Succeed())
	g.Expect(notReady).To(MatchError(ContainSubstring("caches failed")))
	ready(t, guard)
}

func TestTheManagerWaitsForItsCertificateAndKeepsTheLastGoodOne(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	kubectl := func(args ...string) {
		out, err := management.Kubectl(ctx, "", append([]string{"--namespace", "armguard-system"}, args...)...)
		g.ExpectWithOffset(1, err).NotTo(HaveOccurred(), out)
	}
	kubectl("create", "role", "late-cert", "--verb=list,watch", "--resource=secrets", "--resource-name=late-cert")
	kubectl("create", "rolebinding", "late-cert", "--role=late-cert", "--serviceaccount=armguard-system:armguard-manager")
	guard := install(t, "early", "--webhook-cert-secret=armguard-system/late-cert")
	g.Eventually(guard.Probe).WithArguments(ctx, "/readyz/caches").Should(Equal("ok"))
	g.Expect(guard.Probe(ctx, "/healthz")).To(Equal("ok"))
	_, err := guard.Probe(ctx, "/readyz")
	g.Expect(err).To(MatchError(ContainSubstring("webhook failed")))
	g.Eventually(guard.Log).Should(ContainSubstring("waiting for a certificate in the Secret armguard-system/late-cert"))

	var issued corev1.Secret
	g.Expect(management.Admin.Get(ctx, client.ObjectKey{Namespace: "armguard-system", Name: "armguard-webhook-service-cert"}, &issued)).To(Succeed())
	late := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: issued.Namespace, Name: "late-cert"}, Data: issued.Data}
	g.Expect(management.Admin.Create(ctx, late)).To(Succeed())
	n := newTenant(t, ready(t, guard))

	late.Data[corev1.TLSPrivateKeyKey] = []byte("a-spoilt-key")
	g.Expect(management.Admin.Update(ctx, late)).To(Succeed())
	g.Eventually(guard.Log).Should(ContainSubstring("The Secret has no usable serving certificate"))
	g.Expect(guard.Log()).NotTo(ContainSubstring("a-spoilt-key"))
	g.Expect(management.Admin.Delete(ctx, late)).To(Succeed())
	g.Expect(guard.Probe(ctx, "/readyz")).To(Equal("ok"))
	n.Expect(n.create(SelfManaged().Only(Identity))).To(Succeed())
}

func TestAPolicyHoldsAtOnceWhileItsWatchIsDown(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	var role rbacv1.ClusterRole
	g.Expect(management.Admin.Get(ctx, client.ObjectKey{Name: "armguard-manager"}, &role)).To(Succeed())
	granted := role.DeepCopy().Rules
	for i, rule := range role.Rules {
		if slices.Contains(rule.Resources, "armpolicies") {
			role.Rules[i].Verbs = []string{"get", "list"}
		}
	}
	g.Expect(management.Admin.Update(ctx, &role)).To(Succeed())
	defer func() {
		role.Rules = granted
		g.Expect(management.Admin.Update(ctx, &role)).To(Succeed())
	}()
	guard := ready(t, install(t, "unwatching"))
	n := newTenant(t, guard)
	m := SelfManaged()
	g.Expect(n.create(m)).To(Succeed())
	g.Eventually(guard.Log).Should(ContainSubstring(`cannot watch resource \"armpolicies\"`))

	policy := Manifest{}.WithPolicy(n.namespace, GroupID(Away, "other")).
		SetText(Policy, "spec.namespaceSelector.matchLabels[kubernetes.io/metadata.name]", n.namespace)
	g.Expect(management.Admin.Create(ctx, policy.Get(Policy))).To(Succeed())
	g.Expect(n.patch(m, Pool, fmt.Sprintf(`{"spec": {"identity": "UserAssigned", "userAssignedIdentities": [{"providerID": "azure://%s"}]}}`,
		ID(Home, armid.UserAssignedIdentity)))).To(MatchError(ContainSubstring("[policy-scope]")))
}
