//go:build e2e && docker && linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// This file starts kind clusters in a Docker network of their own, and removes them.

// kindLab is a lab on an engine that can run kind.
type kindLab struct {
	*lab
	engine *dockerEngine
}

func newKindLab(t *testing.T) *kindLab {
	t.Helper()
	w := newWorkstation(t)
	w.Expect(os.RemoveAll(w.kindLogs())).To(Succeed())
	engine := w.findEngine(t)
	// The nodes have no route out of the network. Without masquerading, no answer could come back either.
	l := newLab(t, w, engine.listen, "--opt", "com.docker.network.bridge.enable_ip_masquerade=false")
	t.Setenv("KIND_EXPERIMENTAL_DOCKER_NETWORK", l.name)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		t.Setenv(name, "") // kind would pass it on.
	}
	return &kindLab{lab: l, engine: engine}
}

func (w *workstation) kindLogs() string { return filepath.Join(w.root, "out", "kind-logs", w.t.Name()) }

// kind is one cluster, in which armguard and all that it needs are pods.
type kind struct {
	site
	cluster    string
	kubeconfig string
	kubectl    string
	provider   *kindcluster.Provider
}

// kubeadmPatches are for kubeadm's v1beta3, which kind writes up to Kubernetes 1.35.
func (l *kindLab) kubeadmPatches() []string {
	return []string{
		// Kubernetes 1.35 refuses cgroup v1 unless it is told otherwise.
		"{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, failCgroupV1: false}",
		// The API server finds a Service without DNS.
		"{kind: InitConfiguration, skipPhases: [preflight, addon/coredns]}",
		// The images are those of hack/kind/node-image.sh. On a slow machine, a Lease can run out.
		fmt.Sprintf(`{kind: ClusterConfiguration, imageRepository: example.com, etcd: {local: {imageTag: e2e}}, apiServer: {timeoutForControlPlane: %s},
			controllerManager: {extraArgs: {leader-elect: "false", node-monitor-grace-period: %s}}, scheduler: {extraArgs: {leader-elect: "false"}}}`,
			l.scaled(longWait), l.scaled(time.Minute)),
	}
}

// start makes a cluster with a node of each role, and loads some versions of armguard into it.
func (l *kindLab) start(t *testing.T, name string, versions []string, roles ...v1alpha4.NodeRole) *kind {
	t.Helper()
	l.step("kind create cluster " + name)
	k := &kind{site: site{lab: l.lab}, cluster: l.name + "-" + name, provider: kindcluster.NewProvider(kindcluster.ProviderWithDocker())}
	k.kubeconfig = filepath.Join(l.dir, name+".kubeconfig")
	k.kubectl = l.kubectlPath()
	k.m = &management{workstation: l.workstation, host: k}
	t.Cleanup(func() {
		l.step("keeping the logs of " + name + " in " + l.kindLogs() + ", and deleting it")
		l.Expect(errors.Join(k.keepLogs(), k.provider.Delete(k.cluster, k.kubeconfig))).To(Succeed())
	})

	config := &v1alpha4.Cluster{
		Networking:           v1alpha4.Networking{DisableDefaultCNI: true, KubeProxyMode: v1alpha4.NFTablesProxyMode, APIServerPort: int32(l.engine.ports[0])},
		KubeadmConfigPatches: l.kubeadmPatches(),
	}
	l.engine.ports = l.engine.ports[1:]
	programs := v1alpha4.Mount{HostPath: l.engine.programs, ContainerPath: "/programs", Readonly: true}
	for _, role := range roles {
		config.Nodes = append(config.Nodes, v1alpha4.Node{Role: role, Image: l.engine.nodeImage, ExtraMounts: []v1alpha4.Mount{programs}})
	}
	err := k.provider.Create(k.cluster, kindcluster.CreateWithV1Alpha4Config(config), kindcluster.CreateWithKubeconfigPath(k.kubeconfig), kindcluster.CreateWithRetain(true))
	if failed := kindexec.RunErrorForError(err); failed != nil {
		t.Fatalf("%v\n%s", err, failed.Output[max(0, len(failed.Output)-3000):])
	}
	l.Expect(err).NotTo(HaveOccurred())

	l.step("loading armguard's images")
	nodes, err := k.provider.ListInternalNodes(k.cluster)
	l.Expect(err).NotTo(HaveOccurred())
	var loading errgroup.Group
	for _, node := range nodes {
		k.expectNoWayOut(node.String())
		for _, version := range versions {
			loading.Go(func() error {
				archive, err := os.Open(l.image(version))
				if err != nil {
					return err
				}
				return errors.Join(nodeutils.LoadImageArchive(node, archive), archive.Close())
			})
		}
	}
	l.Expect(loading.Wait()).To(Succeed())
	k.m.kubectl("", "wait", "nodes", "--all", "--for=condition=Ready", k.timeoutFlag())
	return k
}

// expectNoWayOut asks the node's kernel for routes, and sends nothing. Its pods' packets go by the same rules.
func (k *kind) expectNoWayOut(node string) {
	const metadata, anyOther = "169.254.169.254", "192.0.2.1"
	for _, address := range []string{metadata, anyOther} {
		out, _ := exec.CommandContext(k.ctx, "docker", "exec", node, "ip", "route", "get", address).CombinedOutput()
		k.Expect(string(out)).To(ContainSubstring("Network is unreachable"), "%s has a route to %s", node, address)
	}
	k.Expect(k.must("", "docker", "exec", node, "ip", "-6", "route", "show", "default")).To(BeEmpty())
}

// keepLogs writes each node's journal and its pods' logs, and what state the pods were in.
func (k *kind) keepLogs() error {
	dir := filepath.Join(k.kindLogs(), k.cluster)
	nodes, err := k.provider.ListNodes(k.cluster)
	errs := []error{err, os.MkdirAll(dir, 0o750)}
	for _, node := range nodes {
		// A node or an API server that never came up leaves its error in the file.
		const script = `{ docker logs "$0"; docker exec "$0" journalctl --no-pager; } >"$1/$0.log" 2>&1; docker cp "$0:/var/log/pods" "$1/$0" >>"$1/$0.log" 2>&1; true`
		errs = append(errs, whileEnding("sh", "-c", script, node.String(), dir))
	}
	const state = `"$0" --kubeconfig "$1" --request-timeout 1m get pods,events --all-namespaces --output wide >"$2/state.txt" 2>&1; true`
	return errors.Join(append(errs, whileEnding("sh", "-c", state, k.kubectl, k.kubeconfig, dir))...)
}

func (k *kind) timeoutFlag() string { return "--timeout=" + k.scaled(longWait).String() }

func (k *kind) Kubeconfig() string { return k.kubeconfig }

func (k *kind) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, k.kubectl, append([]string{"--kubeconfig", k.kubeconfig, "--cache-dir", filepath.Join(k.dir, "kubectl")}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// run also waits until the API server gets through, which takes the CA injector and kube-proxy a moment more.
func (k *kind) run(string) {
	k.m.kubectl("", "rollout", "status", "--namespace", namespace, deployment, k.timeoutFlag())
	k.awaitWebhook()
	k.Expect(k.m.kubectl("", "get", "validatingwebhookconfiguration/armguard-validating-webhook-configuration", "--output", "jsonpath={..matchConditions}")).
		NotTo(BeEmpty(), "the CA injector has dropped the match conditions")
}

// halt has nothing to do: the kubelet ends the pods that clusterctl deletes.
func (*kind) halt() {}
