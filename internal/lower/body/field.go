// Package body reads what Azure will get for a resource into typed structs. Each value knows the field that a person
// would edit, which may be in another object or another API than ASO's.
//
// A value is known, absent or unknown, and a rule must ask for the state that it means. Nothing follows from an
// unknown value: a variable, a value of the wrong type, or one that a ClusterClass patch may still supply.
package body

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

type state int

// The zero value is unknown, so that an empty struct stands for a resource of which nothing is known.
const (
	unknown state = iota
	absent
	known
)

// Field is where a value is written, or would be.
type Field struct {
	Object object.Object
	Path   *fieldpath.Path
	// Document is what the value was read from.
	Document *Document

	state    state
	raw      any
	isOpaque bool
}

// IsFromPatch reports whether the value is written in a patch, whose parts have no paths.
func (f Field) IsFromPatch() bool { return f.isOpaque }

// IsSet reports whether the value is known and present.
func (f Field) IsSet() bool { return f.state == known }

// IsAbsent reports whether the value is known to be left out.
func (f Field) IsAbsent() bool { return f.state == absent }

// IsKnown reports whether the value is set or absent.
func (f Field) IsKnown() bool { return f.state != unknown }

// Where returns the Field of any value that embeds one.
func (f Field) Where() Field { return f }

// Raw returns the value as decoded JSON, or nil.
func (f Field) Raw() any { return f.raw }

// Identity tells a value from others in the same field. A mapping has none, so that a change elsewhere in it does not
// make an old finding new.
func (f Field) Identity() string {
	switch f.raw.(type) {
	case nil, map[string]any, []any:
		return ""
	}
	return fmt.Sprint(f.raw)
}

// Placed is any value that knows its field.
type Placed interface {
	Where() Field
}

// Text is a string. An empty one counts as absent.
type Text struct {
	Field
	Value string
}

// Is reports whether the text is one of some words. Azure ignores their letter case.
func (t Text) Is(words ...string) bool {
	return t.IsSet() && slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, t.Value) })
}

// IsOther reports whether the text is set, and none of the words.
func (t Text) IsOther(words ...string) bool { return t.IsSet() && !t.Is(words...) }

// IsNot reports whether the text is absent, or none of the words.
func (t Text) IsNot(words ...string) bool { return t.IsKnown() && !t.Is(words...) }

// IsOrDefaultsTo reports whether the text is a word that Azure also takes an absent one for.
func (t Text) IsOrDefaultsTo(word string) bool { return t.IsAbsent() || t.Is(word) }

// Int is a whole number.
type Int struct {
	Field
	Value int64
}

// IsOutside reports whether the number is set, and not from least to most.
func (i Int) IsOutside(least, most int64) bool {
	return i.IsSet() && (i.Value < least || i.Value > most)
}

// Or returns the number, or a default if it is absent, and whether that is known.
func (i Int) Or(fallback int64) (int64, bool) {
	if i.IsAbsent() {
		return fallback, true
	}
	return i.Value, i.IsSet()
}

// Number may have a fraction.
type Number struct {
	Field
	Value float64
}

// Bool is a switch. Value is false unless it is known to be on.
type Bool struct {
	Field
	Value bool
}

// IsFalse reports whether the switch is written as false.
func (b Bool) IsFalse() bool { return b.IsSet() && !b.Value }

// IsOff reports whether the switch is false or absent.
func (b Bool) IsOff() bool { return b.IsKnown() && !b.Value }

// List is a list. An empty one counts as absent.
type List[T any] struct {
	Field
	Items []T
}

// Map is a mapping with free keys.
type Map[T any] struct {
	Field
	// Entries are sorted by key.
	Entries []Entry[T]
}

// Entry is one key of a Map.
type Entry[T any] struct {
	Key   string
	Value T
}

// Reference points at another resource.
type Reference struct {
	Field
	v1alpha1.ResourceReference
}

// Target is the object that the reference names, or nil.
func (r Reference) Target() *graph.Resource {
	if r.Document == nil || r.Document.Resource == nil {
		return nil
	}
	return r.Document.Resource.Target(r.ResourceReference)
}

// Key is equal for references that are written alike. It is empty for one that is not known.
func (r Reference) Key() string {
	if !r.IsSet() {
		return ""
	}
	return strings.ToLower(r.ARMID + r.Name)
}
