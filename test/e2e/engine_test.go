//go:build e2e && docker && linux

package e2e

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/capz-armguard/armguard/test/internal/guest"
)

// This file finds a Docker engine that can run kind's nodes.

// dockerEngine is this machine's, or else that of a guest.
type dockerEngine struct {
	listen    listenFunc
	nodeImage string
	// programs is where the engine finds Kubernetes and the pods' programs.
	programs string
	// ports are for the API servers, one for each cluster. kind picks a free one in place of 0.
	ports []int
}

// mostClusters is how many one test may start, and guestSlowness the default of E2E_SLOWNESS in a guest.
const mostClusters, guestSlowness = 2, 3

func (w *workstation) findEngine(t *testing.T) *dockerEngine {
	t.Helper()
	programs := filepath.Join(w.root, "bin", "kind", "programs")
	w.must("", "make", "-C", w.root, "kind-programs")
	if refusal := w.tryPrivileged(programs); refusal != "" {
		w.step("the local Docker engine cannot run kind, so a guest under QEMU will: " + refusal)
		return w.bootGuest(t, programs)
	}
	w.step("using the local Docker engine")
	return &dockerEngine{listen: listenLocally, nodeImage: w.nodeImage(), programs: programs, ports: make([]int, mostClusters)}
}

// tryPrivileged returns why the local engine cannot run a privileged container with this machine's files, if it cannot.
func (w *workstation) tryPrivileged(programs string) (refusal string) {
	const script = `tar --create --files-from /dev/null | docker import - "$0" >/dev/null || exit
		trap 'docker rmi "$0" >/dev/null' EXIT
		docker run --rm --privileged --network none --volume "$1:/programs:ro" "$0" /programs/kubectl version --client`
	out, err := exec.CommandContext(w.ctx, "sh", "-c", script, "armguard-e2e/probe:"+rand.String(5), programs).CombinedOutput()
	if err == nil {
		return ""
	}
	firstLine, _, _ := strings.Cut(string(out), "\n")
	return cmp.Or(firstLine, err.Error())
}

func (w *workstation) nodeImage() string { return w.script("node-image.sh") }

// script runs one of hack/kind, which say what they are doing as they go, and returns its output.
func (w *workstation) script(name string, args ...string) string {
	cmd := exec.CommandContext(w.ctx, filepath.Join(w.root, "hack", "kind", name), args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	w.ExpectWithOffset(1, err).NotTo(HaveOccurred(), name)
	return strings.TrimSpace(string(out))
}

var prepareGuest sync.Once

// bootGuest gives the test a machine of its own, whose disk is as the last test found it.
func (w *workstation) bootGuest(t *testing.T, programs string) *dockerEngine {
	t.Helper()
	w.setSlowness(guestSlowness)
	logs := w.kindLogs()
	w.Expect(os.MkdirAll(logs, 0o750)).To(Succeed())
	disks := filepath.Join(w.root, "bin", "kind", "guest")
	boot := func(o guest.Options) *guest.Guest {
		o.Disks, o.Console = disks, filepath.Join(logs, "guest-console.log")
		g, err := guest.Boot(w.ctx, o)
		w.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { w.Expect(g.Stop()).To(Succeed()) })
		t.Setenv("DOCKER_HOST", g.DockerHost)
		for _, name := range []string{"DOCKER_CONTEXT", "DOCKER_TLS_VERIFY"} {
			t.Setenv(name, "")
		}
		return g
	}

	prepareGuest.Do(func() {
		w.script("guest-disks.sh", disks, programs)
		w.step("seeing that the guest's disk has the node's image")
		g := boot(guest.Options{KeepsChanges: true})
		w.must("", "docker", "run", "--rm", "--network", "none", "--entrypoint", "sync", w.nodeImage())
		w.Expect(g.Stop()).To(Succeed())
	})
	w.step("booting the guest")
	g := boot(guest.Options{Ports: mostClusters})
	listen := func(gateway net.IP) (net.Listener, error) { return g.Listen(w.ctx, gateway) }
	return &dockerEngine{listen: listen, nodeImage: w.nodeImage(), programs: guest.Programs, ports: g.Ports}
}
