package render

import (
	"path"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// This file says which of the input is applied. Each loose file and each file that a tree starts from is an entry, and
// all that is rendered from an entry shares its reach.

// Reach says whether something is applied to a cluster.
type Reach int

const (
	// Reached is a cluster's entry point, or what one leads to.
	Reached Reach = iota
	// Unreached is what nothing in the input applies, though something else may.
	Unreached
	// Unused is what is applied only as a part of something else, such as a base that has lost its last overlay.
	Unused
)

// Revision is the entries of one revision of the input.
type Revision struct {
	Results []Result

	surveys []*survey
	// entries and readers have the names of files as seen from the input.
	entries map[string]*entry
	readers map[string]*Root
	byPath  map[string]*entry
	roots   sets.Set[rootKey]
	// hasDeployers is set if a deployer applies a folder of the repository.
	hasDeployers bool
}

// entry is a file that no tool reads on behalf of another.
type entry struct {
	// shown is the file, or the folder of a kustomization or a chart.
	shown               string
	reach               Reach
	isNamed, isUnlisted bool
}

// rootKey is the same for a root in two revisions.
type rootKey struct{ group, deployer string }

func (r *Root) key() rootKey {
	if r.deployer == nil {
		return rootKey{group: r.Group.Key}
	}
	return rootKey{group: r.Group.Key, deployer: r.deployer.String()}
}

// NewRevision is for a revision by itself.
func NewRevision(results []Result) *Revision {
	v := &Revision{Results: results, entries: map[string]*entry{}, readers: map[string]*Root{}, byPath: map[string]*entry{}, roots: sets.New[rootKey]()}
	for _, result := range results {
		for _, s := range result.surveys {
			v.surveys = append(v.surveys, s)
			v.addEntries(s, result)
		}
	}
	return v
}

// NewRevisions is for the two sides of a change, each of which shows more about the other.
func NewRevisions(oldResults, currentResults []Result) (old, current *Revision) {
	old, current = NewRevision(oldResults), NewRevision(currentResults)
	for name, is := range current.entries {
		was, reader := old.entries[name], old.readers[name]
		switch {
		case is.isNamed && was == nil:
		case was != nil && was.reach == Reached && is.reach == Unreached && is.isUnlisted && !was.isUnlisted:
			is.reach = Unused
		case was != nil && was.reach != is.reach && min(was.reach, is.reach) == Reached:
			// Deployers that come or go elsewhere do not change what applies this.
			was.reach, is.reach = Reached, Reached
		case was == nil && reader != nil && !current.leavesToFolder(reader, name):
			is.reach = Unused
		}
	}
	for name, was := range old.entries {
		reader := current.readers[name]
		isNewlyListed := reader != nil && current.entries[name] == nil && !was.isNamed
		if isNewlyListed && (was.reach == Unreached || !old.hasDeployers && old.roots.Has(reader.key())) {
			was.reach = Unused
		}
	}
	return old, current
}

// leavesToFolder reports whether a file has only lost the kustomization of the folder that it is applied with.
func (v *Revision) leavesToFolder(reader *Root, name string) bool {
	_, isKustomization := reader.recipe.(kustomizeRecipe)
	file := reader.survey.relative(reader.entry)
	return isKustomization && reader.deployer == nil && v.entries[file] == nil && v.readers[file] == nil && isBelow(name, path.Dir(file))
}

func isBelow(name, dir string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }

// ReachOf is for the objects of a root, or without one for those of the loose file that has a Path. It also names the
// entry that they come from.
func (v *Revision) ReachOf(root *Root, filePath string) (reach Reach, entryName string) {
	found := v.byPath[filePath]
	if root != nil && root.survey != nil {
		found = v.byPath[root.survey.input[root.entry].Path]
	}
	if found == nil {
		return Reached, ""
	}
	return found.reach, found.shown
}

// Has reports whether the revision has a root of another one.
func (v *Revision) Has(root *Root) bool { return root != nil && v.roots.Has(root.key()) }

func (v *Revision) addEntries(s *survey, result Result) {
	add := func(name, shown string) {
		file := s.input[name]
		if v.byPath[file.Path] == nil {
			added := &entry{shown: s.repository.Show(shown), isNamed: file.Named, isUnlisted: result.Unlisted.Has(file.Path)}
			v.byPath[file.Path], v.entries[s.relative(name)] = added, added
		}
	}
	var names []string
	for _, t := range s.trees {
		for _, root := range t.roots {
			v.roots.Insert(root.key())
			for _, name := range root.read {
				if !root.isLoose {
					v.readers[s.relative(name)] = root
				}
			}
		}
		for _, name := range t.start.files {
			names = append(names, name)
			if t.start.recipe != nil {
				add(name, path.Dir(name))
			}
		}
	}
	for _, file := range result.Loose {
		if name, isInside := s.nameOf(file); isInside {
			names = append(names, name)
		}
	}
	points := s.entryPoints(result.Unlisted)
	v.hasDeployers = v.hasDeployers || points.hasDeployers
	for _, name := range names {
		add(name, name)
		if added := v.entries[s.relative(name)]; !added.isNamed {
			added.reach = points.reachOf(name, added.isUnlisted)
		}
	}
}

// nameOf returns the name that a file has in the repository, if it lies there.
func (s *survey) nameOf(file manifest.File) (name string, isInside bool) {
	name, err := filepath.Rel(s.repository.Root, file.Path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// IsDeployed reports whether an object of Flux or Argo CD applies the root.
func (r *Root) IsDeployed() bool { return r != nil && r.deployer != nil }

// HasOwnValues reports whether the root is a chart that nothing here installs.
func (r *Root) HasOwnValues() bool {
	if r == nil {
		return false
	}
	chart, isChart := r.recipe.(chartRecipe)
	return isChart && chart.isAlone
}
