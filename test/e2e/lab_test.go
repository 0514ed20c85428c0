//go:build e2e && docker

package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/lastrelease"
)

// lab is a Docker network of the test's own, with the fake Azure at this machine's address in it.
type lab struct {
	*workstation
	name    string
	gateway net.IP
	azure   *fakearm.Server
}

// cleanupTime is kept back from the test's time limit, since Go runs no cleanup once that has passed.
const cleanupTime = 3 * time.Minute

func requireDocker(t *testing.T) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "docker", "version").CombinedOutput(); err != nil {
		t.Fatalf("This needs a running Docker engine. `make test-e2e` needs none.\n%v\n%s", err, out)
	}
}

// newLab takes the options of the network. It points both releases at the fake.
func newLab(t *testing.T, options ...string) *lab {
	t.Helper()
	requireDocker(t)
	l := &lab{workstation: newWorkstation(t), name: "armguard-" + rand.String(5)}
	ctx, stop := signal.NotifyContext(l.ctx, os.Interrupt, syscall.SIGTERM)
	t.Cleanup(stop)
	l.ctx = ctx
	if deadline, hasOne := t.Deadline(); hasOne {
		l.ctx, stop = context.WithDeadline(ctx, deadline.Add(-cleanupTime))
		t.Cleanup(stop)
	}
	l.must("", "docker", slices.Concat([]string{"network", "create"}, options, []string{l.name})...)
	t.Cleanup(func() { l.Expect(whileEnding("docker", "network", "rm", l.name)).To(Succeed()) })

	gateway := l.must("", "docker", "network", "inspect", "--format", "{{(index .IPAM.Config 0).Gateway}}", l.name)
	l.gateway = net.ParseIP(strings.TrimSpace(gateway))
	var err error
	l.azure, err = fakearm.StartAt(l.gateway, l.dir)
	l.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		l.azure.Close()
		l.Expect(l.azure.CheckOnlyRead()).To(Succeed())
	})
	addLandingZone(l.azure)

	for _, v := range []string{version, nextVersion} {
		path := l.released(v, componentsFile)
		l.Expect(os.WriteFile(path, []byte(l.withFakeAzure(l.read(path))), 0o600)).To(Succeed())
	}
	return l
}

// whileEnding runs a command although the test's context has ended.
func whileEnding(name string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if out, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", name, args, err, out)
	}
	return nil
}

func imageOf(w *workstation, version string) string {
	return w.released(version, "armguard-image-"+runtime.GOARCH+".tar")
}

// withFakeAzure adds to armguard's components the address of the fake, and its certificate. The token stays the pod's own.
func (l *lab) withFakeAzure(components string) string {
	const kind, pod, last = "Deployment", "spec.template.spec.", "[99]"
	m := fixture.Manifest{}.Add(strings.TrimPrefix(components, "---\n")).
		Add("{apiVersion: v1, kind: ConfigMap, metadata: {name: fake-azure, namespace: "+namespace+"}}").
		SetText("ConfigMap", "data.ca", l.read(l.azure.Options.CAFile)).
		Set(kind, pod+"volumes"+last, "{name: fake-azure, configMap: {name: fake-azure}}").
		Set(kind, pod+"containers[0].volumeMounts"+last, "{name: fake-azure, mountPath: /fake-azure}")
	for _, arg := range []string{"--azure-endpoint=" + l.azure.Options.Endpoint, "--azure-authority-host=" + l.azure.Options.AuthorityHost, "--azure-ca-file=/fake-azure/ca"} {
		m = m.SetText(kind, pod+"containers[0].args"+last, arg)
	}
	return m.YAML()
}

// buildLastRelease returns its binary, and an archive of its image.
func (l *lab) buildLastRelease() (binary, image string) {
	binary, err := lastrelease.Build(l.ctx, l.root, l.dir)
	l.Expect(err).NotTo(HaveOccurred())
	image = binary + ".tar"
	l.must("", l.tool("image"), binary, runtime.GOARCH, repository+lastrelease.Commit, image)
	return binary, image
}
