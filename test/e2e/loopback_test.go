//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/kube"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// loopback is a bare API server, with processes in place of pods.
type loopback struct {
	*cluster.Cluster
	m     *management
	guard *cluster.Guard
}

// certManagerStub satisfies clusterctl's probe, which creates such objects and waits for nothing.
const certManagerStub = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func TestLifecycle(t *testing.T) {
	w := newWorkstation(t)
	source, target := startLoopback(t, w), startLoopback(t, w)
	source.m.installOn(source.Cluster)
	target.m.installOn(target.Cluster)
	w.lifecycle(source.m, target.m)
}

func TestTheChartKeepsPolicies(t *testing.T) {
	l := startLoopback(t, newWorkstation(t))
	l.m.stubCertManager()
	l.m.Expect(l.AddCRDs(l.m.ctx, cluster.BareCRD(goodNetwork.Get(network).GroupVersionKind().GroupKind(), goodNetwork.Get(network).GroupVersionKind().Version))).To(Succeed())
	// No pod will ever be ready.
	release := l.m.helm(kube.HookOnlyStrategy)
	release.install()
	release.expectPoliciesToOutliveIt()
}

func startLoopback(t *testing.T, w *workstation) *loopback {
	t.Helper()
	c, err := cluster.StartBare(w.ctx)
	t.Cleanup(func() { w.Expect(c.Stop(context.WithoutCancel(w.ctx))).To(Succeed()) })
	w.Expect(err).NotTo(HaveOccurred())
	addLandingZone(c.Azure)
	l := &loopback{Cluster: c}
	l.m = &management{workstation: w, host: l}
	return l
}

func (m *management) stubCertManager() {
	m.kubectl(fmt.Sprintf(certManagerStub, "Issuer", "issuers")+fmt.Sprintf(certManagerStub, "Certificate", "certificates"), "apply", "-f", "-")
	m.kubectl("", "wait", "--for=condition=Established", "crd", "--all")
}

// installOn runs clusterctl init on a bare API server, and then starts what it has installed.
func (m *management) installOn(c *cluster.Cluster) {
	m.stubCertManager()
	m.initialize(c.Kubeconfig(), version)
	// Nothing else finishes deleting the namespace of the probe, and it would fail the next one.
	m.kubectl(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "cert-manager-test"}}`, "replace", "--raw", "/api/v1/namespaces/cert-manager-test/finalize", "-f", "-")
	m.Expect(c.StartProviders(m.ctx)).To(Succeed())
	m.run(version)
}

const inRegion = `{"location": "northeurope"}`

// addLandingZone adds what the generated clusters depend on.
func addLandingZone(azure *fakearm.Server) {
	azure.Put(fixture.GroupID(fixture.Home, "landing"), inRegion)
	azure.Put(fixture.GroupID(fixture.Home, "common"), inRegion)
	azure.Put(nodeIdentity, inRegion)
}

func (l *loopback) run(version string) {
	var err error
	l.guard, err = l.RunInstalledGuard(l.m.ctx, namespace, l.m.binary(version))
	l.m.Expect(err).NotTo(HaveOccurred())
	l.m.Expect(l.guard.WaitUntilReady(l.m.ctx)).To(Succeed())
}

func (l *loopback) halt() { l.guard.Kill() }
