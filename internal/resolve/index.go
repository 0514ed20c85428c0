package resolve

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/object"
)

// Index is the Source over objects loaded from files. A key with two different definitions is not known:
// either guess could refuse a correct manifest.
type Index struct {
	objects map[object.Key]object.Object
	links   map[link][]object.Object
}

type link struct {
	kind   schema.GroupKind
	target object.Key
}

// NewIndex indexes a set of objects.
func NewIndex(objects []object.Object) *Index {
	index := &Index{objects: make(map[object.Key]object.Object, len(objects)), links: map[link][]object.Object{}}
	for _, obj := range objects {
		key := object.KeyOf(obj)
		if first, seen := index.objects[key]; !seen {
			index.objects[key] = obj
		} else if !reflect.DeepEqual(first, obj) {
			index.objects[key] = nil
		}
	}
	for key, obj := range index.objects {
		for _, target := range object.Links(obj) {
			if target.Name != "" {
				from := link{kind: key.Kind, target: target}
				index.links[from] = append(index.links[from], obj)
			}
		}
	}
	return index
}

// Ambiguous reports whether the objects held different definitions of key.
func (i *Index) Ambiguous(key object.Key) bool {
	obj, seen := i.objects[key]
	return seen && obj == nil
}

// Get implements Source.
func (i *Index) Get(_ context.Context, key object.Key) (object.Object, error) {
	return i.objects[key], nil
}

// Linked implements Source.
func (i *Index) Linked(_ context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	return i.links[link{kind: kind, target: target}], nil
}
