package fetch

import (
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/testkit/fakehost"
)

const limit = 1 << 20

func newFetcher(t *testing.T) *Fetcher {
	t.Helper()
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(t.TempDir(), "none"))
	return &Fetcher{Cache: remote.Cache{Dir: t.TempDir()}, MaxSize: limit}
}

func expectNothingStored(g *WithT, f *Fetcher) {
	g.Expect(filepath.Glob(filepath.Join(f.Cache.Dir, "*", "*"))).To(BeEmpty())
}

func TestAnArchiveThatLeavesItsFolderOrIsTooLargeIsRefused(t *testing.T) {
	type entry = fakehost.Entry
	chart := func(entries ...entry) []byte {
		return fakehost.Archive(append(entries, entry{Name: "a/Chart.yaml"})...)
	}
	for name, c := range map[string]struct {
		archive         []byte
		digest, message string
	}{
		"a link inside":   {archive: chart(entry{Name: "./a/b/c", Target: "../Chart.yaml"})},
		"a path upwards":  {archive: chart(entry{Name: "a/../../b"}), message: `its entry "a/../../b" leads out of it`},
		"backslashes":     {archive: chart(entry{Name: `a\..\..\b`}), message: `its entry "a/../../b" leads out of it`},
		"a rooted path":   {archive: chart(entry{Name: "/b"}), message: `its entry "/b" leads out of it`},
		"a link upwards":  {archive: chart(entry{Name: "a/b", Target: "../../c"}), message: `its entry "a/b" leads out of it`},
		"a rooted link":   {archive: chart(entry{Name: "a/b", Target: "/c"}), message: `its entry "a/b" leads out of it`},
		"through a link":  {archive: chart(entry{Name: "a/b", Target: "."}, entry{Name: "a/b/c"}), message: `its entry "a/b/c" lies below a file or a link`},
		"one name twice":  {archive: chart(entry{Name: "a/Chart.yaml"}), message: `it has "a/Chart.yaml" twice`},
		"large, unpacked": {archive: chart(entry{Name: "a/b", Content: strings.Repeat("a", limit+1)}), message: "it is larger than 1 MiB"},
		"cut short":       {archive: chart()[:20], message: "it is no tar archive packed with gzip, or is damaged"},
		"large, packed":   {archive: make([]byte, limit+1), message: "it is larger than 1 MiB"},
		"no chart":        {archive: fakehost.Archive(entry{Name: "a/b"}), message: "its archive has no Chart.yaml"},
		"another digest":  {archive: chart(), digest: strings.Repeat("a", 64), message: "its archive does not have the digest that the index of its repository gives"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/index.yaml" {
					fmt.Fprintf(w, "entries: {odd: 1, a: [{version: v1.0.0, digest: %q, urls: [a.tgz]}]}", c.digest)
				} else {
					_, _ = w.Write(c.archive)
				}
			}))
			defer server.Close()
			g, f := NewWithT(t), newFetcher(t)
			pin, err := f.Fetch(t.Context(), remote.ChartIn(server.URL, "a", "1.0.0"), remote.Pin{})
			if c.message == "" {
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(pin.Digest).To(Equal(digestOf(c.archive)))
				return
			}
			g.Expect(err).To(MatchError(c.message))
			expectNothingStored(g, f)
		})
	}
}

func TestAChartsPartOfAnIndexReadsAsInTheWhole(t *testing.T) {
	g, listed := NewWithT(t), &index{text: []byte(`apiVersion: v1
entries:
  a:
  - description: |
      b:

      text
    urls: &shared [a.tgz]
    version: 1.0.0
  # A comment.
  - version: 1.1.0
  b:
    - {version: 2.0.0, urls: *shared}
  c:
  - version: 3.0.0
generated: today
`)}
	g.Expect(listed.versionsOf("a")).To(Equal([]chartVersion{{Version: "1.0.0", URLs: []string{"a.tgz"}}, {Version: "1.1.0"}}))
	g.Expect(listed.versionsOf("b")).To(Equal([]chartVersion{{Version: "2.0.0", URLs: []string{"a.tgz"}}}))
	g.Expect(listed.versionsOf("c")).To(Equal([]chartVersion{{Version: "3.0.0"}}))
	g.Expect(listed.versionsOf("d")).To(BeEmpty())
	g.Expect((&index{text: []byte("<html>")}).versionsOf("a")).Error().To(MatchError("its index.yaml is no index of a Helm repository"))
}

func TestAPrivateAuthorityIsHelmsAndARedirectStaysEncrypted(t *testing.T) {
	plain := fakehost.Start(t.TempDir())
	defer plain.Close()
	server := httptest.NewTLSServer(http.RedirectHandler(plain.URL+"/charts/index.yaml", http.StatusFound))
	defer server.Close()
	g, source := NewWithT(t), remote.ChartIn(server.URL, "a", "1.0.0")
	g.Expect(newFetcher(t).Fetch(t.Context(), source, remote.Pin{})).Error().To(MatchError(ContainSubstring("certificate")))

	f, authority := newFetcher(t), filepath.Join(t.TempDir(), "authority.pem")
	g.Expect(os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(os.Getenv("HELM_REPOSITORY_CONFIG"), fmt.Appendf(nil, "repositories: [{url: %q, caFile: %q}]", server.URL, authority), 0o600)).To(Succeed())
	g.Expect(f.Fetch(t.Context(), source, remote.Pin{})).Error().To(MatchError("index.yaml: its server redirects from HTTPS to plain HTTP"))
	g.Expect(plain.TakeRequests()).To(BeEmpty())
}

