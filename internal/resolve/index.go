package resolve

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/object"
)

// Index is the Source over objects loaded from files. A key with two different definitions is not known:
// either guess could refuse a correct manifest.
type Index struct {
	objects map[object.Key]object.Object
	links   map[link][]object.Object
	// asoKinds holds the kinds of the ASO objects, embedded ones included, by namespace and name. With an empty
	// name it has all those of the namespace.
	asoKinds map[types.NamespacedName]sets.Set[schema.GroupKind]
}

type link struct {
	kind   schema.GroupKind
	target object.Key
}

// NewIndex indexes a set of objects.
func NewIndex(objects []object.Object) *Index {
	index := &Index{
		objects: make(map[object.Key]object.Object, len(objects)), links: map[link][]object.Object{},
		asoKinds: map[types.NamespacedName]sets.Set[schema.GroupKind]{},
	}
	for _, obj := range objects {
		key := object.KeyOf(obj)
		switch first, seen := index.objects[key]; {
		case !seen:
			index.objects[key] = obj
		case reflect.DeepEqual(first, obj):
			continue
		default:
			index.objects[key] = nil
		}
		if key.Kind == object.PolicyKind {
			index.addLinks(key, obj) // Every definition of a policy counts, since none could loosen the others.
		}
	}
	for key, obj := range index.objects {
		if _, isASO := obj.(*object.ASO); isASO {
			index.addASOKind(key)
		} else if key.Kind != object.PolicyKind {
			index.addLinks(key, obj)
		}
	}
	return index
}

func (i *Index) addLinks(key object.Key, obj object.Object) {
	for _, target := range object.Links(obj) {
		if target.Name == "" {
			continue
		}
		from := link{kind: key.Kind, target: target}
		i.links[from] = append(i.links[from], obj)
		if slices.Contains(object.BundleKinds, key.Kind) {
			i.addASOKind(target)
		}
	}
}

func (i *Index) addASOKind(key object.Key) {
	for _, name := range []types.NamespacedName{{Namespace: key.Namespace, Name: key.Name}, {Namespace: key.Namespace}} {
		if i.asoKinds[name] == nil {
			i.asoKinds[name] = sets.New[schema.GroupKind]()
		}
		i.asoKinds[name].Insert(key.Kind)
	}
}

// ASOKinds returns the kinds of the ASO objects with a name, or for "" of all those in the namespace.
func (i *Index) ASOKinds(namespace, name string) sets.Set[schema.GroupKind] {
	return i.asoKinds[types.NamespacedName{Namespace: namespace, Name: name}]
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

// Policies implements Source.
func (i *Index) Policies(_ context.Context, namespace string) ([]object.Object, error) {
	named, others := object.PolicyLinks(namespace)
	return slices.Concat(i.links[link{kind: object.PolicyKind, target: named}], i.links[link{kind: object.PolicyKind, target: others}]), nil
}
