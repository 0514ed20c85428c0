package render

import (
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// PatchTargets knows what a file that no tool reads could be a patch for. It does its work only when it is asked, and
// is safe for concurrent use.
type PatchTargets struct {
	folders func() sets.Set[string]
	objects func() map[kindAndName][]map[string]any
}

type kindAndName struct{ kind, name string }

func kindAndNameOf(content map[string]any) kindAndName {
	obj := unstructured.Unstructured{Object: content}
	return kindAndName{kind: obj.GetKind(), name: obj.GetName()}
}

// NewPatchTargets returns nil if nothing among the roots takes patches.
func NewPatchTargets(roots []*Root) *PatchTargets {
	if !slices.ContainsFunc(roots, func(root *Root) bool { return !root.isLoose }) {
		return nil
	}
	files := sync.OnceValue(func() []manifest.File { return filesOfKustomizations(roots) })
	return &PatchTargets{
		folders: sync.OnceValue(func() sets.Set[string] {
			folders := sets.New[string]()
			for _, file := range files() {
				folders.Insert(filepath.Dir(file.Path))
			}
			return folders
		}),
		objects: sync.OnceValue(func() map[kindAndName][]map[string]any { return indexByName(roots, files()) }),
	}
}

func filesOfKustomizations(roots []*Root) []manifest.File {
	var files []manifest.File
	seen := sets.New[string]()
	for _, root := range roots {
		if _, isKustomization := root.recipe.(kustomizeRecipe); !isKustomization {
			continue
		}
		repository := root.survey.repository
		for _, name := range root.read {
			if onDisk := filepath.Join(repository.Root, name); !seen.Has(onDisk) {
				seen.Insert(onDisk)
				file, _ := repository.View().File(name) // It has been read before.
				files = append(files, file)
			}
		}
	}
	return files
}

// indexByName has each object as it is rendered and as it is written, since a patch may use the name without a prefix.
func indexByName(roots []*Root, files []manifest.File) map[kindAndName][]map[string]any {
	index := map[kindAndName][]map[string]any{}
	add := func(content map[string]any) {
		key := kindAndNameOf(content)
		index[key] = append(index[key], content)
	}
	for _, root := range roots {
		for _, obj := range root.Objects() {
			add(obj.content())
		}
	}
	for _, file := range files {
		for _, document := range documentsOf(file) {
			add(document.Content)
		}
	}
	return index
}

// SharesFolder reports whether a kustomization reads a file in the folder of another, which is given by its Path.
func (t *PatchTargets) SharesFolder(file string) bool { return t.folders().Has(filepath.Dir(file)) }

// Named returns the objects that a document would patch, by its kind, its name and any namespace that both have.
func (t *PatchTargets) Named(patch map[string]any) []map[string]any {
	namespaceOf := func(content map[string]any) string {
		return (&unstructured.Unstructured{Object: content}).GetNamespace()
	}
	namespace := namespaceOf(patch)
	return slices.DeleteFunc(slices.Clone(t.objects()[kindAndNameOf(patch)]), func(target map[string]any) bool {
		return namespace != "" && namespaceOf(target) != "" && namespaceOf(target) != namespace
	})
}
