package render

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/files/repo"
)

// This file finds what the sources and paths of Flux and Argo CD stand for in the repository.

var sourceURL = regexp.MustCompile(`\b(?:url|repoURL)"?: *["']?([^\s"',}]+)`)

// findOwnNames returns the names of git's remotes that a source in the input has too.
func (s *survey) findOwnNames() sets.Set[string] {
	named := sets.New[string]()
	for _, file := range s.input {
		if bytes.Contains(file.Text, []byte("GitRepository")) || bytes.Contains(file.Text, []byte("repoURL")) {
			for _, match := range sourceURL.FindAllSubmatch(file.Text, -1) {
				named.Insert(repo.Name(string(match[1])))
			}
		}
	}
	return named.Intersection(sets.New(s.repository.RemoteNames()...))
}

// ownership says whether a source is this repository.
type ownership int

const (
	foreign ownership = iota
	guessed
	known
)

// ownershipOf goes by a URL. ownName is this repository's name, if the deployer's surroundings show that.
func (s *survey) ownershipOf(url, ownName, written string) ownership {
	switch name := repo.Name(url); {
	case s.ownNames.Has(name), len(s.ownNames) == 0 && ownName != "" && name == ownName:
		return known
	case len(s.ownNames) > 0, ownName != "":
		return foreign
	}
	return guessFrom(written)
}

// guessFrom takes any source for this one, for a path other than the root, which every repository has.
func guessFrom(written string) ownership {
	if path.Join(".", written) == "." {
		return foreign
	}
	return guessed
}

// isOwn reports whether a URL may be this repository's, which files alone do not say.
func (s *survey) isOwn(url, ownName, written string) bool {
	return s.ownershipOf(url, ownName, written) != foreign
}

// hasOtherPaths reports whether another deployer in the input takes a path that exists here from a source, which shows
// that the source is this repository. source is a fluxSourceKey, or a URL of Argo CD.
func (s *survey) hasOtherPaths(deployer *Object, source string) bool {
	users, _ := s.sourceUsers.Get("", func() (map[string]sets.Set[string], error) { return s.findSourceUsers(), nil }) // It has no error.
	return len(users[source]) > 1 || len(users[source]) == 1 && !users[source].Has(deployer.name())
}

// findSourceUsers returns, for each source, the names of the deployers whose path exists here.
func (s *survey) findSourceUsers() map[string]sets.Set[string] {
	users := map[string]sets.Set[string]{}
	for name, file := range s.input {
		if !mayHaveDeployers(file.Text) {
			continue
		}
		for _, obj := range objectsIn(file) {
			add := func(source, written string) {
				if _, kind := s.locate(written, name); kind == repo.Folder && guessFrom(written) == guessed {
					if users[source] == nil {
						users[source] = sets.New[string]()
					}
					users[source].Insert(obj.name())
				}
			}
			var decoded struct {
				Spec struct {
					fluxReferences
					Source  argoSource
					Sources []argoSource
				}
			}
			obj.decode(&decoded)
			spec := &decoded.Spec
			add(fluxSourceKey(spec.source()), cmp.Or(spec.Path, spec.Chart.Spec.Chart))
			for _, source := range append(spec.Sources, spec.Source) {
				add(source.RepoURL, source.Path)
			}
		}
	}
	return users
}

// locate finds a path of Flux or Argo CD, which starts at the root of a source. That is the repository's root, or in a
// repository that holds several, a folder above the file that everything started from.
func (s *survey) locate(written, from string) (name string, kind repo.Kind) {
	_, name, kind = s.locateWithTop(written, from)
	return name, kind
}

// locateWithTop also returns the folder that the path starts at, or would.
func (s *survey) locateWithTop(written, from string) (top, name string, kind repo.Kind) {
	var bases []string
	for dir := from; dir != "."; {
		dir = path.Dir(dir)
		bases = append(bases, dir)
	}
	if !s.IsCopy || s.Input == "." {
		slices.Reverse(bases)
	}
	for _, base := range bases {
		if s.IsCopy && strings.HasPrefix(base, s.Input+"/") {
			continue
		}
		if name, kind := s.repository.Resolve(path.Join(base, written)); kind != repo.Missing {
			return base, name, kind
		}
	}
	return ".", "", repo.Missing
}

// fixedPrefix returns a path up to its first variable, template or wildcard, and whether it has one.
func fixedPrefix(written string) (prefix string, hasVariable bool) {
	end := strings.IndexAny(written, "${*")
	if end < 0 {
		return strings.TrimPrefix(path.Clean(written), "/"), false
	}
	return strings.TrimPrefix(strings.TrimPrefix(written[:end], "./"), "/"), true
}
