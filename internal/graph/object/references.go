package object

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/asoref"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// Reference is one place in an ASO object's spec that points at another resource.
type Reference struct {
	v1alpha1.ResourceReference
	Path *fieldpath.Path
	// Field is the path below spec, as in asokinds.Kind.References. It is empty if the table does not have it.
	Field string
	// Written is the value as it is in the object, which should be a mapping.
	Written any
	// IsText marks an ARM ID in a plain text field. It is in ARMID.
	IsText bool
}

// ValuePath is the field that holds the ARM ID, or else the whole reference.
func (r Reference) ValuePath() *fieldpath.Path {
	if r.ARMID == "" || r.IsText {
		return r.Path
	}
	return r.Path.Child("armId")
}

// Violations returns what is wrong with the reference's shape.
func (r Reference) Violations() []asoref.Violation {
	return asoref.Reference(r.ResourceReference).Validate()
}

// References finds the references at any depth of the spec, the owner apart. Where the table does not help it goes
// by the keys, which many of ASO's other "…Reference" fields do not have.
func (a *ASO) References() []Reference {
	var finder referenceFinder
	var known []string
	if kind := asokinds.Lookup(KindOf(a)); kind != nil {
		known = kind.References
	}
	candidates := make([]candidate, len(known))
	for i, path := range known {
		candidates[i] = candidate{field: path, rest: path}
	}
	finder.walkFields(a.Spec, a.Path.Child("spec"), candidates, "owner", "operatorSpec", "tags")
	return finder.found
}

// candidate is a path of the table that agrees with the walk so far.
type candidate struct {
	// rest is what the walk has yet to match of field, without a leading dot.
	field, rest string
}

func follow(candidates []candidate, steps ...string) []candidate {
	var still []candidate
	for _, c := range candidates {
		for _, step := range steps {
			if rest, found := strings.CutPrefix(c.rest, step); found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				still = append(still, candidate{field: c.field, rest: strings.TrimPrefix(rest, ".")})
			}
		}
	}
	return still
}

type referenceFinder struct {
	found []Reference
}

func (f *referenceFinder) walk(value any, path *fieldpath.Path, name string, candidates []candidate) {
	fields, _ := value.(map[string]any)
	if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.rest == "" }); i >= 0 && value != nil {
		f.found = append(f.found, Reference{
			ResourceReference: ReadReference(fields),
			Path:              path,
			Field:             candidates[i].field,
			Written:           value,
		})
		return
	}
	if looksLikeReference(name, fields) {
		f.found = append(f.found, Reference{ResourceReference: ReadReference(fields), Path: path, Written: value})
		return
	}
	switch value := value.(type) {
	case map[string]any:
		if name != propertyBag {
			f.walkFields(value, path, candidates, "tags")
			return
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			f.walk(unpacked(value[key]), path.Child(key), key, nil)
		}
	case []any:
		candidates = follow(candidates, "[]")
		for i, item := range value {
			f.walk(item, path.Index(i), name, candidates)
		}
	case string:
		if StartsLikeID(value) {
			id := armid.TidySlashes(strings.TrimSpace(value))
			f.found = append(f.found, Reference{
				ResourceReference: v1alpha1.ResourceReference{ARMID: id},
				Path:              path,
				Written:           value,
				IsText:            true,
			})
		}
	}
}

// walkFields goes through a mapping in the order of its keys, but for some that hold no reference.
func (f *referenceFinder) walkFields(fields map[string]any, path *fieldpath.Path, candidates []candidate, skipped ...string) {
	keys := make([]string, 0, 8)
	for key, value := range fields {
		if !slices.Contains(skipped, key) && mayHoldReference(value, key, candidates) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		f.walk(fields[key], path.Child(key), key, follow(candidates, key, "*"))
	}
}

// mayHoldReference spares the walk most simple values, for which it would make a path.
func mayHoldReference(value any, key string, candidates []candidate) bool {
	switch value := value.(type) {
	case map[string]any, []any:
		return true
	case string:
		if StartsLikeID(value) {
			return true
		}
	}
	return slices.ContainsFunc(candidates, func(c candidate) bool { return c.rest == "*" || c.rest == key })
}

// propertyBag is where ASO's storage versions keep the fields of other versions, each as JSON text. Those versions are
// served like any other, and what is in the bag reaches Azure.
const propertyBag = "$propertyBag"

func unpacked(packed any) (value any) {
	text, _ := packed.(string)
	if json.Unmarshal([]byte(text), &value) != nil {
		return packed
	}
	return value
}

// StartsLikeID reports whether Azure could take a whole text for the ID of something in a subscription.
func StartsLikeID(text string) bool {
	const start = "subscriptions/"
	text = strings.TrimLeft(strings.TrimSpace(text), "/")
	return len(text) >= len(start) && strings.EqualFold(text[:len(start)], start)
}

// ReferenceKeys are all that a reference can have.
var ReferenceKeys = []string{"armId", "group", "kind", "name", "wellKnownName"}

func looksLikeReference(name string, fields map[string]any) bool {
	if name != "reference" && !strings.HasSuffix(name, "Reference") && !strings.HasSuffix(name, "References") {
		return false
	}
	for key := range fields {
		if !slices.Contains(ReferenceKeys, key) {
			return false
		}
	}
	return fields["armId"] != nil || fields["group"] != nil || armid.LooksLikeID(at[string](fields, "name"))
}
