// Package redact decides what may be printed of an object, in a plan and in a finding.
//
// A value is hidden unless it is known to be harmless. Booleans and numbers are, where the schema has them. Text is if
// its field holds choices, names, IDs, ranges, versions or the like, or if its own form shows what it is. Even then it
// is hidden if it looks like a credential. Nothing is shown of what is under a key that the schema lacks.
package redact

import (
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Hidden stands for a value that may be secret.
const Hidden = "(hidden)"

// Field is what is known about one field of an object.
type Field struct {
	// Path leads to the field. It ends early, at an unknown key, and has no key that may itself hold a secret.
	Path *fieldpath.Path

	standing standing
	// schema is nil for a field that has none, and parent is that of the mapping which holds the field.
	schema, parent *crdschema.Schema
	// name is that of the nearest field that is no entry of a list or of a map with free keys. key is the key in such a map.
	name, key string
	// holder is the name of the field above that one.
	holder string
	// isNearSecret is set at and below a field whose name suggests a secret.
	isNearSecret bool
}

// standing says how much the schema knows about a field.
type standing int

const (
	described standing = iota
	// undescribed fields are in a kind without a schema, so only their names say what they hold.
	undescribed
	// opaque fields may hold anything, as a patch or a variable does.
	opaque
	// unknown fields are at or under a key that the schema lacks.
	unknown
)

// child returns a field one step further down.
func (f Field) child(step fieldpath.Step) Field {
	if f.standing == unknown {
		return f
	}
	next := f
	switch {
	case step.Kind == fieldpath.ListItem:
		if f.standing == described {
			next.describe(f.schema.Items)
		}
	case f.standing == opaque:
	case f.standing == described && f.schema.AdditionalProperties != nil && f.schema.Properties[step.Name] == nil,
		f.standing == undescribed && (harmlessMaps.Has(f.name) || f.name == "annotations") && f.key == "":
		next.key = step.Name
		if f.standing == described {
			next.describe(f.schema.AdditionalProperties)
		}
	default:
		next.parent, next.holder, next.name, next.key = f.schema, f.name, step.Name, ""
		next.isNearSecret = (f.isNearSecret || suggestsSecret(step.Name)) && !namesOnly(f.name, step.Name)
		if f.standing == described {
			next.describe(f.schema.Properties[step.Name])
		}
	}
	if next.standing == unknown && f.schema.PreserveUnknown {
		next.standing = opaque
	}
	step.Name = next.keyText(step.Name)
	next.Path = f.Path.Then(step)
	return next
}

func (f *Field) describe(schema *crdschema.Schema) {
	f.schema = schema
	switch {
	case schema == nil:
		f.standing = unknown
	case schema.Type == "" && !schema.IntOrString, schema.PreserveUnknown && len(schema.Properties) == 0:
		f.standing = opaque
	}
}

// keyText leaves the value out of a key that has swallowed it, as in {password:hunter2}.
func (f Field) keyText(key string) string {
	if name := keyWithValue.FindStringSubmatch(key); name != nil && f.key == "" {
		key = name[1] + "…"
	}
	if LooksSecret(key) {
		return "…"
	}
	return key
}

// Value returns what may be shown of a value of the field, which is decoded JSON. It still shows whether there is one.
func (f Field) Value(value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		if !f.holds("object") {
			return Hidden
		}
		shown := make(map[string]any, len(value))
		for name, inner := range value {
			child := f.child(fieldpath.Step{Name: name})
			shown[child.Path.Last().Name] = child.Value(inner)
		}
		return shown
	case []any:
		if !f.holds("array") {
			return Hidden
		}
		return f.items(value)
	case bool:
		if f.standing == unknown {
			return Hidden
		}
	case int64, float64:
		isSetting := f.standing == undescribed && !f.isNearSecret && f.key == "" && f.name != "value"
		if !isSetting && !f.Shows(fmt.Sprint(value)) {
			return Hidden
		}
	case string:
		if !f.Shows(value) {
			return Hidden
		}
	}
	return value
}

// items hides a list as a whole if it has nothing to show.
func (f Field) items(values []any) any {
	item := f.child(fieldpath.Step{Kind: fieldpath.ListItem})
	shown := make([]any, len(values))
	for i, value := range values {
		shown[i] = item.Value(value)
	}
	if len(shown) > 0 && !slices.ContainsFunc(shown, func(value any) bool { return value != Hidden }) {
		return Hidden
	}
	return shown
}

func (f Field) holds(schemaType string) bool {
	return f.standing == undescribed || f.standing == described && f.schema.Type == schemaType
}

// Shows reports whether a single value of the field may be shown, given as text.
func (f Field) Shows(text string) bool {
	switch {
	case f.standing == unknown, LooksSecret(text):
		return false
	case f.standing == opaque:
		return isVariable(text)
	case f.standing == undescribed:
		return f.showsText(text)
	case f.schema.Type == "array":
		return f.child(fieldpath.Step{Kind: fieldpath.ListItem}).Shows(text)
	case len(f.schema.Enum) > 0:
		return !f.isNearSecret && isWord(text) || slices.Contains(f.schema.Enum, any(text))
	case f.IsScalar():
		return isQuantity(text) || isSelfEvident(text)
	}
	return f.showsText(text)
}

func (f Field) showsText(text string) bool {
	switch {
	case isVariable(text):
		return true
	case f.isNearSecret:
		return false
	case f.key != "":
		return f.isHarmlessEntry(text)
	}
	return f.isHarmless() || isSelfEvident(text)
}

// IsScalar reports whether the field holds a number or a boolean, or is a quantity that may be written as text.
func (f Field) IsScalar() bool {
	return f.standing == described && (f.schema.IntOrString || slices.Contains([]string{"integer", "number", "boolean"}, f.schema.Type))
}

// IsText reports whether the schema has the field hold text, or a list of texts.
func (f Field) IsText() bool {
	if f.standing == described && f.schema.Type == "array" {
		return f.child(fieldpath.Step{Kind: fieldpath.ListItem}).IsText()
	}
	return f.standing == described && f.schema.Type == "string"
}

// IsUnknown reports whether the field is at or under a key that the schema lacks.
func (f Field) IsUnknown() bool { return f.standing == unknown }
