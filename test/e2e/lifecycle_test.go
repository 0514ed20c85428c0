//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// host is a cluster into which clusterctl has installed armguard.
type host interface {
	Kubeconfig() string
	Kubectl(ctx context.Context, stdin string, args ...string) (string, error)
	// run returns once the installed version serves, and halt comes before clusterctl removes it.
	run(version string)
	halt()
}

type management struct {
	*workstation
	host
}

func (m *management) kubectl(stdin string, args ...string) string {
	m.t.Helper()
	out, err := m.Kubectl(m.ctx, stdin, args...)
	if err != nil {
		m.t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func (m *management) awaitReport(name, reason string) {
	m.await(ContainSubstring(`"reason":%q`, reason), "get", "armreport", name, "-o", `jsonpath={.status.conditions[?(@.type=="Ready")]}`)
}

func withVault(manifest string) string {
	return strings.ReplaceAll(manifest, nodeIdentity, fixture.ID(fixture.Home, armid.KeyVault))
}

// expectDenials spoils a generated cluster in two ways that CAPZ admits.
func (m *management) expectDenials(manifest string) {
	const denied = `\.armguard\.cluster\.x-k8s\.io" denied the request: `
	generated := fixture.Manifest{}.Add(withVault(manifest))
	m.awaitAnswer(generated.Only(fixture.Pool).YAML(), MatchRegexp(denied+`AzureMachinePool.*\[arm-id-type\]`))
	m.awaitAnswer(generated.Only("AzureCluster").Set("AzureCluster", "spec.networkSpec", overlappingSubnets).YAML(),
		MatchRegexp(denied+`AzureCluster.*\[subnet-overlap\]`))
}

const overlappingSubnets = `{vnet: {cidrBlocks: [10.0.0.0/8]}, subnets: [
  {name: masters, role: control-plane, cidrBlocks: [10.0.0.0/16]}, {name: agents, role: node, cidrBlocks: [10.0.1.0/24]}]}`

// applyFlavor returns once the cluster's report has found in Azure all that it depends on.
func (m *management) applyFlavor(name, flavor string) {
	manifest := m.generate(m.Kubeconfig(), name, flavor)
	m.Expect(m.must(manifest, m.binary(version), "validate", "--strict", "-")).To(HavePrefix("0 errors and 0 warnings"))
	m.kubectl(manifest, "apply", "-f", "-")
	m.awaitReport(name, "Ready")
}

// lifecycle generates and applies clusters in source, moves them to target, and upgrades and deletes armguard there.
func (w *workstation) lifecycle(source, target *management) {
	w.step("clusterctl generate cluster, denials and reports")
	broken := w.generate(source.Kubeconfig(), "broken", "cluster-template.yaml")
	source.expectDenials(broken)
	source.applyFlavor("uniform", "cluster-template.yaml")
	source.applyFlavor("flexible", "cluster-template-flexible.yaml")
	source.applyFlavor("aks", "cluster-template-aks.yaml")

	// A fault gets stored as it would be by an earlier move: under a paused Cluster.
	source.kubectl(strings.Replace(withVault(broken), "spec:\n", "spec:\n  paused: true\n", 1), "apply", "-f", "-")
	source.kubectl("", "patch", "cluster", "broken", "--type=merge", "-p", `{"spec":{"paused":false}}`)
	source.awaitReport("broken", "RuleErrors")
	source.markProvisioned()
	w.step("clusterctl move")
	w.clusterctl("move", "--kubeconfig", source.Kubeconfig(), "--to-kubeconfig", target.Kubeconfig(), "--namespace", "default")
	w.Expect(source.kubectl("", "get", "clusters,azuremachinepools", "-o", "name")).To(BeEmpty())
	target.awaitReport("broken", "RuleErrors")
	target.awaitReport("uniform", "Ready")

	target.upgrade(nextVersion)
	target.expectDenials(w.generate(target.Kubeconfig(), "later", "cluster-template.yaml"))
	target.awaitReport("uniform", "Ready")
	target.delete()
}

// markProvisioned does what the idle controllers would have done, and what clusterctl moves by.
func (m *management) markProvisioned() {
	const kinds = "azureclusters,azureclusteridentities,azuremachinetemplates,azuremachinepools,machinepools,kubeadmcontrolplanes,kubeadmconfigs," +
		"azureasomanagedclusters,azureasomanagedcontrolplanes,azureasomanagedmachinepools"
	for obj := range strings.FieldsSeq(m.kubectl("", "get", kinds, "-o", "name")) {
		_, name, _ := strings.Cut(obj, "/")
		owner := "MachinePool"
		if !strings.HasPrefix(obj, "azuremachinepool.") {
			owner = "Cluster"
			name, _, _ = strings.Cut(name, "-")
		}
		uid := m.kubectl("", "get", owner, name, "-o", "jsonpath={.metadata.uid}")
		m.kubectl("", "patch", obj, "--type=merge", "-p",
			fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":%q,"name":%q,"uid":%q}]}}`, owner, name, uid))
	}
	for obj := range strings.FieldsSeq(m.kubectl("", "get", "clusters", "-o", "name")) {
		m.kubectl("", "patch", obj, "--subresource=status", "--type=merge", "-p", `{"status": {
			"initialization": {"infrastructureProvisioned": true, "controlPlaneInitialized": true},
			"conditions": [{"type": "ControlPlaneInitialized", "status": "True", "reason": "Initialized", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)
	}
}

func (m *management) upgrade(version string) {
	m.step("clusterctl upgrade")
	m.halt()
	m.clusterctl("upgrade", "apply", "--kubeconfig", m.Kubeconfig(), "--runtime-extension", "armguard:"+version)
	m.Expect(m.kubectl("", "get", "deployment", "-n", namespace, "-o", "jsonpath={..image}")).To(Equal(repository + version))
	m.run(version)
}

func (m *management) delete() {
	m.step("clusterctl delete")
	m.halt()
	m.clusterctl("delete", "--kubeconfig", m.Kubeconfig(), "--runtime-extension", "armguard")
	m.Expect(m.kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "-o", "name")).
		To(And(ContainSubstring("capi-"), Not(ContainSubstring("armguard"))))
}
