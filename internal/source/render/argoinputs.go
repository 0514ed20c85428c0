package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/nested"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file gathers the inputs of Argo CD's deployers, for those that were not wholly rendered.

func (r *reader) addArgoFiles() {
	if r.deployer.is(argoApplication) {
		r.addSources(specOf[argoSpec](r.deployer), nil)
		return
	}
	set := specOf[applicationSet](r.deployer)
	for _, top := range set.Generators {
		known := top.parameters()
		r.addSources(set.Template.Spec, known)
		for _, each := range top.all() {
			r.addSources(each.Template.Spec, known)
			r.addGitGenerator(each)
		}
	}
	if strings.Contains(set.TemplatePatch, "path") || strings.Contains(set.TemplatePatch, "valueFiles") {
		for _, dir := range r.match("*", nil, repo.Folder) {
			r.addDeployedFolder(dir)
		}
	}
}

// mayBeOwn reports whether a URL may be this repository's, which files alone do not say.
func (r *reader) mayBeOwn(url, written string) bool {
	return strings.Contains(url, "{{") || r.survey.ownershipOf(url, "", written) != foreign
}

func (r *reader) addMatchingFiles(written string, known parameters) {
	for _, name := range r.match(written, known, repo.File) {
		r.addFile(name)
	}
}

func (r *reader) addSources(spec argoSpec, known parameters) {
	for _, source := range spec.sources() {
		isOwn := source.Chart == "" && source.Path != "" && r.mayBeOwn(source.RepoURL, source.Path)
		if isOwn {
			r.addSourceFolders(source, known)
		}
		for _, written := range source.namedFiles() {
			switch ref, rest := spec.startOf(written); {
			case ref != nil && r.mayBeOwn(ref.RepoURL, rest):
				r.addMatchingFiles(rest, known)
			case ref != nil || !isOwn:
			case path.IsAbs(written):
				r.addMatchingFiles(written, known)
			default:
				r.addMatchingFiles(joinOpen(source.Path, written), known)
			}
		}
	}
}

func (r *reader) addSourceFolders(source *argoSource, known parameters) {
	for _, dir := range r.match(source.Path, known, repo.Folder) {
		if source.Plugin != nil {
			r.addFolder(dir)
		} else {
			r.addDeployedFolder(dir)
		}
	}
	if source.Directory != nil {
		// A variable or an argument may be code that imports.
		r.addImports(source.Path, fmt.Append(nil, source.Directory.Jsonnet))
	}
	if source.Kustomize == nil {
		return
	}
	for _, component := range source.Kustomize.Components {
		for _, dir := range r.match(joinOpen(source.Path, component), known, repo.Folder) {
			r.addFolder(dir)
		}
	}
}

// namedFiles returns those that hold a chart's values.
func (s *argoSource) namedFiles() []string {
	if s.Helm == nil {
		return nil
	}
	names := slices.Clone(s.Helm.ValueFiles)
	for _, parameter := range s.Helm.FileParameters {
		names = append(names, parameter.Path)
	}
	return names
}

// addArgoAssumptions adds what decides which files Argo CD gets. armguard takes them to be those of the repository.
func (r *reader) addArgoAssumptions() {
	sources := specOf[argoSpec](r.deployer).sources()
	for _, g := range specOf[applicationSet](r.deployer).allGenerators() {
		if g.Git.RepoURL != "" {
			sources = append(sources, &argoSource{RepoURL: g.Git.RepoURL, TargetRevision: g.Git.Revision})
		}
	}
	if len(sources) == 0 {
		return
	}
	written := map[string]sets.Set[string]{"repoURL": {}, "targetRevision": {}}
	for _, source := range sources {
		written["repoURL"].Insert(source.RepoURL)
		if source.TargetRevision != "HEAD" {
			written["targetRevision"].Insert(source.TargetRevision)
		}
	}
	source := map[string]any{}
	for name, values := range written {
		if values.Delete("").Len() > 0 {
			source[name] = strings.Join(sets.List(values), ", ")
		}
	}
	input := inputs.Input{Object: r.object, Content: map[string]any{"spec": map[string]any{"source": source}}, IsPublic: inputs.IsSetting}
	if r.deployer.is(argoApplicationSet) {
		// A set may well get its first git generator, or lose its last.
		input.IsIncidental = true
		input.Content = map[string]any{"spec": map[string]any{"generators": map[string]any{"git": map[string]any{
			"repoURL": source["repoURL"], "revision": source["targetRevision"],
		}}}}
	}
	r.set[inputs.Own] = input
}

// withParsedValues returns a copy in which the text of each "values" is a mapping, so that each value can be named.
func withParsedValues(value any) any {
	return nested.Rewrite(value, func(key string, part any) (any, bool) {
		if text, isText := part.(string); isText && key == "values" {
			values := mappingIn([]byte(text))
			return values, values != nil
		}
		return part, key == "valuesObject"
	})
}
