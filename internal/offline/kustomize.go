package offline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/rule"
)

// kustomization is the part of one that changes objects' fields.
type kustomization struct {
	Patches        []patch       `json:"patches"`
	JSONPatches    []patch       `json:"patchesJson6902"`
	StrategicMerge []string      `json:"patchesStrategicMerge"`
	Replacements   []replacement `json:"replacements"`
}

type patch struct {
	Path   string  `json:"path"`
	Patch  string  `json:"patch"`
	Target *target `json:"target"`
}

type replacement struct {
	Targets []struct {
		Select     target   `json:"select"`
		FieldPaths []string `json:"fieldPaths"`
	} `json:"targets"`
}

// target picks objects. What is empty picks all.
type target struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// change is a field that a kustomization writes.
type change struct {
	target
	field fieldPrefix
}

// fieldPrefix is a path with a dot after each step, indexes and keys included.
type fieldPrefix string

var toSteps = strings.NewReplacer("[", ".", "]", "", "~1", "/", "~0", "~")

func prefixOf(path string) fieldPrefix { return fieldPrefix(toSteps.Replace(path) + ".") }

func (p fieldPrefix) overlaps(other fieldPrefix) bool {
	return strings.HasPrefix(string(p), string(other)) || strings.HasPrefix(string(other), string(p))
}

// readKustomization returns nil for another project's kind of that name, such as Flux's.
func readKustomization(dir string, document manifest.Document, files map[string]manifest.File) *recipe {
	var k kustomization
	if document.Content["spec"] != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(document.Content, &k) != nil {
		return nil
	}
	r := &recipe{kind: "Kustomization", command: "kustomize build " + shellWord(dir)}
	for _, name := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		if document.Content[name] != nil {
			r.field = cmp.Or(r.field, name)
		}
	}
	patches := slices.Concat(k.Patches, k.JSONPatches)
	for _, pathOrText := range k.StrategicMerge {
		patches = append(patches, patch{Path: pathOrText, Patch: pathOrText})
	}
	for _, p := range patches {
		name := filepath.Join(dir, p.Path)
		file, isFile := files[name]
		if !isFile {
			file.Text = []byte(p.Patch)
		}
		documents := documentsOf(file)
		if isFile && len(documents) > 0 {
			r.sources = append(r.sources, name)
		}
		for _, document := range documents {
			r.addPatch(p.Target, document)
		}
	}
	for _, replacement := range k.Replacements {
		for _, t := range replacement.Targets {
			for _, path := range t.FieldPaths {
				// From a step that searches a list, the whole list counts.
				path, _, _ = strings.Cut(strings.Replace(path, ".*", ".[", 1), ".[")
				r.add(t.Select, path)
			}
		}
	}
	return r
}

func (r *recipe) add(t target, path string) {
	if strings.ContainsAny(t.Name, `*+?|([\^$`) {
		t.Name = "" // A regular expression.
	}
	r.changes = append(r.changes, change{target: t, field: prefixOf(path)})
}

func (r *recipe) addPatch(given *target, document manifest.Document) {
	source := unstructured.Unstructured{Object: document.Content}
	t := cmp.Or(given, &target{Kind: source.GetKind(), Name: source.GetName()})
	for _, operation := range document.Items {
		fields, _ := operation.(map[string]any)
		if pointer, isSet := fields["path"].(string); isSet {
			r.add(*t, strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(pointer, "/"), "/-"), "/", "."))
		}
	}
	unstructured.RemoveNestedField(source.Object, "metadata", "name")
	for _, name := range []string{"metadata", "spec"} {
		if value, isSet := source.Object[name]; isSet {
			r.addLeaves(*t, name, value)
		}
	}
}

// addLeaves stops at a list, which a patch of a custom resource replaces whole.
func (r *recipe) addLeaves(t target, path string, value any) {
	fields, isMapping := value.(map[string]any)
	if !isMapping || fields["$patch"] != nil {
		r.add(t, path)
	}
	for name, child := range fields {
		r.addLeaves(t, path+"."+name, child)
	}
}

// softenPatched lets through the errors in fields that will not be applied as they are written.
func (e *Entry) softenPatched(findings []*rule.Finding) {
	for _, fields := range e.patched {
		for _, f := range findings {
			if f.Severity == rule.Error && slices.ContainsFunc(fields, prefixOf(f.Path.String()).overlaps) {
				f.Soften(rule.Template, "a kustomization may replace this value")
			}
		}
	}
}
