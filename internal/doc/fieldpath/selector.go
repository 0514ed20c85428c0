package fieldpath

import (
	"fmt"
	"reflect"
	"strings"
)

// Selector finds fields in a Go type by their JSON path, so that tables can name them as people write them in YAML.
type Selector struct {
	root  reflect.Type
	steps []selectorStep
}

// selectorStep goes into every item of a list. index is where a field is in its Go struct.
type selectorStep struct {
	kind  StepKind
	name  string
	index []int
}

// Compile checks a path such as "spec.subnets[].id" or "spec.config[key]" against the type of sample.
func Compile(sample any, path string) (Selector, error) {
	s := Selector{root: reflect.TypeOf(sample)}
	current := s.root
	for segment := range strings.SplitSeq(path, ".") {
		name, subscript, hasSubscript := strings.Cut(strings.TrimSuffix(segment, "]"), "[")
		if hasSubscript != strings.HasSuffix(segment, "]") {
			return Selector{}, fmt.Errorf("path %s: %q has a bracket without its partner", path, segment)
		}
		member, found := jsonField(indirect(current), name)
		if !found {
			return Selector{}, fmt.Errorf("path %s: %s has no field %q", path, current, name)
		}
		s.steps = append(s.steps, selectorStep{kind: Field, name: name, index: member.Index})
		current = member.Type

		switch {
		case !hasSubscript:
			continue
		case subscript == "" && current.Kind() == reflect.Slice:
			s.steps = append(s.steps, selectorStep{kind: ListItem})
		case subscript != "" && current.Kind() == reflect.Map:
			s.steps = append(s.steps, selectorStep{kind: MapKey, name: subscript})
		default:
			return Selector{}, fmt.Errorf("path %s: %s cannot be indexed with [%s]", path, current, subscript)
		}
		current = current.Elem()
	}
	return s, nil
}

// MustCompile is Compile for paths in tables, where a mistake is a bug that any test run shows.
func MustCompile(sample any, path string) Selector {
	s, err := Compile(sample, path)
	if err != nil {
		panic(err)
	}
	return s
}

// Match is one place that a selector leads to.
type Match struct {
	Path  *Path
	value reflect.Value
	// holder is the innermost struct around the value.
	holder reflect.Value
}

// Text returns the value of a string field.
func (m Match) Text() string { return m.value.String() }

// Holder returns a pointer to the innermost struct around the value.
func (m Match) Holder() any { return m.holder.Addr().Interface() }

// Sibling returns the string field of the holder that has the given JSON name, or "" if there is none.
func (m Match) Sibling(name string) string {
	member, found := jsonField(m.holder.Type(), name)
	if !found {
		return ""
	}
	return m.holder.FieldByIndex(member.Index).String()
}

// Each visits every place that the path leads to in obj. A nil pointer, a missing key or an object of
// another type leads nowhere. A place that holds its type's zero value is visited only if withZero is set.
func (s Selector) Each(obj any, withZero bool, visit func(Match)) {
	if reflect.TypeOf(obj) != s.root {
		return
	}
	s.walk(reflect.ValueOf(obj), reflect.Value{}, 0, nil, func(value, holder reflect.Value, indexes []int) {
		if withZero || !value.IsZero() {
			visit(Match{Path: s.path(indexes), value: value, holder: holder})
		}
	})
}

// Field returns the one field that a path without lists or keys leads to, with a pointer left as it is. It
// reports false if a nil pointer is in the way.
func (s Selector) Field(obj any) (reflect.Value, bool) {
	value := reflect.ValueOf(obj)
	for _, step := range s.steps {
		value = reflect.Indirect(value)
		if !value.IsValid() {
			return value, false
		}
		value = value.FieldByIndex(step.index)
	}
	return value, true
}

// Path returns a path without lists.
func (s Selector) Path() *Path { return s.path(nil) }

func (s Selector) walk(value, holder reflect.Value, depth int, indexes []int, visit func(value, holder reflect.Value, indexes []int)) {
	value = reflect.Indirect(value)
	if !value.IsValid() {
		return
	}
	if depth == len(s.steps) {
		visit(value, holder, indexes)
		return
	}
	switch next := s.steps[depth]; next.kind {
	case Field:
		s.walk(value.FieldByIndex(next.index), value, depth+1, indexes, visit)
	case MapKey:
		s.walk(value.MapIndex(reflect.ValueOf(next.name)), holder, depth+1, indexes, visit)
	case ListItem:
		for i := range value.Len() {
			s.walk(value.Index(i), holder, depth+1, append(indexes, i), visit)
		}
	}
}

func (s Selector) path(indexes []int) *Path {
	var path *Path
	for _, step := range s.steps {
		switch step.kind {
		case Field:
			path = path.Child(step.name)
		case MapKey:
			path = path.Key(step.name)
		case ListItem:
			path = path.Index(indexes[0])
			indexes = indexes[1:]
		}
	}
	return path
}

// jsonField finds a field by its JSON name. As in encoding/json, an outer field hides an embedded one.
func jsonField(t reflect.Type, name string) (best reflect.StructField, found bool) {
	if t.Kind() != reflect.Struct {
		return best, false
	}
	for _, member := range reflect.VisibleFields(t) {
		tagged, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if tagged == name && (!found || len(member.Index) < len(best.Index)) {
			best, found = member, true
		}
	}
	return best, found
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
