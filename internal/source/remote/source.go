// Package remote names the charts, artifacts and repositories that lie elsewhere, and finds them in the lock file and the
// cache. It uses no network: package fetch fills both.
package remote

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/capz-armguard/armguard/internal/source/inputs"
)

// Kind says how a source is fetched.
type Kind string

// The URL of a Chart is that of its Helm repository, a slash, and its name. A chart in a registry is OCI.
const (
	Chart Kind = "chart"
	OCI   Kind = "oci"
	Git   Kind = "git"
	File  Kind = "file"
)

// ChartLayer is the media type of a chart in a registry.
const ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Source is one version of something that lies elsewhere.
type Source struct {
	Kind Kind
	// URL is as it is written, and may have a password in it.
	URL string
	// Version is a chart's version, a tag, a commit or a digest, or what is written in place of one.
	Version string
	// Layer is the media type to take from an artifact, in place of its chart or else its first layer.
	Layer string
	// HasSubmodules is set if those of a git repository belong to it.
	HasSubmodules bool
	// IsMoving is set if the version is a range, a branch or the like, which can change with no commit here.
	IsMoving bool
}

// ChartIn names a chart of a Helm repository, or of a registry if the URL starts with oci://.
func ChartIn(repository, name, version string) Source {
	s := Source{Kind: Chart, URL: strings.TrimRight(repository, "/") + "/" + name, Version: strings.TrimPrefix(strings.TrimSpace(version), "=")}
	if strings.HasPrefix(repository, "oci://") {
		s.Kind = OCI
	}
	s.IsMoving = !IsExactVersion(s.Version)
	return s
}

// IsExactVersion tells a semantic version from a range. To Helm, "1.2" is a range.
func IsExactVersion(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// ArtifactAt names an artifact of a registry by a tag or a digest.
func ArtifactAt(url, version string) Source {
	return Source{Kind: OCI, URL: url, Version: version, IsMoving: isUsuallyMoved(version) || !isName(version)}
}

// RepositoryAt names a git repository at a commit or a tag. Only its server can tell a tag from a branch of an unusual name.
func RepositoryAt(url, revision string, hasSubmodules bool) Source {
	tag, isTag := strings.CutPrefix(revision, "refs/tags/")
	isMoving := !isName(tag) || !isTag && (isUsuallyMoved(tag) || strings.HasPrefix(tag, "refs/"))
	return Source{Kind: Git, URL: url, Version: tag, HasSubmodules: hasSubmodules, IsMoving: isMoving}
}

func isUsuallyMoved(name string) bool {
	return slices.Contains([]string{"HEAD", "main", "master", "develop", "trunk", "latest", "stable"}, name)
}

var (
	plainName = regexp.MustCompile(`^\w[\w.+:@/-]*$`)
	wildRange = regexp.MustCompile(`^v?\d+(\.\d+)?\.[xX](\.[xX])?$`)
	commit    = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
)

func isName(version string) bool {
	return plainName.MatchString(version) && !wildRange.MatchString(version) && !strings.Contains(version, "..")
}

// IsCommit reports whether a revision is the whole hash of a commit.
func IsCommit(revision string) bool { return commit.MatchString(revision) }

// ErrMoving is for a source that is never fetched, since the files do not say which content it had and will have.
var ErrMoving = errors.New("it has no exact version, tag, commit or digest")

// Check says why a source cannot be fetched, if so.
func (s Source) Check() error {
	if s.IsMoving {
		return ErrMoving
	}
	_, err := s.Host()
	return err
}

// Key is the same for all ways to write a source. It has no password.
func (s Source) Key() Key {
	key := Key{Kind: s.Kind, URL: Canonical(s.URL), Version: s.Version, Layer: s.Layer, Submodules: s.HasSubmodules}
	if key.Layer == ChartLayer {
		key.Layer = ""
	}
	if s.Kind == OCI {
		key.Version = strings.ReplaceAll(key.Version, "+", "_") // A tag cannot have a plus.
	}
	return key
}

func (s Source) String() string { return s.Key().String() }

// Key identifies a source in the lock file.
type Key struct {
	Kind       Kind   `yaml:"kind"`
	URL        string `yaml:"url"`
	Version    string `yaml:"version,omitempty"`
	Layer      string `yaml:"layer,omitempty"`
	Submodules bool   `yaml:"submodules,omitempty"`
}

// Place is the URL as it may be shown.
func (k Key) Place() string { return inputs.WithoutCredentials(k.URL) }

func (k Key) String() string { return strings.TrimSuffix(k.Place()+"@"+k.Version, "@") }

// Compare orders keys as the lock file does.
func (k Key) Compare(other Key) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(cmp.Compare(k.URL, other.URL), cmp.Compare(k.Version, other.Version), cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Layer, other.Layer), cmp.Compare(rank[k.Submodules], rank[other.Submodules]))
}
