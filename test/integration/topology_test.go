package integration

import (
	"context"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// fromClass is the cluster "atlas" as a topology that the real Cluster API manager acts on.
func (n *tenant) fromClass() Manifest {
	return SelfManaged().Only(Identity, Template).Join(Templates().Only(ClusterTemplate)).
		Set(ClusterTemplate, "spec.template.spec.subscriptionID", n.subscription()).
		Add(`
{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, metadata: {name: base},
 spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [date]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: base}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, name: base}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: base}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: atlas-vm}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: atlas}, spec: {topology: {classRef: {name: base}, version: v1.32.4}}}`).
		Set(Class, WatchLabel, cluster.CAPIWatchFilter).Set(Cluster, WatchLabel, cluster.CAPIWatchFilter)
}

// classLast gets a Cluster past admission, which cannot render it yet.
func classLast(m Manifest) Manifest { return m.Without(Class).Join(m.Only(Class)) }

func (n *tenant) conditionsOf(m Manifest, kind string) string {
	conditions, _, _ := unstructured.NestedSlice(n.get(m, kind).Object, "status", "conditions")
	return fmt.Sprint(conditions)
}

func (n *tenant) awaitConditionsOf(m Manifest, kind string, want OmegaMatcher) {
	n.EventuallyWithOffset(1, func() string { return n.conditionsOf(m, kind) }).Should(want)
}

func (n *tenant) awaitInfrastructure(m Manifest) {
	n.EventuallyWithOffset(1, func() string { return n.text(m, Cluster, "spec.infrastructureRef.kind") }, "40s").
		Should(Equal(AzureCluster), func() string { return n.conditionsOf(m, Cluster) })
}

// withHooks starts a guard with the gate on, and registers it for the tenant's namespace.
func (n *tenant) withHooks(t *testing.T, args ...string) *cluster.Guard {
	t.Helper()
	guard := ready(t, install(t, n.namespace, append(args, "--feature-gates=RuntimeHooks=true")...))
	shipped, err := os.ReadFile("../../config/runtimehooks/extensionconfig.yaml")
	n.Expect(err).NotTo(HaveOccurred())
	const kind = "ExtensionConfig"
	m := Manifest{}.Add(string(shipped)).Set(kind, "metadata", "{name: "+n.namespace+"}").Set(kind, WatchLabel, cluster.CAPIWatchFilter).
		Set(kind, "spec.clientConfig", management.ClientConfig(guard)).Set(kind, "spec.namespaceSelector.matchLabels[kubernetes.io/metadata.name]", n.namespace)
	n.Expect(n.create(m)).To(Succeed())
	t.Cleanup(func() { n.Expect(n.client.Delete(context.WithoutCancel(n.ctx), m.Get(kind))).To(Succeed()) })
	n.awaitConditionsOf(m, kind, ContainSubstring("status:True type:Discovered"))
	return guard
}

func TestBeforeClusterCreateHoldsThenReleases(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	n.withHooks(t)
	owner, vault := GroupID(n.subscription(), "landing"), ID(n.subscription(), armid.KeyVault)
	m := Manifest{}.WithReport("atlas", vault).Join(n.fromClass().SetText(Cluster, OwnerID, owner))
	n.Expect(n.create(m)).To(Succeed())
	n.awaitConditionsOf(m, Cluster, And(ContainSubstring(owner+" does not exist"), ContainSubstring(vault+" does not exist")))
	n.Expect(n.text(m, Cluster, "spec.infrastructureRef.kind")).To(BeEmpty())

	management.Azure.Answer(owner, present)
	management.Azure.Answer(vault, present)
	n.awaitInfrastructure(m)
}

func TestBeforeClusterUpgradeHoldsThenReleases(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	n.withHooks(t, append(n.electIn(), "--namespace", n.namespace, "--watch-filter", cluster.CAPIWatchFilter)...)
	m := n.fromClass()
	n.Expect(n.create(m)).To(Succeed())
	n.awaitInfrastructure(m)

	// No controller runs the control plane, so the test says that it is up.
	plane := SelfManaged().Only(ControlPlane).Set(ControlPlane, "metadata.name", n.text(m, Cluster, "spec.controlPlaneRef.name"))
	n.Expect(n.client.Status().Patch(n.ctx, n.get(plane, ControlPlane), mergePatch(`{"status": {"version": "v1.32.4"}}`))).To(Succeed())
	report := Manifest{}.WithReport("atlas", "no-id")
	n.Eventually(func() error { return n.patch(report, Report, `{"spec": {"requires": [{"armId": "no-id"}]}}`) }).Should(Succeed())
	n.awaitCondition("Ready", "False RuleErrors")

	n.Eventually(func() error { return n.patch(m, Cluster, `{"spec": {"topology": {"version": "v1.32.5"}}}`) }).Should(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("the ARMReport has errors"))
	n.Expect(n.text(plane, ControlPlane, "spec.version")).To(Equal("v1.32.4"))

	n.Expect(n.patch(report, Report, `{"spec": null}`)).To(Succeed())
	n.Eventually(func() string { return n.text(plane, ControlPlane, "spec.version") }).Should(Equal("v1.32.5"))
}

func TestValidateTopologyChecksThePatchedTemplates(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	m := n.fromClass().Set(Class, "spec.patches", fmt.Sprintf(`[
  {name: key, definitions: [{selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, matchResources: {controlPlane: true}},
    jsonPatches: [{op: add, path: /spec/template/spec/osDisk/managedDisk/diskEncryptionSet, value: {id: %s}}]}]},
  {name: armguard, external: {generatePatchesExtension: no-patches.%[2]s, validateTopologyExtension: validate-topology.%[2]s}}]`, ID(Home, armid.KeyVault), n.withHooks(t).Name))
	n.Expect(n.create(m)).To(Succeed())
	n.awaitConditionsOf(m, Cluster, And(ContainSubstring("validate-topology"), ContainSubstring("failure response")))

	n.Expect(n.client.Patch(n.ctx, n.get(m, Class), jsonPatch(`[{"op": "remove", "path": "/spec/patches/0"}]`))).To(Succeed())
	n.awaitInfrastructure(m)
}

func TestWhatTheTopologyControllerMakesIsChecked(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing).restrict(breach.Scopes...)
	m := n.fromClass()
	n.Expect(n.create(classLast(m))).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("[policy-scope]"))
	n.Expect(n.text(m, Cluster, "spec.infrastructureRef.kind")).To(BeEmpty())
}

func TestOtherProvidersClustersGoOnWhileTheHooksAreDown(t *testing.T) {
	t.Parallel()
	n := newTenant(t, nil)
	guard := n.withHooks(t)
	guard.Kill()
	// Cluster API asks before it looks at the class, so any provider's cluster would wait.
	m := n.fromClass()
	n.Expect(n.create(m)).To(Succeed())
	n.awaitInfrastructure(m)
}

func TestAWaiverOnAClusterReachesWhatItsClassMakes(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	const subnets = "spec.template.spec.networkSpec.subnets"
	m := n.fromClass().Set(ClusterTemplate, subnets+"[1].cidrBlocks", "[10.0.1.0/24]")
	n.Expect(n.create(classLast(m))).To(Succeed())
	n.awaitConditionsOf(m, Cluster, ContainSubstring("[subnet-overlap]"))
	n.Expect(n.patch(m, Cluster, annotate(v1alpha1.WaiveAnnotation, `"subnet-overlap=the network exists"`))).To(Succeed())
	n.awaitInfrastructure(m)
}
