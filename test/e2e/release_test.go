//go:build e2e

// Package e2e takes a release through its life with the real clusterctl.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

const (
	version, nextVersion = "v0.1.0", "v0.1.1"
	namespace            = "armguard-system"
	deployment           = "deployment/armguard-controller-manager"
	// repository has a host, which no runtime then adds by itself.
	repository = "example.com/armguard:"
)

var nodeIdentity = fixture.ID(fixture.Home, armid.UserAssignedIdentity)

// workstation is a folder outside the checkout, with local repositories and a clusterctl that knows only those.
type workstation struct {
	*WithT
	*pace
	ctx                  context.Context
	root, dir            string
	core, infrastructure provider
}

// emptyWorkstation has no release yet.
func emptyWorkstation(t *testing.T) *workstation {
	t.Helper()
	root, err := filepath.Abs("../..")
	w := &workstation{WithT: NewWithT(t), pace: newPace(t), ctx: stopInTime(t), root: root, dir: t.TempDir()}
	w.Expect(err).NotTo(HaveOccurred())
	return w
}

func newWorkstation(t *testing.T) *workstation {
	t.Helper()
	w := emptyWorkstation(t)
	w.step("make release")
	w.release(w.root, version)
	w.release(w.root, nextVersion)
	w.core = w.addProvider("cluster-api", moddir.CAPI, "default", "core-components.yaml")
	w.infrastructure = w.addProvider("infrastructure-azure", moddir.CAPZ, "capz", "infrastructure-components.yaml")
	w.configure("")
	return w
}

