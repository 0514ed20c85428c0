package render

import (
	"bytes"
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

// isOwn guesses whether a URL is this repository's, which files alone do not say. ownName is its name, if the deployer's
// surroundings show that. Otherwise any URL may be, for a path other than the root, which every repository has.
func (s *survey) isOwn(url, ownName, written string) bool {
	switch {
	case len(s.ownNames) > 0:
		return s.ownNames.Has(repo.Name(url))
	case ownName != "":
		return repo.Name(url) == ownName
	}
	return path.Join(".", written) != "."
}

// locate finds a path of Flux or Argo CD, which starts at the root of a source. That is the repository's root, or in a
// repository that holds several, a folder above the file that everything started from.
func (s *survey) locate(written, from string) (name string, kind repo.Kind) {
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
			return name, kind
		}
	}
	return "", repo.Missing
}

// fixedPrefix returns a path up to its first variable, template or wildcard, and whether it has one.
func fixedPrefix(written string) (prefix string, hasVariable bool) {
	end := strings.IndexAny(written, "${*")
	if end < 0 {
		return strings.TrimPrefix(path.Clean(written), "/"), false
	}
	return strings.TrimPrefix(strings.TrimPrefix(written[:end], "./"), "/"), true
}
