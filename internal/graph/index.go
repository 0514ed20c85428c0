package graph

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Index is the Source over objects loaded from files. A key with two different definitions is not known:
// either guess could refuse a correct manifest. It is safe for concurrent use.
type Index struct {
	subscriptions Subscriptions

	objects map[object.Key]object.Object
	// links holds, for each kind, its objects by what they link to. Those are found on first use, which for some
	// kinds is rare.
	links map[schema.GroupKind]func() map[object.KeyHash][]object.Object
	// asoKinds returns the kinds of the ASO objects, embedded ones included, by namespace and name.
	asoKinds func() map[types.NamespacedName][]schema.GroupKind
}

// NewIndex indexes a set of objects.
func NewIndex(objects []object.Object) *Index {
	index := &Index{
		objects:  make(map[object.Key]object.Object, len(objects)),
		links:    map[schema.GroupKind]func() map[object.KeyHash][]object.Object{},
		asoKinds: sync.OnceValue(func() map[types.NamespacedName][]schema.GroupKind { return asoKindsIn(objects) }),
	}
	byKind := map[schema.GroupKind][]object.Object{}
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
		kind := key.Kind
		if _, isASO := obj.(*object.ASO); isASO {
			kind = object.AnyASOKind
		}
		if _, makesMachines := obj.(*object.MachineGroup); makesMachines && kind.Group == object.ControlPlaneGroup {
			kind = object.AnyControlPlaneKind
		}
		byKind[kind] = append(byKind[kind], obj)
	}
	for kind, ofKind := range byKind {
		index.links[kind] = sync.OnceValue(func() map[object.KeyHash][]object.Object { return index.byLink(ofKind) })
	}
	return index
}

func (i *Index) byLink(objects []object.Object) map[object.KeyHash][]object.Object {
	slices.SortStableFunc(objects, object.Compare)
	links := map[object.KeyHash][]object.Object{}
	for _, obj := range objects {
		// Every definition of a policy counts, since none could loosen the others.
		if key := object.KeyOf(obj); key.Kind != object.PolicyKind && i.Ambiguous(key) {
			continue
		}
		for _, target := range object.Links(obj) {
			if target.Name != "" {
				hash := target.Hash()
				links[hash] = append(links[hash], obj)
			}
		}
	}
	return links
}

func asoKindsIn(objects []object.Object) map[types.NamespacedName][]schema.GroupKind {
	kinds := map[types.NamespacedName][]schema.GroupKind{}
	for _, obj := range objects {
		for _, aso := range object.ASOIn(obj) {
			name := types.NamespacedName{Namespace: aso.Namespace, Name: aso.Name}
			kinds[name] = append(kinds[name], object.KindOf(aso))
		}
	}
	return kinds
}

// ASOKinds returns the kinds of the ASO objects with a name.
func (i *Index) ASOKinds(namespace, name string) sets.Set[schema.GroupKind] {
	return sets.New(i.asoKinds()[types.NamespacedName{Namespace: namespace, Name: name}]...)
}

// Ambiguous reports whether the objects held different definitions of key.
func (i *Index) Ambiguous(key object.Key) bool {
	obj, seen := i.objects[key]
	return seen && obj == nil
}

// Get implements Source.
func (i *Index) Get(_ context.Context, key object.Key) (object.Object, error) {
	if key.Kind == object.SecretKind && !i.Ambiguous(key) {
		return i.subscriptions.complete(key, i.objects[key]), nil
	}
	return i.objects[key], nil
}

// Linked implements Source.
func (i *Index) Linked(_ context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	return i.linked(kind, target), nil
}

func (i *Index) linked(kind schema.GroupKind, target object.Key) []object.Object {
	if links := i.links[kind]; links != nil {
		return links()[target.Hash()]
	}
	return nil
}

// Policies implements Source.
func (i *Index) Policies(_ context.Context, namespace string) ([]object.Object, error) {
	named, others := object.PolicyLinks(namespace)
	return slices.Concat(i.linked(object.PolicyKind, named), i.linked(object.PolicyKind, others)), nil
}

// Definition implements Source.
func (*Index) Definition(_ context.Context, kind schema.GroupKind) (*crdschema.Definition, error) {
	return crdschema.OfASO(kind), nil
}

// Guards implements Source. In files, objects of every kind are checked.
func (*Index) Guards(schema.GroupKind) bool { return true }

// FirstSibling returns an ASO object, embedded or not, that has a key among its object.SiblingLinks, or nil.
func (i *Index) FirstSibling(key object.Key) *object.ASO {
	for _, kind := range object.ASOManagedKinds {
		if embedding := i.linked(kind, key); len(embedding) > 0 {
			return embedding[0].(*object.ASOManaged).Siblings(key)[0]
		}
	}
	if alone := i.linked(object.AnyASOKind, key); len(alone) > 0 {
		return alone[0].(*object.ASO)
	}
	return nil
}
