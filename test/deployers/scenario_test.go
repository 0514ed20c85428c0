// Package deployers holds `armguard plan` to what Flux and Argo CD really delete. With the build tag deployers it runs
// their controllers on each scenario and records the outcomes. Without, it compares plans with that record.
package deployers

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"
)

// files is one revision of a repository. Each name that must be unique in a cluster starts with "acme" or is
// "flux-system", so that scenarios can run side by side under other names.
type files map[string]string

// scenario is a history of commits. The last one is the change that is planned.
type scenario struct {
	revisions []files
	// isOpaque is set if the files do not show what is deployed, so that `unknown` is a right answer.
	isOpaque bool
	// needs is the oldest deployer that leaves the objects behind, which a `detach` must name.
	needs string
}

// scenarios returns them all, by name.
func scenarios() map[string]scenario {
	all := map[string]scenario{}
	for prefix, some := range map[string]map[string]scenario{
		"kustomization": kustomizationScenarios(), "release": releaseScenarios(), "application": applicationScenarios(),
		"set": setScenarios(), "mixed": mixedScenarios(), "random": randomScenarios(),
	} {
		for name, s := range some {
			all[prefix+"-"+name] = s
		}
	}
	return all
}

func from(base files, edits ...edit) scenario {
	return scenario{revisions: []files{base.with(edits...)}}
}

// then adds a commit.
func (s scenario) then(edits ...edit) scenario {
	s.revisions = append(slices.Clone(s.revisions), s.revisions[len(s.revisions)-1].with(edits...))
	return s
}

func (s scenario) opaque() scenario {
	s.isOpaque = true
	return s
}

func (s scenario) since(version string) scenario {
	s.needs = version
	return s
}

// String shows the first revision, and then the files that each commit changes.
func (s scenario) String() string {
	var archive txtar.Archive
	var before files
	for i, revision := range s.revisions {
		for _, name := range slices.Sorted(maps.Keys(before)) {
			if _, stays := revision[name]; !stays {
				archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf("commit %d removes %s", i+1, name)})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(revision)) {
			if text, existed := before[name]; !existed || text != revision[name] {
				archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf("commit %d writes %s", i+1, name), Data: []byte(revision[name])})
			}
		}
		before = revision
	}
	return string(txtar.Format(&archive))
}

// digest ties a recorded outcome to the files that gave it.
func (s scenario) digest() string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(s.String()))) }

// edit changes a revision. It panics if it does not fit, since the scenario would then test nothing.
type edit func(files)

func (f files) with(edits ...edit) files {
	edited := maps.Clone(f)
	for _, apply := range edits {
		apply(edited)
	}
	return edited
}

// below returns a file, or the files of a folder.
func (f files) below(path string) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool {
		return name != path && !strings.HasPrefix(name, path+"/")
	})
	if len(names) == 0 {
		panic("the scenario has no " + path)
	}
	return names
}

func put(name, text string) edit { return func(f files) { f[name] = text } }

func drop(path string) edit {
	return func(f files) {
		for _, name := range f.below(path) {
			delete(f, name)
		}
	}
}

func duplicate(path, to string) edit {
	return func(f files) {
		for _, name := range f.below(path) {
			f[to+strings.TrimPrefix(name, path)] = f[name]
		}
	}
}

func move(path, to string) edit { return together(duplicate(path, to), drop(path)) }

func together(edits ...edit) edit {
	return func(f files) {
		for _, apply := range edits {
			apply(f)
		}
	}
}

func replace(name, text, by string) edit {
	return func(f files) {
		if !strings.Contains(f[name], text) {
			panic(name + " has no " + text)
		}
		f[name] = strings.ReplaceAll(f[name], text, by)
	}
}

// patch applies merge patches, written in YAML, to a file with one object.
func patch(name string, patches ...string) edit {
	return func(f files) { f[name] = merged(f[f.below(name)[0]], patches...) }
}

func merged(text string, patches ...string) string {
	document := must(yaml.YAMLToJSONStrict([]byte(text)))
	for _, patch := range patches {
		document = must(jsonpatch.MergePatch(document, must(yaml.YAMLToJSONStrict([]byte(patch)))))
	}
	return string(must(yaml.JSONToYAML(document)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
