//go:build e2e && docker

package e2e

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// TestOnKind is one story, since a cluster takes minutes to set up.
func TestOnKind(t *testing.T) {
	started := time.Now()
	step := func(name string) { t.Logf("%4.0f s: %s", time.Since(started).Seconds(), name) }
	// The nodes have no route out of the network. Without masquerading, no answer could come back either.
	l := newLab(t, "--opt", "com.docker.network.bridge.enable_ip_masquerade=false")
	nodeImage := l.prepareForKind(t)
	oldBinary, oldImage := l.buildLastRelease()

	step("clusterctl init")
	source := l.start(t, "source", nodeImage, []string{imageOf(l.workstation, version)}, v1alpha4.ControlPlaneRole, v1alpha4.WorkerRole)
	source.install()
	source.expectReplicasOnBothNodes()
	source.expectConfinement()
	source.await(ContainSubstring("armreports"), "get", "clusterrole/view", "--output", "yaml")
	step("a second cluster")
	target := l.start(t, "target", nodeImage, []string{imageOf(l.workstation, version), imageOf(l.workstation, nextVersion), oldImage}, v1alpha4.ControlPlaneRole)
	target.install()

	step("generate, apply, deny, report, move, upgrade, delete")
	l.lifecycle(source.m, target.m)
	source.expectSignInWithThePodsToken()
	step("GitOps, and an upgrade from the last release")
	target.upgradeFromTheLastRelease(oldBinary)
	step("the walk-through")
	target.walkThrough(t)
	l.Expect(target.remove()).To(Succeed())

	step("runtime hooks")
	source.expectHooksToBeDiscovered()
	step("a new certificate, a restart and a drain, under load")
	source.underLoad(t, source.renewCertificate, source.restart, source.drainWorker)
	step("without any replica")
	source.expectAWayOut(func() {
		source.m.kubectl("", "scale", "--namespace", namespace, deployment, "--replicas=0")
		source.await(BeEmpty(), "get", "pods", "--namespace", namespace, "--output", "name")
	})
	step("done")
}

// replicas returns armguard's pods that are ready, and not on their way out.
func (k *kind) replicas() []corev1.Pod {
	var pods corev1.PodList
	k.Expect(json.Unmarshal([]byte(k.m.kubectl("", "get", "pods", "--namespace", namespace, "--output", "json")), &pods)).To(Succeed())
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || len(pod.Status.ContainerStatuses) == 0 || !pod.Status.ContainerStatuses[0].Ready
	})
}

func (k *kind) expectReplicasOnBothNodes() {
	nodes := sets.New[string]()
	for _, pod := range k.replicas() {
		nodes.Insert(pod.Spec.NodeName)
		k.Expect(pod.Status.ContainerStatuses[0].RestartCount).To(BeZero())
	}
	k.ExpectWithOffset(1, sets.List(nodes)).To(ConsistOf(k.cluster+"-control-plane", k.cluster+"-worker"))
}

func (k *kind) expectHooksToBeDiscovered() {
	const kind = "ExtensionConfig"
	shipped := fixture.Manifest{}.Add(k.read(k.released(version, "extensionconfig.yaml"))).SetText(kind, fixture.WatchLabel, watchFilter)
	k.m.kubectl(shipped.YAML(), "apply", "--filename", "-")
	k.await(ContainSubstring("BeforeClusterCreate"), "get", "extensionconfig/armguard", "--output", "jsonpath={.status.handlers[*].requestHook.hook}")
	k.m.kubectl("", "delete", "extensionconfig/armguard")
}