func TestARegistryCannotSendForATokenToAHostThatIsNotAllowed(t *testing.T) {
	other := fakehost.Start(t.TempDir())
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer realm=%q", other.URL+"/token"))
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(t.TempDir(), "none"))
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	g, f, host := NewWithT(t), newFetcher(t), server.Listener.Addr().String()
	f.Hosts = Hosts{IsLimited: true, Patterns: []string{host}}
	_, err := f.Fetch(t.Context(), remote.ArtifactAt("oci://"+host+"/a", "v1"), remote.Pin{})
	g.Expect(err).To(MatchError(HavePrefix("the host " + other.Address() + " is not allowed")))
	g.Expect(other.TakeRequests()).To(BeEmpty())
}

func TestAPatternOfHostsHoldsForEveryPortUnlessItHasOne(t *testing.T) {
	hosts := Hosts{IsLimited: true, Patterns: []string{"example.com", "*.example.org:8443", "[::1]"}}
	for host, want := range map[string]bool{
		"Example.com": true, "example.com:22": true, "a.example.org:8443": true, "[::1]:80": true,
		"a.example.com": false, "example.com.example.net": false, "a.example.org": false, "example.org:8443": false,
	} {
		NewWithT(t).Expect(hosts.Allows(host)).To(Equal(want), host)
	}
}

// This only classifies texts, and contacts nothing.
func TestLinkLocalAddressesAreKnown(t *testing.T) {
	for host, want := range map[string]bool{"169.254.0.1:80": true, "[fe80::1]": true, "[::ffff:169.254.0.1]": true, "127.0.0.1": false, "example.com": false} {
		NewWithT(t).Expect(isLinkLocal(host)).To(Equal(want), host)
	}
}

func TestASubmodulesURLMayStartAtItsParents(t *testing.T) {
	for _, c := range [][3]string{
		{"https://example.com/org/a.git", "../b.git", "https://example.com/org/b.git"},
		{"https://example.com/org/a/", "./b", "https://example.com/org/a/b"},
		{"git@example.com:org/a", "../../team/b", "git@example.com:team/b"},
		{"https://example.com/a", "ssh://example.org/b", "ssh://example.org/b"},
	} {
		NewWithT(t).Expect(relativeTo(c[0], c[1])).To(Equal(c[2]))
	}
}

// serveCommit serves a repository with the tag v1, whose files a script makes.
func serveCommit(t *testing.T, script string, stdin io.Reader) (url string) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init --quiet git/a; cd git/a; `+script+`
git -c user.name=test -c user.email=test@example.com commit --quiet --message first; git tag v1; git update-server-info; cp -R .git ../../files`)
	cmd.Dir, cmd.Stdin = dir, stdin
	out, err := cmd.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", out)
	host := fakehost.Start(dir)
	t.Cleanup(host.Close)
	return host.URL
}

func TestARepositoryPastTheLimitIsRefused(t *testing.T) {
	for name, content := range map[string]io.Reader{"packed": rand.Reader, "unpacked": strings.NewReader(strings.Repeat("a", 2*limit))} {
		url := serveCommit(t, "cat >large; git add large", io.LimitReader(content, 2*limit))
		g, f := NewWithT(t), newFetcher(t)
		g.Expect(f.Fetch(t.Context(), remote.RepositoryAt(url+"/git/a", "v1", false), remote.Pin{})).Error().To(MatchError("it is larger than 1 MiB"), name)
		expectNothingStored(g, f)
	}
}

func TestASubmoduleIsHeldToTheRulesOnAddresses(t *testing.T) {
	url := serveCommit(t, `git config --file .gitmodules submodule.b.path b; git config --file .gitmodules submodule.b.url "file://$PWD"
git add .gitmodules; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,b`, nil)
	g, f := NewWithT(t), newFetcher(t)
	g.Expect(f.Fetch(t.Context(), remote.RepositoryAt(url+"/git/a", "v1", true), remote.Pin{})).Error().
		To(MatchError(`its submodule "b": its address is no plain URL of HTTP, SSH, git or a registry`))
	g.Expect(f.Fetch(t.Context(), remote.RepositoryAt(url+"/git/a", "v1", false), remote.Pin{})).To(HaveField("Digest", HaveLen(40)))
}

func TestAServerOfPlainFilesServesGitToo(t *testing.T) {
	url := serveCommit(t, "echo a >a; git add a", nil)
	g, f := NewWithT(t), newFetcher(t)
	pin, err := f.Fetch(t.Context(), remote.RepositoryAt(url+"/files", "v1", false), remote.Pin{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(f.Cache.Open(pin)).To(HaveKey("a"))
}
