// Package inputs compares what goes into something that could not be rendered. If that is the same in two revisions,
// so is the result.
package inputs

import (
	"bytes"
	"crypto/sha256"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
)

// Input is one object or file, or the part of it that is read.
type Input struct {
	Object  object.Object
	Content map[string]any
	// IsPublic picks the fields whose values may be shown. If it is nil, fields are only named.
	IsPublic func(*fieldpath.Path) bool
	// IsIncidental is set if it comes and goes with what was rendered, and so counts only if both revisions have it.
	IsIncidental bool
}

// Set holds inputs under names that are the same in both revisions.
type Set map[string]Input

// Own names the input that is the deployer or the object itself. Any other that comes or goes is one field.
const Own = ""

// FileKind is the kind of the stand-in for a file.
const FileKind = "File"

// StandIn names something that is no Kubernetes object.
func StandIn(kind, name string) *object.Meta {
	return &object.Meta{TypeMeta: metav1.TypeMeta{Kind: kind}, ObjectMeta: metav1.ObjectMeta{Name: name}}
}

const textField = "content"

// Text is the Content of what has no fields. Line ends do not count, since git may change them in a checkout.
func Text(text []byte) map[string]any {
	return map[string]any{textField: sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))}
}

// Diff returns the fields that differ, with all values hidden that are not known to be public. Unlike a plan's
// comparison of two specs, it takes no two values for the same, since nothing is known of what reads them.
func Diff(old, current Set) []plan.Field {
	var fields []plan.Field
	for _, name := range sets.List(sets.KeySet(old).Union(sets.KeySet(current))) {
		was, existed := old[name]
		now, exists := current[name]
		d := differ{Input: now}
		if !exists {
			d.Input = was
		}
		switch {
		case existed != exists && d.IsIncidental:
		case existed != exists && name != Own:
			d.fields = []plan.Field{{Object: d.Object, Path: fieldpath.New(textField), Old: hiddenIf(existed), New: hiddenIf(exists)}}
		default:
			d.compare(nil, was.Content, now.Content)
		}
		fields = append(fields, d.fields...)
	}
	return fields
}

func hiddenIf(isPresent bool) any {
	if isPresent {
		return plan.Hidden
	}
	return nil
}

type differ struct {
	Input
	fields []plan.Field
}

// compare goes down to single values, so that each is named, and shown or hidden by itself. An empty mapping and a
// null count too: they switch on a setting of Argo CD, and take away a chart's default.
func (d *differ) compare(path *fieldpath.Path, old, current any) {
	if reflect.DeepEqual(old, current) {
		return
	}
	oldFields, wasMapping := old.(map[string]any)
	fields, isMapping := current.(map[string]any)
	oldItems, wasList := old.([]any)
	items, isList := current.([]any)
	switch {
	case (wasMapping || old == nil) && (isMapping || current == nil) && (path == nil || len(oldFields)+len(fields) > 0):
		d.compareFields(path, oldFields, fields)
	case (wasList || old == nil) && (isList || current == nil) && len(oldItems)+len(items) > 0:
		d.compareItems(path, oldItems, items)
	default:
		d.fields = append(d.fields, plan.Field{Object: d.Object, Path: path, Old: d.shown(path, old), New: d.shown(path, current)})
	}
}

// null stands for a field that is written without a value.
type null struct{}

func (d *differ) compareFields(path *fieldpath.Path, old, current map[string]any) {
	valueOf := func(fields map[string]any, name string) any {
		if value, isSet := fields[name]; value != nil || !isSet {
			return value
		}
		return null{}
	}
	for _, step := range plan.StepsInto(old, current) {
		d.compare(path.Then(step), valueOf(old, step.Name), valueOf(current, step.Name))
	}
}

// compareItems leaves out the end that both lists share, so that removing an item does not change all after it.
func (d *differ) compareItems(path *fieldpath.Path, old, current []any) {
	for len(old) > 0 && len(current) > 0 && reflect.DeepEqual(old[len(old)-1], current[len(current)-1]) {
		old, current = old[:len(old)-1], current[:len(current)-1]
	}
	length := max(len(old), len(current))
	old, current = slices.Concat(old, make([]any, length-len(old))), slices.Concat(current, make([]any, length-len(current)))
	for i := range length {
		d.compare(path.Index(i), old[i], current[i])
	}
}

func (d *differ) shown(path *fieldpath.Path, value any) any {
	if d.IsPublic != nil && d.IsPublic(path) {
		switch value := value.(type) {
		case bool, int64, float64:
			return value
		case string:
			return WithoutCredentials(value)
		}
	}
	return hiddenIf(value != nil)
}
