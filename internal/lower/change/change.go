// Package change says what an edit to a field does in Azure: in Rows for ASO's kinds, and in Tables for those of CAPZ
// and Cluster API. ASO only sends the new body and never replaces a resource, so an edit to a fixed field is admitted,
// and then refused by Azure again and again.
package change

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/arm/region"
	"github.com/capz-armguard/armguard/internal/doc"
)

// Effect is what an edit to a field does in Azure.
type Effect int

const (
	// InPlace leaves the resource and its machines running.
	InPlace Effect = iota
	// Rolls replaces or reimages the machines.
	Rolls
	// Fixed fields keep the value that the resource was created with.
	Fixed
	// NewModel changes what a scale set makes new machines from, and leaves those that it has.
	NewModel
	// Deferred edits are sent later, together with another.
	Deferred
	// Ignored edits are admitted, and never sent.
	Ignored
	// None is for a field that a controller writes, or whose effect shows in other fields.
	None
)

// Row is what an edit to one field does.
type Row struct {
	// Field is the path below spec, with dots.
	Field  string
	Effect Effect
	// Default is what Azure takes an absent value for, or nil if that is not known.
	Default any
	// ZeroIsAbsent marks a number for which 0 leaves the choice to Azure.
	ZeroIsAbsent bool
	// Refuses, if set, says why Azure refuses an edit that goes the wrong way, or returns "".
	Refuses func(Edit) string
	// IsDoubtful marks a row that rests on what a client of Azure does, and not on Azure's own word.
	IsDoubtful bool
}

// Pair is two revisions of one resource.
type Pair struct {
	Kind     schema.GroupKind
	Old, New *doc.Document
}

// Edit is a field whose value differs between two revisions.
type Edit struct {
	Row
	Pair    Pair
	Was, Is doc.Value
}

// Edits returns those of the fields that the table has for the kind.
func (p Pair) Edits() []Edit {
	var edits []Edit
	for _, row := range Rows(p.Kind) {
		edit := Edit{Row: row, Pair: p, Was: p.Old.At(row.Field), Is: p.New.At(row.Field)}
		if edit.Was.IsKnown() && edit.Is.IsKnown() && !isSame(edit.Before(), edit.After()) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// Before is the old value, or else the default.
func (e Edit) Before() any { return e.valueOf(e.Was) }

// After is the new value, or else the default.
func (e Edit) After() any { return e.valueOf(e.Is) }

// IsLeftOut reports whether Was or Is leaves the value to Azure.
func (e Edit) IsLeftOut(field doc.Value) bool {
	return field.IsAbsent() || e.ZeroIsAbsent && field.Raw() == int64(0)
}

func (e Edit) valueOf(field doc.Value) any {
	if e.IsLeftOut(field) {
		return e.Default
	}
	return field.Raw()
}

// isSame compares as Azure does: texts in any letter case, and lists of texts in any order. Spaces do not count, since
// "West Europe" is "westeurope". A reference by name and one by ARM ID may be the same.
func isSame(a, b any) bool {
	switch a := a.(type) {
	case string:
		other, isText := b.(string)
		return isText && region.Canonical(a) == region.Canonical(other)
	case []any:
		other, _ := b.([]any)
		return slices.EqualFunc(sorted(a), sorted(other), isSame)
	case map[string]any:
		other, _ := b.(map[string]any)
		return isSameMapping(a, other)
	case nil:
		return b == nil || isSame(b, nil)
	}
	return fmt.Sprint(a) == fmt.Sprint(b)
}

func sorted(items []any) []any {
	texts := make([]string, 0, len(items))
	for _, item := range items {
		text, isText := item.(string)
		if !isText {
			return items
		}
		texts = append(texts, strings.ToLower(text))
	}
	slices.Sort(texts)
	ordered := make([]any, len(texts))
	for i, text := range texts {
		ordered[i] = text
	}
	return ordered
}

func isSameMapping(a, b map[string]any) bool {
	mayNameTheSame := a["armId"] != nil && b["name"] != nil || a["name"] != nil && b["armId"] != nil
	if mayNameTheSame {
		return true
	}
	for name, value := range a {
		if !isSame(value, b[name]) {
			return false
		}
	}
	for name, value := range b {
		if _, isCompared := a[name]; !isCompared && !isSame(value, nil) {
			return false
		}
	}
	return true
}
