//go:build e2e && docker

package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/rand"
)

// TestTheDockerfile builds on this machine's Go. The modules come from its cache, through a server on loopback.
func TestTheDockerfile(t *testing.T) {
	requireDocker(t)
	w := emptyWorkstation(t)
	root := w.root
	goEnv := func(name string) string { return strings.TrimSpace(w.must("", "go", "-C", root, "env", name)) }
	w.must("", "go", "-C", root, "mod", "download")
	modules := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(goEnv("GOMODCACHE"), "cache", "download"))))
	defer modules.Close()

	tag := rand.String(5)
	base, built := "armguard-e2e/golang:"+tag, "armguard-e2e/dockerfile:"+tag
	w.must("", "sh", "-ec", `"$0" essential bash >root.tar && tar --append --file root.tar --directory "$1" --transform 's,^\.,usr/local/go,S' .`,
		filepath.Join(root, "hack", "kind", "debian.sh"), goEnv("GOROOT"))
	w.must("", "docker", "import", "--change", "ENV PATH=/usr/local/go/bin:/usr/bin GOTOOLCHAIN=local GOPROXY="+modules.URL, "root.tar", base)
	t.Cleanup(func() { w.Expect(whileEnding("docker", "rmi", base)).To(Succeed()) })
	w.must("", "docker", "build", "--network", "host", "--force-rm", "--build-arg", "GO_IMAGE="+base, "--tag", built, root)
	t.Cleanup(func() { w.Expect(whileEnding("docker", "rmi", built)).To(Succeed()) })

	run := []string{"run", "--rm", "--interactive", "--network", "none", "--read-only", "--cap-drop", "ALL", built}
	w.Expect(w.must(w.read(filepath.Join(root, "templates", "policy-team.yaml")), "docker", append(run, "validate", "-")...)).
		To(HavePrefix("0 errors and 0 warnings in 1 object"))
	w.Expect(w.must("", "docker", append(run, "manager", "--help")...)).To(ContainSubstring("--leader-elect"))
	w.Expect(w.must("", "docker", "inspect", "--format", "{{.Config.User}}", built)).To(Equal("65532:65532\n"))
}
