package render

import (
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// withheld knows the files at hand that are a deployer's, and that it does not get: it takes them from another revision,
// or Flux ignores them. Nothing else is likely to apply those.
type withheld struct {
	// pinned are the folders whose files some deployer reads in another revision.
	pinned sets.Set[string]
	// artifacts holds, for a folder that Flux applies, the forms in which it sees the repository.
	artifacts map[string]sets.Set[*repo.Repository]
}

func (s *survey) findWithheld() withheld {
	w := withheld{pinned: sets.New[string](), artifacts: map[string]sets.Set[*repo.Repository]{}}
	for _, t := range s.trees {
		for _, each := range t.producers {
			for wanted, l := range s.locationsOf(each.deployer) {
				switch isOwn := l.opened.Top == "" || wanted.own == known; {
				case l.footing == exact && isOwn:
					w.addPinned(s, repo.TopOf(l.top), each.roots)
				case l.artifact != nil && l.kind == repo.Folder:
					w.artifacts[l.name] = w.artifacts[l.name].Union(sets.New(l.artifact))
				}
			}
		}
	}
	return w
}

func (w withheld) addPinned(s *survey, top string, roots []*Root) {
	for _, root := range roots {
		for _, name := range root.read {
			if inside, isThere := strings.CutPrefix(name, top+"/"); isThere {
				w.pinned.Insert(rebase(path.Dir(inside), s.Copy.Of, s.Copy.Dir))
			}
		}
	}
}

func (w withheld) has(name string) bool {
	for _, dir := range foldersAbove(name) {
		for artifact := range w.artifacts[dir] {
			if artifact.Is(name, repo.Missing) {
				return true
			}
		}
	}
	return w.pinned.Has(path.Dir(name))
}