// release adds a version to the local repository, from the source in a folder.
func (w *workstation) release(source, version string) {
	w.must("", "make", "-C", source, "release", "OUT="+w.dir, "VERSION="+version, "IMAGE="+repository+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
}

// provider is a release in a local repository.
type provider struct {
	version, components string
}

// addProvider makes a release from a module's own configuration.
func (w *workstation) addProvider(folder, modulePath, configuration, file string) provider {
	module, err := moddir.Find(w.ctx, modulePath)
	w.Expect(err).NotTo(HaveOccurred())
	w.write(filepath.Join(folder, module.Version, "metadata.yaml"), w.read(filepath.Join(module.Dir, "metadata.yaml")))
	components := w.must("", w.tool("kustomize"), "build", filepath.Join(module.Dir, "config", configuration))
	return provider{version: module.Version, components: w.write(filepath.Join(folder, module.Version, file), components)}
}

// configure writes clusterctl's configuration, with some more lines.
func (w *workstation) configure(more string) {
	w.write("cluster-api/clusterctl.yaml", fmt.Sprintf(`
providers:
- {name: cluster-api, type: CoreProvider, url: %q}
- {name: azure, type: InfrastructureProvider, url: %q}
- {name: armguard, type: RuntimeExtensionProvider, url: %q}
AZURE_LOCATION: northeurope
AZURE_SUBSCRIPTION_ID: %s
AZURE_TENANT_ID: 7e7e7e7e-0000-4000-8000-000000000001
AZURE_CLIENT_ID: c1c1c1c1-0000-4000-8000-000000000002
AZURE_RESOURCE_GROUP_ID: %s
AZURE_NODE_IDENTITY_ID: %s
%s
`, w.core.components, w.infrastructure.components, w.released(version, componentsFile), fixture.Home, fixture.GroupID(fixture.Home, "landing"), nodeIdentity, more))
}

const componentsFile = "runtime-extension-components.yaml"

func (w *workstation) read(path string) string {
	text, err := os.ReadFile(path)
	w.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return string(text)
}

func (w *workstation) tool(name string) string { return filepath.Join(w.root, "bin", "tools", name) }

func (w *workstation) kubectlPath() string {
	return filepath.Join(strings.TrimSpace(w.must("", filepath.Join(w.root, "hack", "kubernetes-assets.sh"))), "kubectl")
}

func (w *workstation) released(version, name string) string {
	return filepath.Join(w.dir, "runtime-extension-armguard", version, name)
}

func (w *workstation) binary(version string) string {
	return w.released(version, "armguard-"+runtime.GOOS+"-"+runtime.GOARCH)
}

func (w *workstation) write(name, text string) string {
	path := filepath.Join(w.dir, name)
	w.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	w.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

// must returns the standard output of a command that has to succeed.
func (w *workstation) must(stdin, name string, args ...string) string {
	var stderr strings.Builder
	cmd := exec.CommandContext(w.ctx, name, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = w.dir, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	w.ExpectWithOffset(1, err).NotTo(HaveOccurred(), "%s\n%s%s", cmd, out, stderr.String())
	return string(out)
}

// clusterctl sees nothing of the user's environment, and so none of their clusters.
func (w *workstation) clusterctl(args ...string) string {
	return w.must("", "env", append([]string{
		"-i", "HOME=" + w.dir, "XDG_CONFIG_HOME=" + w.dir, "PATH=" + w.dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true", "GOPROXY=off", w.tool("clusterctl"),
	}, args...)...)
}

func (w *workstation) initialize(kubeconfig, version string, more ...string) {
	w.clusterctl(append([]string{
		"init", "--kubeconfig", kubeconfig, "--core", "cluster-api:" + w.core.version, "--bootstrap", "-", "--control-plane", "-", "--runtime-extension", "armguard:" + version,
	}, more...)...)
}

func (w *workstation) generate(kubeconfig, name, flavor string) string {
	return w.clusterctl("generate", "cluster", name, "--kubeconfig", kubeconfig, "--from", w.released(version, flavor),
		"--target-namespace", "default", "--kubernetes-version", "v1.32.4", "--worker-machine-count", "2")
}

func (w *workstation) expectWorkingBinary(binary string) {
	w.Expect(w.must("", binary, "validate", filepath.Join(w.root, "templates", "policy-team.yaml"))).To(HavePrefix("0 errors and 0 warnings in 1 object"))
	w.Expect(w.must("", binary, "export", "template")).To(ContainSubstring("kind: ValidatingWebhookConfiguration"))
}

func TestTheReleaseWorksOutsideTheCheckout(t *testing.T) {
	w := newWorkstation(t)
	w.expectWorkingBinary(w.binary(version))
	w.Expect(w.must("", w.binary(version), "version")).To(Equal("armguard " + version + "\n"))
	w.Expect(w.must("", "sh", "-c", `cd "$0" && { sha256sum -c checksums.txt || shasum -a 256 -c checksums.txt; }`, w.released(version, ""))).To(ContainSubstring("metadata.yaml: OK"))
	if runtime.GOOS == "linux" {
		w.Expect(w.must("", "tar", "-xOf", w.released(version, "armguard-image-"+runtime.GOARCH+".tar"), "index.json")).To(ContainSubstring(repository + version))
	}

	w.Expect(os.Symlink(w.binary(version), filepath.Join(w.dir, "clusterctl-armguard"))).To(Succeed())
	w.Expect(w.clusterctl("armguard", "--help")).To(ContainSubstring("clusterctl armguard [command]"))
	w.Expect(os.Symlink(w.binary(version), filepath.Join(w.dir, "kubectl-armguard"))).To(Succeed())
	w.Expect(w.must("", "env", "-i", "PATH="+w.dir, w.kubectlPath(), "armguard", "--help")).To(ContainSubstring("kubectl armguard [command]"))
}

func TestGoInstallFromGit(t *testing.T) {
	w := emptyWorkstation(t)
	const module = "github.com/capz-armguard/armguard"
	commit := strings.TrimSpace(w.must("", "git", "-C", w.root, "rev-parse", "HEAD"))
	w.must("", "git", "clone", "--quiet", "--bare", w.root, "armguard.git")
	w.must("", "git", "-C", "armguard.git", "branch", "--force", "under-test", commit)
	w.must("", "env", "GOBIN="+w.dir, "GOPRIVATE="+module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+filepath.Join(w.dir, "armguard.git")+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"go", "install", module+"@"+commit)
	w.expectWorkingBinary(filepath.Join(w.dir, "armguard"))
}
