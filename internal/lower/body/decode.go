package body

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/doc/variables"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Decode fills a struct. A member's tag, like `body:"networkProfile.podCidr"`, is its path below the struct. A member
// is of one of this package's types, or a struct like this one. An embedded Field gets the place of the struct itself.
func Decode[T any](d *Document) *T {
	var typed T
	fill(&typed, d.root())
	return &typed
}

// Read decodes an ASO object, once. Nothing is known of a nil one.
func Read[T any](r *graph.Resource) *T {
	if r == nil {
		return new(T)
	}
	return memo.Get(&r.Memo, reflect.TypeFor[T](), func() *T { return Decode[T](Of(r)) })
}

// At returns the field at a path with dots, of whatever type.
func (d *Document) At(path string) Field { return d.root().below(strings.Split(path, ".")).Field }

// Text returns the text at a path with dots.
func (d *Document) Text(path string) Text {
	var text Text
	text.fillFrom(d.root().below(strings.Split(path, ".")))
	return text
}

// node is a value on the way down a document.
type node struct {
	Field
	// origin is nil once no more Sources lie below.
	origin *origin
}

func (d *Document) root() node {
	return node{Field: Field{Document: d, Object: d.Home, Path: d.origin.Path}, origin: d.origin}.holding(d.content)
}

func isVariable(text string) bool { return variables.In(text) }

// holding gives the node its value.
func (n node) holding(raw any) node {
	n.raw = raw
	text, isText := raw.(string)
	_, isUnknown := raw.(Unknown)
	isEmpty := raw == nil || isText && text == ""
	switch {
	case isUnknown, isText && isVariable(text), isEmpty && n.Document.IsPartial:
		n.state = unknown
	case isEmpty:
		n.state = absent
	default:
		n.state = known
	}
	return n
}

func (n node) child(step fieldpath.Step) node {
	fields, isMapping := n.raw.(map[string]any)
	child := n.step(step).holding(fields[step.Name])
	if !isMapping && !n.IsAbsent() {
		child.state = unknown
	}
	return child
}

func (n node) step(step fieldpath.Step) node {
	if !n.isOpaque {
		n.Path = n.Path.Then(step)
	}
	if n.origin != nil {
		n.origin = n.origin.children[step.Text()]
	}
	if n.origin != nil && n.origin.Object != nil {
		n.Object = n.origin.Object
		n.Path = n.origin.Path
		n.isOpaque = n.origin.IsOpaque
	}
	return n
}

func (n node) below(names []string) node {
	for _, name := range names {
		n = n.child(fieldpath.Step{Name: name})
	}
	return n
}

// as returns the node's value if it has the type. Any other is the schema's to report, and unknown here.
func as[T any](n node) (Field, T) {
	value, fits := n.raw.(T)
	if n.IsSet() && !fits {
		n.state = unknown
	}
	if !n.IsSet() {
		var zero T
		return n.Field, zero
	}
	return n.Field, value
}

type filler interface {
	fillFrom(n node)
}

func (t *Text) fillFrom(n node) { t.Field, t.Value = as[string](n) }
func (i *Int) fillFrom(n node)  { i.Field, i.Value = as[int64](n) }
func (b *Bool) fillFrom(n node) { b.Field, b.Value = as[bool](n) }

func (f *Number) fillFrom(n node) {
	if whole, isWhole := n.raw.(int64); isWhole {
		n.raw = float64(whole)
	}
	f.Field, f.Value = as[float64](n)
}

func (l *List[T]) fillFrom(n node) {
	var items []any
	l.Field, items = as[[]any](n)
	if l.IsSet() && len(items) == 0 {
		l.Field = n.holding(nil).Field
	}
	l.Items = make([]T, len(items))
	for i, item := range items {
		fill(&l.Items[i], n.step(fieldpath.Step{Kind: fieldpath.ListItem, Index: i}).holding(item))
	}
}

func (m *Map[T]) fillFrom(n node) {
	var fields map[string]any
	m.Field, fields = as[map[string]any](n)
	m.Entries = make([]Entry[T], len(fields))
	for i, key := range slices.Sorted(maps.Keys(fields)) {
		m.Entries[i].Key = key
		fill(&m.Entries[i].Value, n.child(fieldpath.Step{Kind: fieldpath.MapKey, Name: key}))
	}
}

func (r *Reference) fillFrom(n node) {
	var fields map[string]any
	r.Field, fields = as[map[string]any](n)
	r.ResourceReference = object.ReadReference(fields)
	namesNothing := r.IsSet() && r.ARMID == "" && r.Name == "" && fields["wellKnownName"] == nil
	if namesNothing || isVariable(r.ARMID) || isVariable(r.Name) {
		r.state = unknown
	}
}

// fill takes a pointer.
func fill(target any, n node) {
	switch target := target.(type) {
	case *Field:
		*target = n.Field
	case filler:
		target.fillFrom(n)
	default:
		value := reflect.ValueOf(target).Elem()
		if _, isMapping := n.raw.(map[string]any); n.IsSet() && !isMapping {
			n.state = unknown
		}
		for _, m := range membersOf(value.Type()) {
			fill(value.Field(m.index).Addr().Interface(), n.below(m.names))
		}
	}
}

type member struct {
	index int
	// names is empty for an embedded member.
	names []string
}

var members sync.Map

func membersOf(t reflect.Type) []member {
	if cached, found := members.Load(t); found {
		return cached.([]member)
	}
	var list []member
	for i := range t.NumField() {
		if path, isTagged := t.Field(i).Tag.Lookup("body"); isTagged {
			list = append(list, member{index: i, names: strings.Split(path, ".")})
		} else if t.Field(i).Anonymous {
			list = append(list, member{index: i})
		}
	}
	members.Store(t, list)
	return list
}
