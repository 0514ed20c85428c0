package render

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/mentions"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file gathers the inputs of Flux's deployers.

// each visits the objects that from may mean by a reference, each with a key that is the same in both revisions.
func (r *reader) each(from *Object, ref reference, visit func(key string, found *Object)) {
	for i, found := range r.side.find(r.side.ctx, from, ref.Kind, cmp.Or(ref.Namespace, from.namespace()), ref.Name) {
		visit(fmt.Sprint(ref.Kind, " ", ref.Name, " ", i), found)
	}
}

// eachSource visits the deployer's sources, and those of a HelmChart among them.
func (r *reader) eachSource(visit func(key string, source *Object)) {
	r.each(r.deployer, specOf[fluxSpec](r.deployer).source(), func(key string, source *Object) {
		visit(key, source)
		for _, include := range specOf[fluxSource](source).Include {
			r.each(source, reference{Kind: gitRepositoryKind, Name: include.Repository.Name}, visit)
		}
		if source.kind.Kind == helmChartKind {
			r.each(source, specOf[fluxSpec](source).SourceRef, visit)
		}
	})
}

func (r *reader) addFluxObjects() {
	r.eachSource(func(key string, source *Object) {
		r.set[key] = source.asInput()
		r.addVariablesIn(source)
	})
	spec := specOf[fluxSpec](r.deployer)
	for _, ref := range spec.PostBuild.SubstituteFrom {
		r.each(r.deployer, ref, func(key string, found *Object) {
			r.set[key] = found.dataAsInput(func(string) bool { return true })
			r.addVariablesIn(found)
		})
	}
	for _, ref := range spec.ValuesFrom {
		r.each(r.deployer, ref, func(key string, found *Object) {
			input := found.dataAsInput(func(name string) bool { return name == ref.valuesKey() })
			known, _ := dataOf(found)
			if values := mappingIn([]byte(known[ref.valuesKey()])); values != nil && ref.TargetPath == "" {
				input.Content = map[string]any{"data": map[string]any{ref.valuesKey(): values}}
			}
			r.set[key+" "+ref.valuesKey()] = input
			r.addVariablesIn(found)
		})
	}
}

// dataAsInput has some entries of a ConfigMap or a Secret.
func (o *Object) dataAsInput(isRead func(name string) bool) inputs.Input {
	content := map[string]any{}
	for _, field := range []string{"data", "stringData", "binaryData"} {
		entries, _ := o.content()[field].(map[string]any)
		read := map[string]any{}
		for name, value := range entries {
			if isRead(name) {
				read[name] = value
			}
		}
		if len(read) > 0 {
			content[field] = read
		}
	}
	return inputs.Input{Object: o.meta(), Content: content}
}

// addFluxFiles is for a path with a variable, which may stand for any folder.
func (r *reader) addFluxFiles() {
	spec := specOf[fluxSpec](r.deployer)
	written := cmp.Or(spec.Path, spec.Chart.Spec.Chart)
	if !strings.Contains(written, "$") {
		return
	}
	find := r.side.treeOf[r.deployer.root].finderFor(r.deployer)
	if wanted, _ := r.survey.wantedByFlux(r.deployer, spec.source(), written, find); wanted.own != foreign {
		for _, name := range r.match(written, nil, repo.Folder) {
			r.addDeployedFolder(name)
		}
	}
}

// contentFields are those of a source that say which files it has.
var contentFields = []string{"url", "ref", "recurseSubmodules", "layerSelector", "endpoint", "bucketName", "prefix", "version"}

// addFluxAssumptions adds what decides which files Flux gets. armguard takes them to be those of the repository.
func (r *reader) addFluxAssumptions() {
	ref := specOf[fluxSpec](r.deployer).source()
	r.set[inputs.Own] = inputs.Input{
		Object:   r.object,
		Content:  map[string]any{"spec": map[string]any{"sourceRef": map[string]any{"kind": ref.Kind, "name": ref.Name}}},
		IsPublic: inputs.IsSetting,
	}
	r.eachSource(func(key string, source *Object) {
		spec, _ := source.content()["spec"].(map[string]any)
		read := map[string]any{}
		for _, name := range contentFields {
			if spec[name] != nil {
				read[name] = spec[name]
			}
		}
		r.set[key] = inputs.Input{Object: source.meta(), Content: map[string]any{"spec": read}, IsPublic: inputs.IsSetting, IsIncidental: true}
		r.addVariablesIn(source)
	})
}

// addIgnoreFiles adds each .sourceignore above the files that have been read.
func (r *reader) addIgnoreFiles() {
	folders := sets.New[string]()
	for _, root := range r.roots {
		for _, name := range root.read {
			if !repo.IsMounted(name) {
				folders.Insert(foldersAbove(name)...)
			}
		}
	}
	for dir := range folders {
		name := path.Join(dir, ".sourceignore")
		input := inputs.Input{Object: inputs.StandIn(inputs.FileKind, r.survey.publicName(name)), IsIncidental: true}
		if text, err := r.survey.repository.Bytes(name); err == nil {
			input.Content = inputs.Text(text)
		}
		// A copy that lies in the repository has its own root, and the repository's is not its own.
		if !r.survey.IsCopy || r.survey.Input == "." || strings.HasPrefix(name, r.survey.Input+"/") {
			r.set[r.fileKey(name)] = input
		}
	}
}

var unfilledVariable = regexp.MustCompile(`\$\{(\w+)`)

// addVariablesOf adds the secret values that Flux fills into the objects that armguard reads.
func (r *reader) addVariablesOf(root *Root) {
	for _, obj := range root.objects {
		if bytes.Contains(obj.YAML, []byte("${")) && mentions.GroupThatIsRead(obj.YAML) {
			r.addVariablesIn(obj)
		}
	}
}

// addVariablesIn adds the entries of Secrets and ConfigMaps that may fill the variables which are left in an object.
func (r *reader) addVariablesIn(obj *Object) {
	var names []string
	for _, match := range unfilledVariable.FindAllSubmatch(obj.YAML, -1) {
		names = append(names, string(match[1]))
	}
	for root := obj.root; len(names) > 0 && root.IsDeployed(); root = root.deployer.root {
		spec := specOf[fluxSpec](root.deployer)
		for _, ref := range spec.PostBuild.SubstituteFrom {
			for _, name := range names {
				r.addEntry(root.deployer, ref, name)
			}
		}
		for _, ref := range spec.ValuesFrom {
			if ref.TargetPath != "" && slices.Contains(names, ref.variable()) {
				r.addEntry(root.deployer, ref, ref.valuesKey())
			}
		}
	}
}

func (r *reader) addEntry(from *Object, ref reference, entry string) {
	r.each(from, ref, func(key string, found *Object) {
		input := found.dataAsInput(func(name string) bool { return name == entry })
		input.IsIncidental = true
		r.set[key+" variable "+entry] = input
	})
}
