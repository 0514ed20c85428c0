//go:build e2e && docker

package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// This file starts kind clusters in a Docker network of their own, and removes them.

// kind is one cluster, in which armguard, Cluster API, CAPZ and cert-manager are pods.
type kind struct {
	site
	cluster    string
	kubeconfig string
	kubectl    string
	provider   *kindcluster.Provider
	// remove keeps the logs and deletes the cluster. It does so once.
	remove func() error
}

var kubeadmPatches = []string{
	// Kubernetes 1.35 refuses cgroup v1 unless it is told otherwise. A renewed Secret should reach a pod soon.
	"{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, failCgroupV1: false, syncFrequency: 10s}",
	// The API server finds a Service without DNS, and nothing else here needs it.
	"{kind: InitConfiguration, skipPhases: [preflight, addon/coredns]}",
	// On few cores, a lease can run out while images are being loaded.
	`{kind: ClusterConfiguration, controllerManager: {extraArgs: [{name: leader-elect, value: "false"}]}, scheduler: {extraArgs: [{name: leader-elect, value: "false"}]}}`,
}

// start makes a cluster with a node of each role, and loads some images into it.
func (l *lab) start(t *testing.T, name, nodeImage string, images []string, roles ...v1alpha4.NodeRole) *kind {
	t.Helper()
	k := &kind{site: site{lab: l}, cluster: l.name + "-" + name, provider: kindcluster.NewProvider(kindcluster.ProviderWithDocker())}
	k.kubeconfig = filepath.Join(l.dir, name+".kubeconfig")
	k.kubectl = l.kubectlPath()
	k.m = &management{workstation: l.workstation, host: k}
	k.remove = sync.OnceValue(func() error { return errors.Join(k.keepLogs(), k.provider.Delete(k.cluster, k.kubeconfig)) })
	t.Cleanup(func() { l.Expect(k.remove()).To(Succeed()) })

	config := &v1alpha4.Cluster{
		Networking:           v1alpha4.Networking{DisableDefaultCNI: true, KubeProxyMode: v1alpha4.NFTablesProxyMode},
		KubeadmConfigPatches: kubeadmPatches,
	}
	for _, role := range roles {
		config.Nodes = append(config.Nodes, v1alpha4.Node{Role: role, Image: nodeImage})
	}
	err := k.provider.Create(k.cluster, kindcluster.CreateWithV1Alpha4Config(config), kindcluster.CreateWithKubeconfigPath(k.kubeconfig), kindcluster.CreateWithRetain(true))
	if failed := kindexec.RunErrorForError(err); failed != nil {
		t.Fatalf("kind could not start its nodes, which need an engine that allows privileged containers. `make test-e2e-container` does not.\n%v\n%s",
			err, failed.Output[max(0, len(failed.Output)-3000):])
	}
	l.Expect(err).NotTo(HaveOccurred())

	nodes, err := k.provider.ListInternalNodes(k.cluster)
	l.Expect(err).NotTo(HaveOccurred())
	for _, node := range nodes {
		k.expectNoWayOut(node.String())
		for _, image := range images {
			archive, err := os.Open(image)
			l.Expect(err).NotTo(HaveOccurred())
			l.Expect(errors.Join(nodeutils.LoadImageArchive(node, archive), archive.Close())).To(Succeed())
		}
	}
	k.m.kubectl("", "wait", "nodes", "--all", "--for=condition=Ready", "--timeout=3m")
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
	dir := filepath.Join(k.root, "out", "kind-logs", k.cluster)
	nodes, err := k.provider.ListNodes(k.cluster)
	errs := []error{err, os.MkdirAll(dir, 0o750)}
	for _, node := range nodes {
		// A node or an API server that never came up leaves its error in the file.
		const script = `{ docker logs "$0"; docker exec "$0" journalctl --no-pager; } >"$1/$0.log" 2>&1; docker cp "$0:/var/log/pods" "$1/$0" >>"$1/$0.log" 2>&1; true`
		errs = append(errs, whileEnding("sh", "-c", script, node.String(), dir))
	}
	const state = `"$0" --kubeconfig "$1" --request-timeout 10s get pods,events --all-namespaces --output wide >"$2/state.txt" 2>&1; true`
	return errors.Join(append(errs, whileEnding("sh", "-c", state, k.kubectl, k.kubeconfig, dir))...)
}

func (k *kind) Kubeconfig() string { return k.kubeconfig }

func (k *kind) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, k.kubectl, append([]string{"--kubeconfig", k.kubeconfig, "--cache-dir", filepath.Join(k.dir, "kubectl")}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// run also waits until the API server gets through, which takes the CA injector and kube-proxy a moment more.
func (k *kind) run(string) {
	k.m.kubectl("", "rollout", "status", "--namespace", namespace, deployment, "--timeout=5m")
	k.awaitWebhook()
}

// halt has nothing to do: the kubelet ends the pods that clusterctl deletes.
func (*kind) halt() {}
