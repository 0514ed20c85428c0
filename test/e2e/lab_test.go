//go:build e2e && docker

package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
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

// listenFunc returns a listener that the containers of a network reach at their gateway.
type listenFunc func(gateway net.IP) (net.Listener, error)

func listenLocally(gateway net.IP) (net.Listener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: gateway})
}

func requireDocker(t *testing.T) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "docker", "version").CombinedOutput(); err != nil {
		t.Fatalf("This needs a running Docker engine. `make test-e2e` needs none.\n%v\n%s", err, out)
	}
}

// newLab takes the options of the network. It points the releases at the fake.
func newLab(t *testing.T, w *workstation, listen listenFunc, options ...string) *lab {
	t.Helper()
	l := &lab{workstation: w, name: "armguard-" + rand.String(5)}
	l.must("", "docker", slices.Concat([]string{"network", "create"}, options, []string{l.name})...)
	t.Cleanup(func() { l.Expect(whileEnding("docker", "network", "rm", l.name)).To(Succeed()) })

	gateway := l.must("", "docker", "network", "inspect", "--format", "{{(index .IPAM.Config 0).Gateway}}", l.name)
	l.gateway = net.ParseIP(strings.TrimSpace(gateway))
	var err error
	l.azure, err = fakearm.StartOn(l.dir, func() (net.Listener, error) { return listen(l.gateway) })
	l.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		l.azure.Close()
		l.Expect(l.azure.CheckOnlyRead()).To(Succeed())
	})
	addLandingZone(l.azure)

	l.editComponents(version, l.withFakeAzure)
	l.editComponents(nextVersion, l.withFakeAzure)
	return l
}

func (l *lab) editComponents(version string, edit func(fixture.Manifest) fixture.Manifest) {
	path := l.released(version, componentsFile)
	edited := edit(fixture.Manifest{}.Add(strings.TrimPrefix(l.read(path), "---\n")))
	l.Expect(os.WriteFile(path, []byte(edited.YAML()), 0o600)).To(Succeed())
}

// whileEnding runs a command although the test's context has ended.
func whileEnding(name string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTime)
	defer cancel()
	if out, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", name, args, err, out)
	}
	return nil
}

func (w *workstation) image(version string) string {
	return w.released(version, "armguard-image-"+runtime.GOARCH+".tar")
}

// withFakeAzure adds to armguard's components the address of the fake and its certificate, and has the manager soon
// see what changes there. The token stays the pod's own.
func (l *lab) withFakeAzure(components fixture.Manifest) fixture.Manifest {
	const kind, pod, last = "Deployment", "spec.template.spec.", "[99]"
	m := components.Add("{apiVersion: v1, kind: ConfigMap, metadata: {name: fake-azure, namespace: "+namespace+"}}").
		SetText("ConfigMap", "data.ca", l.read(l.azure.Options.CAFile)).
		Set(kind, pod+"volumes"+last, "{name: fake-azure, configMap: {name: fake-azure}}").
		Set(kind, pod+"containers[0].volumeMounts"+last, "{name: fake-azure, mountPath: /fake-azure}")
	for _, arg := range []string{
		"--azure-endpoint=" + l.azure.Options.Endpoint, "--azure-authority-host=" + l.azure.Options.AuthorityHost, "--azure-ca-file=/fake-azure/ca",
		"--sync-period=" + l.scaled(10*time.Second).String(),
	} {
		m = m.SetText(kind, pod+"containers[0].args"+last, arg)
	}
	return m
}

// lastVersion is what the last release is called in the local repository.
const lastVersion = version + "-" + lastrelease.Commit

// addLastRelease makes that release with its own Makefile.
func (l *lab) addLastRelease() {
	l.step("make release, at " + lastrelease.Commit)
	source, err := lastrelease.Extract(l.ctx, l.root, l.dir)
	l.Expect(err).NotTo(HaveOccurred())
	l.release(source, lastVersion)
	l.editComponents(lastVersion, l.withFakeAzure)
}
