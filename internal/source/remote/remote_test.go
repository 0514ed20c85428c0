package remote

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestABaseIsCutWhereKustomizeCutsIt(t *testing.T) {
	for entry, want := range map[string][3]string{
		"https://example.com/org/repo//a/b?ref=v1":            {"https://example.com/org/repo", "v1", "a/b"},
		"https://example.com/org/repo/a/b?version=v1":         {"https://example.com/org/repo", "v1", "a/b"},
		"git::https://example.com/a/b/repo.git/base?ref=v1":   {"https://example.com/a/b/repo.git", "v1", "base"},
		"https://example.com/org/team/_git/repo/base?ref=v1":  {"https://example.com/org/team/_git/repo", "v1", "base"},
		"git@example.com:org/repo/base?ref=refs/tags/v1":      {"git@example.com:org/repo", "v1", "base"},
		"ssh://git@example.com:22/org/repo?ref=a/b&timeout=9": {"ssh://git@example.com:22/org/repo", "a/b", ""},
		"github.com/org/repo/base":                            {"https://github.com/org/repo", "", "base"},
		"https://example.com/releases/v1.2.3/all.yaml":        {"https://example.com/releases/v1.2.3/all.yaml", "", "all.yaml"},
	} {
		source, inside, isRemote := ParseBase(entry)
		g := NewWithT(t)
		g.Expect(isRemote).To(BeTrue(), entry)
		g.Expect([3]string{source.URL, source.Version, inside}).To(Equal(want), entry)
	}
	for _, entry := range []string{"../base", "example.com/base", "group.yaml", "a:b", ""} {
		_, _, isRemote := ParseBase(entry)
		NewWithT(t).Expect(isRemote).To(BeFalse(), entry)
	}
}

func TestOnlyExactVersionsAtPlainAddressesAreFetched(t *testing.T) {
	const place = "https://example.com/org/repo"
	file := func(url string) Source {
		source, _, _ := ParseBase(url)
		return source
	}
	for _, c := range []struct {
		source Source
		want   error
	}{
		{source: ChartIn(place, "a", "v1.2.3-rc.1+b")},
		{source: ChartIn(place, "a", "1.2"), want: ErrMoving},
		{source: ChartIn(place, "a", ">=1.2.3"), want: ErrMoving},
		{source: ChartIn(place, "a", ""), want: ErrMoving},
		{source: ChartIn("s3://bucket", "a", "1.2.3"), want: ErrTransport},
		{source: ArtifactAt("oci://example.com/a", "sha256:"+strings.Repeat("a", 64))},
		{source: ArtifactAt("oci://example.com/a", "latest"), want: ErrMoving},
		{source: RepositoryAt(place, "refs/tags/main", false)},
		{source: RepositoryAt("git@example.com:org/repo.git", "v1", false)},
		{source: RepositoryAt(place, "main", false), want: ErrMoving},
		{source: RepositoryAt(place, "refs/heads/v1", false), want: ErrMoving},
		{source: RepositoryAt(place, "1.x", false), want: ErrMoving},
		{source: RepositoryAt(place, "${TAG}", false), want: ErrMoving},
		{source: RepositoryAt(place, "--upload-pack=a", false), want: ErrMoving},
		{source: RepositoryAt("/srv/repo", "v1", false), want: ErrTransport},
		{source: RepositoryAt("../repo", "v1", false), want: ErrTransport},
		{source: RepositoryAt("ext::true", "v1", false), want: ErrTransport},
		{source: RepositoryAt("ssh://-oOption/repo", "v1", false), want: ErrAddress},
		{source: RepositoryAt("ssh://a.example.com%2f@example.com/repo", "v1", false), want: ErrAddress},
		{source: RepositoryAt(`https://example.com\@a.example.com/repo`, "v1", false), want: ErrAddress},
		{source: RepositoryAt("https://${HOST}/repo", "v1", false), want: ErrAddress},
		{source: file(place + "/v1.2.3/all.yaml")},
		{source: file(place + "/main/all.yaml"), want: ErrMoving},
		{source: file(place + "/v1.2.3/all.yaml?token=a"), want: ErrAddress},
	} {
		if got := c.source.Check(); got != c.want { //nolint:errorlint // One of them wraps another.
			t.Errorf("%+v: got %v, want %v", c.source, got, c.want)
		}
	}
}

