//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"time"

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
	out, err := m.Kubectl(m.ctx, stdin, args...)
	m.ExpectWithOffset(1, err).NotTo(HaveOccurred(), out)
	return out
}

func (m *management) awaitReport(name, reason string) {
	m.EventuallyWithOffset(1, func() (string, error) {
		return m.Kubectl(m.ctx, "", "get", "armreport", name, "-o", `jsonpath={.status.conditions[?(@.type=="Ready")]}`)
	}, time.Minute, 200*time.Millisecond).Should(ContainSubstring(`"reason":%q`, reason))
}

func withVault(manifest string) string {
	return strings.ReplaceAll(manifest, nodeIdentity, fixture.ID(fixture.Home, armid.KeyVault))
}

func (m *management) expectDenial(manifest string) {
	m.EventuallyWithOffset(1, func() string {
		out, _ := m.Kubectl(m.ctx, withVault(manifest), "apply", "--dry-run=server", "-f", "-")
		return out
	}, time.Minute, 200*time.Millisecond).Should(MatchRegexp(`denied the request: AzureMachinePool.*\[arm-id-type\]`))
}

// lifecycle generates and applies clusters in source, moves them to target, and upgrades and deletes armguard there.
func (w *workstation) lifecycle(source, target *management) {
	broken := w.generate(source.Kubeconfig(), "broken", "cluster-template.yaml")
	source.expectDenial(broken)

	for name, flavor := range map[string]string{"uniform": "cluster-template.yaml", "flexible": "cluster-template-flexible.yaml", "aks": "cluster-template-aks.yaml"} {
		manifest := w.generate(source.Kubeconfig(), name, flavor)
		w.Expect(w.must(manifest, w.binary(version), "validate", "--strict", "-")).To(HavePrefix("0 errors and 0 warnings"))
		source.kubectl(manifest, "apply", "-f", "-")
		source.awaitReport(name, "Ready")
	}

	// A fault gets stored as it would be by an earlier move: under a paused Cluster.
	source.kubectl(strings.Replace(withVault(broken), "spec:\n", "spec:\n  paused: true\n", 1), "apply", "-f", "-")
	source.kubectl("", "patch", "cluster", "broken", "--type=merge", "-p", `{"spec":{"paused":false}}`)
	source.awaitReport("broken", "RuleErrors")
	source.markProvisioned()
	w.clusterctl("move", "--kubeconfig", source.Kubeconfig(), "--to-kubeconfig", target.Kubeconfig(), "--namespace", "default")
	w.Expect(source.kubectl("", "get", "clusters,azuremachinepools", "-o", "name")).To(BeEmpty())
	target.awaitReport("broken", "RuleErrors")
	target.awaitReport("uniform", "Ready")

	target.upgrade()
	target.expectDenial(w.generate(target.Kubeconfig(), "later", "cluster-template.yaml"))
	target.awaitReport("uniform", "Ready")

	target.halt()
	w.clusterctl("delete", "--kubeconfig", target.Kubeconfig(), "--runtime-extension", "armguard")
	w.Expect(target.kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "-o", "name")).
		To(And(ContainSubstring("capi-"), Not(ContainSubstring("armguard"))))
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

func (m *management) upgrade() {
	m.halt()
	m.clusterctl("upgrade", "apply", "--kubeconfig", m.Kubeconfig(), "--runtime-extension", "armguard:"+nextVersion)
	m.Expect(m.kubectl("", "get", "deployment", "-n", namespace, "-o", "jsonpath={..image}")).To(Equal(repository + nextVersion))
	m.run(nextVersion)
}
