package render

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/appset"
	"github.com/capz-armguard/armguard/internal/files/inputs"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// This file gathers the inputs of Argo CD's deployers, for those that were not wholly rendered.

// applicationSet is the part of its spec that says which files it may read.
type applicationSet struct {
	Generators    []generator
	Template      argoTemplate
	TemplatePatch string
}

type argoTemplate struct {
	Metadata struct{ Name string }
	Spec     argoSpec
}

type generator struct {
	List struct {
		Elements     []map[string]any
		ElementsYaml string
	}
	Git struct {
		RepoURL, Revision  string
		Directories, Files []struct {
			Path    string
			Exclude bool
		}
	}
	Clusters      *struct{}
	Matrix, Merge struct{ Generators []generator }
	Template      argoTemplate
}

func (o *Object) applicationSet() applicationSet {
	var decoded struct{ Spec applicationSet }
	o.decode(&decoded)
	return decoded.Spec
}

// all returns the generator with those inside it.
func (g generator) all() []generator {
	all := []generator{g}
	for _, inner := range slices.Concat(g.Matrix.Generators, g.Merge.Generators) {
		all = append(all, inner.all()...)
	}
	return all
}

func (s applicationSet) allGenerators() []generator {
	var all []generator
	for _, top := range s.Generators {
		all = append(all, top.all()...)
	}
	return all
}

func (s applicationSet) asksForClusters() bool {
	return slices.ContainsFunc(s.allGenerators(), func(g generator) bool { return g.Clusters != nil })
}

// directories returns the patterns of its git generators for folders.
func (s applicationSet) directories() []string {
	var patterns []string
	for _, g := range s.allGenerators() {
		for _, directory := range g.Git.Directories {
			patterns = append(patterns, directory.Path)
		}
	}
	return patterns
}

// parameters returns those of which every value is known.
func (g generator) parameters() parameters {
	known := parameters{}
	for _, each := range g.all() {
		if len(each.Merge.Generators) > 0 || each.List.ElementsYaml != "" {
			return nil // Any value may be replaced, or added.
		}
		for _, element := range each.List.Elements {
			for name, value := range element {
				text, isText := value.(string)
				if !isText {
					text = "*"
				}
				known[name] = append(known[name], expressionOf(text, nil))
			}
		}
		for _, directory := range each.Git.Directories {
			if !directory.Exclude {
				known["path"] = append(known["path"], folderExpression(directory.Path))
				known["path.basename"] = append(known["path.basename"], folderExpression(path.Base(directory.Path)))
			}
		}
		for _, file := range each.Git.Files {
			known["path"] = append(known["path"], expressionOf(path.Dir(file.Path), nil))
		}
	}
	if paths, isKnown := known["path"]; isKnown {
		known["path.path"] = paths
	}
	return known
}