// FuzzHost checks that the host which is admitted is the one that Go would contact, and that no key has a password.
func FuzzHost(f *testing.F) {
	f.Add("https://user:word@Example.com:8443/a@b/c")
	f.Add("http://[::1]/a")
	f.Fuzz(func(t *testing.T, address string) {
		source := Source{Kind: File, URL: address}
		host, hostErr := source.Host()
		parsed, err := url.Parse(address)
		if hostErr != nil || err != nil {
			t.Skip()
		}
		g := NewWithT(t)
		g.Expect(host).To(Equal(strings.ToLower(parsed.Host)))
		g.Expect(source.Key().URL).NotTo(MatchRegexp(`^\w+://[^/]*@`))
	})
}

func pinOf(version string) Pin {
	digest := "sha256:" + strings.Repeat("a", 64)
	return Pin{Key: ChartIn("https://example.com", "a", version).Key(), Digest: digest, Files: digest, Hosts: []string{"example.com"}}
}

func TestTheCacheGivesBackOnlyWhatThePinNames(t *testing.T) {
	g, cache, pin := NewWithT(t), Cache{Dir: t.TempDir()}, pinOf("1.0.0")
	g.Expect(cache.Open(pin)).Error().To(MatchError(ErrNotFetched))
	entries := []Entry{{Name: "b/ü \"\n\xff", Content: []byte("false 1 \"a\"\n")}, {Name: "a", IsLink: true, Content: []byte("b")}, {Name: "c"}}
	var err error
	pin.Files, err = cache.Put(pin, entries)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cache.Put(pin, []Entry{entries[2], entries[1], entries[0]})).To(Equal(pin.Files))

	pack, err := cache.Open(pin)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pack).To(HaveLen(len(entries)))
	for _, entry := range entries {
		g.Expect(io.ReadAll(pack[entry.Name])).To(BeEquivalentTo(string(entry.Content)))
		g.Expect(pack[entry.Name].IsLink).To(Equal(entry.IsLink))
	}

	other := pinOf("2.0.0")
	other.Files = pin.Files
	g.Expect(cache.Open(other)).Error().To(MatchError(ErrDamaged))
	text, err := os.ReadFile(cache.fileOf(pin.Files))
	g.Expect(err).NotTo(HaveOccurred())
	for _, altered := range []string{string(text[:len(text)-3]), strings.Replace(string(text), "\nb", "\nc", 1), strings.Replace(string(text), "true 1", "true -1", 1)} {
		g.Expect(os.WriteFile(cache.fileOf(pin.Files), []byte(altered), 0o600)).To(Succeed())
		g.Expect(cache.Open(pin)).Error().To(MatchError(ErrDamaged))
	}
}

func TestALockIsReadAsItWasWrittenAndItsMistakesAreNamed(t *testing.T) {
	g, name := NewWithT(t), filepath.Join(t.TempDir(), LockFile)
	first, second := pinOf("1.10"), pinOf("2.0.0")
	lock := Lock{second.Key: second, first.Key: first}
	g.Expect(lock.Write(name)).To(Succeed())
	written, err := os.ReadFile(name)
	g.Expect(err).NotTo(HaveOccurred())
	text := string(written)
	g.Expect(ParseLock(LockFile, []byte(strings.ReplaceAll(text, "\n", "\r\n")))).To(Equal(lock))

	for altered, message := range map[string]string{
		strings.Replace(text, "version: 1\n", "version: 2\n", 1): "armguard.lock: it has version 2, which needs a newer armguard",
		strings.Replace(text, "kind: chart", "kind: chrat", 1):   "armguard.lock:4: this entry names no source",
		strings.Replace(text, "[example.com]", `["*"]`, 1):       "armguard.lock:4: this entry has a host that is no name or address",
		strings.Replace(text, "2.0.0", `"1.10"`, 1):              "armguard.lock:10: this entry is the second for its source",
		"<<<<<<< HEAD\n" + text:                                  "armguard.lock:",
		"a: b":                                                   "armguard.lock: it is no lock file of armguard",
	} {
		g.Expect(ParseLock(LockFile, []byte(altered))).Error().To(MatchError(HavePrefix(message)))
	}

	link := filepath.Join(t.TempDir(), LockFile)
	g.Expect(os.Symlink(name, link)).To(Succeed())
	g.Expect(Lock{}.Write(link)).To(MatchError(HaveSuffix("it is no plain file")))
	g.Expect(os.ReadFile(name)).To(Equal(written))
}
