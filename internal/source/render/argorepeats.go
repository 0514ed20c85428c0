package render

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// This file is about an object that two sources of one Application give. Argo CD applies only the later one.

type objectKey struct {
	kind            schema.GroupKind
	namespace, name string
}

func (r *Root) keyOf(content map[string]any) objectKey {
	obj := unstructured.Unstructured{Object: content}
	return objectKey{kind: obj.GroupVersionKind().GroupKind(), namespace: cmp.Or(obj.GetNamespace(), r.Namespace), name: obj.GetName()}
}

// IsOverridden reports whether a later source of the root's Application gives the same object. The root may be nil.
func (r *Root) IsOverridden(content map[string]any) bool {
	return r != nil && len(r.overridden) > 0 && r.overridden.Has(r.keyOf(content))
}

// dropOverridden takes the roots of one deployer, in the order of its sources.
func dropOverridden(roots []*Root) {
	if len(roots) < 2 {
		return
	}
	later := sets.New[objectKey]()
	for _, root := range slices.Backward(roots) {
		own := sets.New[objectKey]()
		for _, obj := range root.objects {
			own.Insert(root.keyOf(obj.content()))
		}
		for _, file := range root.Files {
			for _, obj := range objectsIn(file) {
				own.Insert(root.keyOf(obj.content()))
			}
		}
		root.overridden = own.Intersection(later)
		root.objects = slices.DeleteFunc(slices.Clone(root.objects), func(o *Object) bool { return root.IsOverridden(o.content()) })
		for key := range own {
			if key.name != "" {
				later.Insert(key)
			}
		}
	}
}
