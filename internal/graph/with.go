package graph

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// With returns a Source that finds one object as if it had been written, by its key and by the links of its own kind.
func With(source Source, obj object.Object) Source { return withObject{Source: source, obj: obj} }

type withObject struct {
	Source
	obj object.Object
}

func (w withObject) Get(ctx context.Context, key object.Key) (object.Object, error) {
	if key == object.KeyOf(w.obj) {
		return w.obj, nil
	}
	return w.Source.Get(ctx, key)
}

func (w withObject) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	linked, err := w.Source.Linked(ctx, kind, target)
	if kind != object.KindOf(w.obj) {
		return linked, err
	}
	linked = slices.DeleteFunc(slices.Clone(linked), func(stored object.Object) bool { return object.KeyOf(stored) == object.KeyOf(w.obj) })
	if slices.Contains(object.Links(w.obj), target) {
		linked = append(linked, w.obj)
		slices.SortFunc(linked, object.Compare)
	}
	return linked, err
}
