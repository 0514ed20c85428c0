package render

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/appset"
	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file gathers what the generators of an ApplicationSet may read, for one that was not wholly rendered.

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
			if !r.isIgnored(dir) {
				r.set[r.fileKey(dir)] = inputs.Input{Object: inputs.StandIn(inputs.FileKind, r.survey.publicName(dir)+"/")}
			}
		}
	}
}

// addClusters adds what says which clusters there are, if the set asks for them.
func (r *reader) addClusters() {
	if !specOf[applicationSet](r.deployer).asksForClusters() {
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

var parameterName = regexp.MustCompile(`\{\{-? *\.?([\w.]+)`)

// isSettingOrName also shows those values of a list's elements that become a part of an Application's name.
func (o *Object) isSettingOrName() func(*fieldpath.Path) bool {
	names := sets.New[string]()
	for _, match := range parameterName.FindAllStringSubmatch(specOf[applicationSet](o).Template.Metadata.Name, -1) {
		names.Insert(match[1])
	}
	return func(at *fieldpath.Path) bool {
		return inputs.IsSetting(at) || names.Has(at.Last().Name) && strings.HasSuffix(at.Unindexed(), "list.elements[]."+at.Last().Name)
	}
}