func (r *reader) addArgoFiles() {
	if r.deployer.kind.GroupKind() == argoApplication {
		var decoded struct{ Spec argoSpec }
		r.deployer.decode(&decoded)
		r.addSources(decoded.Spec, nil)
		return
	}
	set := r.deployer.applicationSet()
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

func (r *reader) mayBeOwn(url, written string) bool {
	return strings.Contains(url, "{{") || r.survey.isOwn(url, "", written)
}

func (r *reader) addGitGenerator(g generator) {
	for _, file := range g.Git.Files {
		if r.mayBeOwn(g.Git.RepoURL, file.Path) {
			r.addMatchingFiles(file.Path, nil)
			r.addMatchingFiles(path.Join(file.Path, "*"), nil) // A folder stands for all files in it.
		}
	}
	for _, directory := range g.Git.Directories {
		if directory.Exclude || !r.mayBeOwn(g.Git.RepoURL, directory.Path) {
			continue
		}
		for _, dir := range r.match("{{path}}", parameters{"path": {folderExpression(directory.Path)}}, repo.Folder) {
			if !r.side.ignores(r.survey, dir) {
				r.set[r.fileKey(dir)] = inputs.Input{Object: inputs.StandIn(inputs.FileKind, r.survey.publicName(dir)+"/")}
			}
		}
	}
}

func (r *reader) addMatchingFiles(written string, known parameters) {
	for _, name := range r.match(written, known, repo.File) {
		r.addFile(name)
	}
}

func (r *reader) addSources(spec argoSpec, known parameters) {
	sources := spec.sources()
	for _, source := range sources {
		isOwn := source.Chart == "" && source.Path != "" && r.mayBeOwn(source.RepoURL, source.Path)
		if isOwn {
			r.addSourceFolders(source, known)
		}
		for _, written := range source.namedFiles() {
			ref, rest, _ := strings.Cut(written, "/")
			i := slices.IndexFunc(sources, func(other *argoSource) bool { return other.Ref != "" && ref == "$"+other.Ref })
			switch {
			case i >= 0 && r.mayBeOwn(sources[i].RepoURL, rest):
				r.addMatchingFiles(rest, known)
			case i >= 0 || !isOwn:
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

// addClusters adds what says which clusters there are, if the set asks for them.
func (r *reader) addClusters() {
	if !r.deployer.applicationSet().asksForClusters() {
		return
	}
	clusters := registeredClusters{secrets: r.side.secrets(r.side.ctx, appset.SecretTypeLabel)}
	if r.survey != nil {
		own := r.survey.registry.forSet(r.deployer)
		clusters.secrets, clusters.listed = append(clusters.secrets, own.secrets...), own.listed
	}
	for _, secret := range slices.DeleteFunc(clusters.secrets, func(o *Object) bool { return !o.registersCluster() }) {
		content := withoutConfig(secret.content()).(map[string]any)
		delete(content, "sops") // It changes with the credentials.
		r.set[secret.String()+" of "+secret.root.Group.Key] = inputs.Input{Object: secret.meta(), Content: content}
	}
	if clusters.listed != nil {
		listed := map[string]any{}
		for _, cluster := range clusters.listed {
			listed[cluster.Name] = fmt.Sprint(cluster)
		}
		r.set["clusters"] = inputs.Input{Object: inputs.StandIn(inputs.FileKind, ".armguard.yaml"), Content: map[string]any{"clusters": listed}}
	}
}

// withoutConfig returns a copy without a cluster's credentials, which have no say in what is generated.
func withoutConfig(value any) any {
	fields, isMapping := value.(map[string]any)
	if !isMapping {
		return value
	}
	rest := map[string]any{}
	for name, inner := range fields {
		if name != "config" {
			rest[name] = withoutConfig(inner)
		}
	}
	return rest
}

// addArgoAssumptions adds what decides which files Argo CD gets. armguard takes them to be those of the repository.
func (r *reader) addArgoAssumptions() {
	var decoded struct{ Spec argoSpec }
	r.deployer.decode(&decoded)
	sources := decoded.Spec.sources()
	for _, g := range r.deployer.applicationSet().allGenerators() {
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
	if r.deployer.kind.GroupKind() == argoApplicationSet {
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
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withParsedValues(item)
		}
		return items
	case map[string]any:
		fields := maps.Clone(value)
		for name, inner := range value {
			if name != "valuesObject" {
				fields[name] = withParsedValues(inner)
			}
		}
		if text, isText := value["values"].(string); isText && mappingIn([]byte(text)) != nil {
			fields["values"] = mappingIn([]byte(text))
		}
		return fields
	}
	return value
}

var parameterName = regexp.MustCompile(`\{\{-? *\.?([\w.]+)`)

// isSettingOrName also shows those values of a list's elements that become a part of an Application's name.
func (o *Object) isSettingOrName() func(*fieldpath.Path) bool {
	names := sets.New[string]()
	for _, match := range parameterName.FindAllStringSubmatch(o.applicationSet().Template.Metadata.Name, -1) {
		names.Insert(match[1])
	}
	return func(at *fieldpath.Path) bool {
		return inputs.IsSetting(at) || names.Has(at.Last().Name) && strings.HasSuffix(at.Unindexed(), "list.elements[]."+at.Last().Name)
	}
}
