// Package resolve finds what surrounds an object: its cluster, its place in Azure and its owner. Look-ups stay
// inside the object's namespace, an identity's apart, and "not known" is an ordinary answer.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/object"
)

// Source gives access to other objects. An error means that it could not look, never that there is no object.
type Source interface {
	// Get returns an object, or nil if it is not known.
	Get(ctx context.Context, key object.Key) (object.Object, error)
	// Linked returns the objects of one kind whose object.Links include target.
	Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error)
	// Policies returns at least those that select a namespace. The caller must not change the list.
	Policies(ctx context.Context, namespace string) ([]object.Object, error)
}

// lookup carries on after a failed look-up as if the object were not known, and keeps the error.
type lookup struct {
	source           Source
	gates            feature.Gates
	followReferences bool
	memo             *Memo
	// resources are the ASO objects found so far, and embedded those of the subject.
	resources map[object.Key]*Resource
	embedded  map[object.Key]*object.ASO
	err       error
}

func get[T object.Object](ctx context.Context, l *lookup, key object.Key) T {
	var typed T
	if key.Name == "" {
		return typed
	}
	obj, err := l.source.Get(ctx, key)
	if err != nil {
		l.err = errors.Join(l.err, fmt.Errorf("reading %s: %w", key, err))
	}
	typed, _ = obj.(T)
	return typed
}

// linked sorts by name, so that findings do not depend on the order of a cache.
func linked[T object.Object](ctx context.Context, l *lookup, kind schema.GroupKind, target object.Key) []T {
	if target.Name == "" {
		return nil
	}
	objects, err := l.source.Linked(ctx, kind, target)
	if err != nil {
		l.err = errors.Join(l.err, fmt.Errorf("finding the %s of %s: %w", kind.Kind, target, err))
	}
	list := make([]T, 0, len(objects))
	for _, obj := range objects {
		if typed, ok := obj.(T); ok {
			list = append(list, typed)
		}
	}
	slices.SortFunc(list, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return list
}
