// Package offline judges a set of manifests as a management cluster would, without one.
package offline

import (
	"cmp"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/progress"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/schema"
)

// Entry is one object with its place in the input.
type Entry struct {
	Object object.Object
	Origin manifest.Origin
	// Found are the faults that show while reading, before any rule runs.
	Found []*rule.Finding
	// Unrecognised marks an object of a mistyped kind or version, of which only the metadata was read.
	Unrecognised bool
	// IsRecipe marks a kustomization or a chart. It is Unrecognised too, and is there only for its finding.
	IsRecipe bool
	// patched holds the fields that a kustomization may replace, for each way of selecting the object.
	patched [][]fieldPrefix
	// BlankPoolName marks an agent pool whose spec.name is written but empty, which defaulting hides.
	BlankPoolName bool
	// NamespaceAssumed marks an object that was put in "default" for want of any other namespace.
	NamespaceAssumed bool
}

// Set is all the input of one run, in the order it was given.
type Set struct {
	Entries []*Entry
	// SkippedObjects counts Kubernetes objects of kinds that armguard does not read, and SkippedOther other YAML.
	SkippedObjects int
	SkippedOther   int
	Unreadable     []*manifest.Error
	// RenderHint says what to run for the first kustomization or chart in the input, if there is one.
	RenderHint string

	progress *progress.Meter
}

// Objects counts the entries that are Kubernetes objects.
func (s *Set) Objects() int {
	count := 0
	for _, entry := range s.Entries {
		if !entry.IsRecipe {
			count++
		}
	}
	return count
}

// Load reads files, folders and "-". Objects without a namespace get the given one, or else "default".
func Load(paths []string, stdin io.Reader, namespace string) *Set {
	files, unreadable := manifest.Read(paths, stdin)
	return LoadFiles(files, unreadable, namespace, nil)
}

// LoadFiles is Load for files that have been read, with the errors of those that could not be.
func LoadFiles(files []manifest.File, unreadable []*manifest.Error, namespace string, meter *progress.Meter) *Set {
	files, recipes, setAside := findRecipes(files)
	var chunks []*manifest.Chunk
	for _, file := range files {
		chunks = append(chunks, manifest.Split(file)...)
	}
	set, parts := &Set{Unreadable: unreadable, SkippedOther: setAside, progress: meter}, make([]Set, len(chunks))
	set.inParallel("Reading", len(chunks), func(i int) { parts[i].load(chunks[i], namespace) })
	for _, part := range parts {
		set.append(&part)
	}
	set.addRecipes(recipes)
	return set
}

func (s *Set) append(other *Set) {
	s.Entries = append(s.Entries, other.Entries...)
	s.Unreadable = append(s.Unreadable, other.Unreadable...)
	s.SkippedObjects += other.SkippedObjects
	s.SkippedOther += other.SkippedOther
}

// Prepend puts another set's content before this one's. The other set is used up.
func (s *Set) Prepend(other *Set) {
	other.append(s)
	*s = *other
}

func (s *Set) load(chunk *manifest.Chunk, namespace string) {
	documents, parseErr := chunk.Parse()
	if parseErr != nil {
		s.Unreadable = append(s.Unreadable, parseErr)
	}
	var locator manifest.Locator
	for _, document := range documents {
		source := &unstructured.Unstructured{Object: document.Content}
		entry, err := read(source, namespace)
		switch {
		case err != nil:
			spot := locator.Locate(document.Origin, "", true)
			s.Unreadable = append(s.Unreadable, &manifest.Error{File: spot.File, Line: spot.Line, Cause: err.Error()})
		case entry != nil:
			entry.Origin = document.Origin
			entry.Found = append(entry.Found, repeatedKeyFindings(document)...)
			s.Entries = append(s.Entries, entry)
		case source.GetKind() != "" && source.GetAPIVersion() != "":
			s.SkippedObjects++
		default:
			s.SkippedOther++
		}
	}
}

// read returns no entry for a document that is none of armguard's business.
func read(source *unstructured.Unstructured, namespace string) (*Entry, error) {
	kind, mistyped := source.GroupVersionKind(), mistypedKind(source)
	if mistyped == nil && !object.Reads(kind) {
		return nil, nil
	}
	object.DropBookkeeping(source.Object)
	entry := &Entry{}
	crd := schema.For(kind)
	if crd != nil {
		entry.Found = crd.Prepare(source.Object)
	}
	if object.ClusterScoped(kind.GroupKind()) {
		source.SetNamespace("")
	} else if source.GetNamespace() == "" {
		source.SetNamespace(cmp.Or(namespace, metav1.NamespaceDefault))
		entry.NamespaceAssumed = namespace == ""
	}
	entry.Found = append(entry.Found, spellingFaults(source)...)
	if name, written, _ := unstructured.NestedString(source.Object, "spec", "name"); written && name == "" {
		entry.BlankPoolName = kind.GroupKind() == object.AKSPoolKind
	}
	if mistyped != nil {
		return &Entry{Object: object.DecodeMeta(source.Object), Found: []*rule.Finding{mistyped}, Unrecognised: true}, nil
	}
	var err error
	if entry.Object, err = object.Decode(source.Object); err != nil || crd == nil {
		return entry, err
	}
	faults, err := checkAfterDefaulting(crd, source.Object, entry.Object)
	entry.Found = append(entry.Found, faults...)
	return entry, err
}

func (s *Set) inParallel(stage string, count int, work func(i int)) {
	s.progress.Begin(stage, count)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
				s.progress.Step()
			}
		})
	}
	workers.Wait()
}
