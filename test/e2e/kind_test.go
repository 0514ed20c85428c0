//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/rand"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/capz-armguard/armguard/internal/moddir"
)

// kind runs armguard, Cluster API and cert-manager as pods. Of CAPZ it has only the CRDs, so that nothing calls Azure.
type kind struct {
	m                   *management
	kubeconfig, kubectl string
}

func requireDocker(t *testing.T) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "docker", "version", "--format", "{{.Server.Version}}").CombinedOutput(); err != nil {
		t.Fatalf("kind needs a running Docker engine; use `make test-e2e` without one: %v\n%s", err, out)
	}
}

func startKind(t *testing.T, m *management) {
	t.Helper()
	name := "armguard-" + rand.String(5)
	k := &kind{m: m, kubeconfig: filepath.Join(m.dir, name+".kubeconfig")}
	k.kubectl = filepath.Join(strings.TrimSpace(m.must("", filepath.Join(m.root, "hack", "kubernetes-assets.sh"))), "kubectl")
	m.host = k
	provider := kindcluster.NewProvider(kindcluster.ProviderWithDocker())
	m.Expect(provider.Create(name, kindcluster.CreateWithKubeconfigPath(k.kubeconfig), kindcluster.CreateWithWaitForReady(5*time.Minute))).
		To(Succeed(), "kind needs a running Docker engine")
	t.Cleanup(func() { m.Expect(provider.Delete(name, k.kubeconfig)).To(Succeed()) })

	nodes, err := provider.ListInternalNodes(name)
	m.Expect(err).NotTo(HaveOccurred())
	for _, v := range []string{version, nextVersion} {
		image, err := os.Open(m.released(v, "armguard-image-"+runtime.GOARCH+".tar"))
		m.Expect(err).NotTo(HaveOccurred())
		m.Expect(nodeutils.LoadImageArchive(nodes[0], image)).To(Succeed())
		m.Expect(image.Close()).To(Succeed())
	}
	m.initialize(k.kubeconfig, "--wait-providers")
	// As on loopback, Cluster API's controllers leave the test's objects alone.
	m.kubectl("", "patch", "-n", "capi-system", "deployment/capi-controller-manager", "--type=json",
		"-p", `[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--watch-filter=none"}]`)
	m.kubectl("", "rollout", "status", "-n", "capi-system", "deployment/capi-controller-manager", "--timeout=5m")

	for module, projects := range map[string][]string{moddir.CAPZ: {"."}, moddir.CAPI: {"bootstrap/kubeadm", "controlplane/kubeadm"}} {
		found, err := moddir.Find(m.ctx, module)
		m.Expect(err).NotTo(HaveOccurred())
		for _, project := range projects {
			crds := filepath.Join(found.Dir, project, "config", "crd", "bases")
			m.kubectl("", "create", "-f", crds)
			m.kubectl("", "label", "-f", crds, "clusterctl.cluster.x-k8s.io=")
			m.kubectl("", "wait", "-f", crds, "--for=condition=Established")
		}
	}
}

func (k *kind) Kubeconfig() string { return k.kubeconfig }

func (k *kind) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, k.kubectl, append([]string{"--kubeconfig", k.kubeconfig}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (k *kind) run(string) {
	k.m.kubectl("", "rollout", "status", "-n", namespace, "deployment/armguard-controller-manager", "--timeout=5m")
}

// halt has nothing to do: the kubelet ends the pods that clusterctl deletes.
func (*kind) halt() {}
