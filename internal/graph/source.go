// Package graph finds what surrounds an object: its cluster, its place in Azure and its owner. Look-ups stay
// inside the object's namespace, an identity's apart, and "not known" is an ordinary answer.
package graph

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Source gives access to other objects. An error means that it could not look, never that there is no object.
type Source interface {
	// Get returns an object, or nil if it is not known.
	Get(ctx context.Context, key object.Key) (object.Object, error)
	// Linked returns the objects of one kind, or of object.AnyASOKind or AnyControlPlaneKind, whose object.Links
	// include target. They are in the order of object.Compare, and the caller must not change the list.
	Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error)
	// Policies returns at least those that select a namespace. The caller must not change the list.
	Policies(ctx context.Context, namespace string) ([]object.Object, error)
	// Definition returns the CRD of one of ASO's kinds, or nil if none is known.
	Definition(ctx context.Context, kind schema.GroupKind) (*crdschema.Definition, error)
	// Guards reports whether the objects of one of ASO's kinds are checked when they are written.
	Guards(kind schema.GroupKind) bool
}

// lookup carries on after a failed look-up as if the object were not known, and keeps the error.
type lookup struct {
	source           Source
	gates            feature.Gates
	followReferences bool
	memo             *Memo
	errs             *[]error

	// subject is the key of the object that is resolved, and ownObjects are its ASO objects. own indexes those.
	subject    object.Key
	ownObjects []*object.ASO
	own        map[object.Key][]*object.ASO
	// bundle is the subject, if that is one.
	bundle *object.Bundle

	// resources and families are those found so far.
	resources map[object.Key]*Resource
	families  map[object.Key]*Family
	// prefersEntries takes an entry of a Bundle in place of the object that CAPZ has made from it.
	prefersEntries bool
	entries        *lookup
}

// forEntries returns a lookup that finds what people have written, and not CAPZ's copies of it.
func (l *lookup) forEntries() *lookup {
	if l.prefersEntries {
		return l
	}
	if l.entries == nil {
		entries := *l
		entries.prefersEntries = true
		entries.resources = nil
		l.entries = &entries
	}
	return l.entries
}

// shareable returns a lookup for an answer that the Memo gives to other subjects too. It knows nothing of this one,
// and shares no Resource that may still change.
func (l *lookup) shareable() *lookup {
	if l.memo == nil {
		return l
	}
	return &lookup{source: l.source, gates: l.gates, memo: l.memo, errs: l.errs, prefersEntries: true}
}

// maxErrors bounds the message. Once one look-up has run out of time, all the rest do.
const maxErrors = 5

func (l *lookup) fail(err error) {
	if len(*l.errs) < maxErrors {
		*l.errs = append(*l.errs, err)
	}
}

func (l *lookup) err() error { return errors.Join(*l.errs...) }

func get[T object.Object](ctx context.Context, l *lookup, key object.Key) T {
	var typed T
	if key.Name == "" {
		return typed
	}
	obj, err := l.source.Get(ctx, key)
	if err != nil {
		l.fail(fmt.Errorf("reading %s: %w", key, err))
	}
	typed, _ = obj.(T)
	return typed
}

// linked makes no copy, since many objects may be linked to one and most callers want only the first.
func linked[T object.Object](ctx context.Context, l *lookup, kind schema.GroupKind, target object.Key) iter.Seq[T] {
	return func(yield func(T) bool) {
		if target.Name == "" {
			return
		}
		objects, err := l.source.Linked(ctx, kind, target)
		if err != nil {
			l.fail(fmt.Errorf("finding the %s of %s: %w", kind.Kind, target, err))
		}
		for _, obj := range objects {
			if typed, ok := obj.(T); ok && !yield(typed) {
				return
			}
		}
	}
}

// firstLinked returns the first object of the first kind that has any, or the zero value.
func firstLinked[T object.Object](ctx context.Context, l *lookup, target object.Key, kinds ...schema.GroupKind) (first T) {
	for _, kind := range kinds {
		for obj := range linked[T](ctx, l, kind, target) {
			return obj
		}
	}
	return first
}
