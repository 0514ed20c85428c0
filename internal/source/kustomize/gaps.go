package kustomize

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// LacksOnlyResources reports whether all that was left out are resources, to which the others give no values.
//
//nolint:staticcheck // People still write the deprecated fields.
func (p *Plan) LacksOnlyResources() bool {
	for _, k := range p.copies {
		if len(k.Replacements)+len(k.Vars)+len(k.Transformers)+len(k.Generators) > 0 {
			return false
		}
	}
	return p.Err == nil && !slices.ContainsFunc(p.Gaps, func(gap Gap) bool { return gap.IsPlugin || gap.ChangesOthers })
}

// FilesOverGaps returns the files that may change the resources which were left out: each kustomization on the way to
// one, with its components, patches and the like.
func (p *Plan) FilesOverGaps() []string {
	above := sets.New[string]()
	for _, gap := range p.Gaps {
		above.Insert(path.Dir(gap.File))
	}
	above.Insert(p.dir)
	for known := 0; known < len(above); {
		known = len(above)
		for dir, k := range p.copies {
			//nolint:staticcheck // People still write the deprecated field.
			if above.HasAny(p.foldersOf(dir, slices.Concat(k.Resources, k.Bases, k.Components))...) {
				above.Insert(dir)
			}
		}
	}

	scratch := &Plan{view: p.view.View()}
	for waiting := sets.List(above); len(waiting) > 0; waiting = waiting[1:] {
		dir := waiting[0]
		if p.copies[dir] == nil {
			continue
		}
		for _, component := range p.foldersOf(dir, p.copies[dir].Components) {
			if !above.Has(component) {
				above.Insert(component)
				waiting = append(waiting, component)
			}
		}
		scratch.readOwnFiles(dir)
	}
	return scratch.view.Read()
}

// foldersOf resolves the entries of a kustomization that are folders.
func (p *Plan) foldersOf(dir string, entries []string) []string {
	var folders []string
	for _, entry := range entries {
		if name, kind := p.view.Resolve(path.Join(dir, entry)); kind == repo.Folder {
			folders = append(folders, name)
		}
	}
	return folders
}

// readOwnFiles reads a folder's kustomization, if it has one, and all that it names but does not include.
func (p *Plan) readOwnFiles(dir string) {
	p.copies = map[string]*types.Kustomization{}
	if file := FileIn(p.view.Repository, dir); file != "" {
		k := p.read(file)
		k.Resources, k.Bases, k.Components = nil, nil, nil //nolint:staticcheck // People still write the deprecated field.
		confiner{Plan: p, dir: dir, file: file}.confine(k)
	}
}
