package body

import (
	"maps"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Document is the spec of one resource, in ASO's spelling.
type Document struct {
	// Home is the object that describes the resource. Some values may come from others.
	Home object.Object
	// Resource is nil unless Home is, or embeds, an ASO object.
	Resource *graph.Resource
	// IsPartial is set for a template, whose absent values a patch may supply.
	IsPartial bool

	// content is the mapping of the spec, or Unknown.
	content any
	origin  *origin
}

// Unknown stands for a value that is not known.
type Unknown struct{}

// Source is where a value comes from.
type Source struct {
	Object object.Object
	Path   *fieldpath.Path
	// IsOpaque is set if the value's parts have no paths of their own, as in a patch that is one text.
	IsOpaque bool
}

// origin is a tree of the Sources that do not follow from their parents'. A node without an Object only leads to others.
type origin struct {
	Source
	children map[string]*origin
}

// New returns a document whose values are at the same names below a path of home.
func New(home object.Object, path *fieldpath.Path, content map[string]any) *Document {
	return &Document{Home: home, content: content, origin: &origin{Source: Source{Object: home, Path: path}}}
}

// Of returns an ASO object's spec with its name in Azure. Nothing is known of one that ASO only reads, since its spec
// is never sent.
func Of(r *graph.Resource) *Document {
	home := r.Home()
	d := New(home, r.Path.Child("spec"), r.Spec)
	d.Resource = r
	d.IsPartial = object.OnlyForClusterClass(object.KindOf(home))
	if name, _ := r.ExplicitName(); name == "" && r.Table != nil && !r.Table.GeneratedName && r.Table.FixedName == "" && !d.IsPartial {
		d.Set(r.Name, Source{Object: home, Path: r.Path.Child("metadata", "name")}, "azureName")
	}
	if r.IsReadOnly() || isVariable(r.OwnPolicy()) || r.HasUnreadSpec {
		d.content = Unknown{}
	}
	return d
}

// Get returns the decoded JSON at a path, or nil.
func (d *Document) Get(names ...string) any {
	value := d.content
	for _, name := range names {
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	return value
}

// Set writes a value, or for nil only says where it would be. It changes no mapping that the document was made from.
func (d *Document) Set(value any, source Source, names ...string) {
	if value != nil {
		d.content = with(d.content, names, value)
	}
	d.origin.at(names).replace(source)
}

// SetUnknown marks a value that another object may supply.
func (d *Document) SetUnknown(names ...string) { d.content = with(d.content, names, Unknown{}) }

// Path is that of the spec in Home.
func (d *Document) Path() *fieldpath.Path { return d.origin.Path }

// AsDocument returns a part of a spec as a document of its own.
func (f Field) AsDocument() *Document {
	part := *f.Document
	part.content = f.raw
	part.origin = &origin{Source: Source{Object: f.Object, Path: f.Path}}
	return &part
}

// with leaves alone what is no mapping, and so stays unknown.
func with(content any, names []string, value any) any {
	if len(names) == 0 {
		return value
	}
	fields, isMapping := content.(map[string]any)
	if !isMapping && content != nil {
		return content
	}
	copied := make(map[string]any, len(fields)+1)
	maps.Copy(copied, fields)
	copied[names[0]] = with(fields[names[0]], names[1:], value)
	return copied
}

func (o *origin) at(names []string) *origin {
	for _, name := range names {
		if o.children == nil {
			o.children = map[string]*origin{}
		}
		if o.children[name] == nil {
			o.children[name] = &origin{}
		}
		o = o.children[name]
	}
	return o
}

func (o *origin) replace(source Source) { *o = origin{Source: source} }

// Patch applies a JSON merge patch in place, so the document must own its content.
func (d *Document) Patch(patch map[string]any, source Source) {
	source.IsOpaque = true
	if fields, isMapping := d.content.(map[string]any); isMapping {
		merge(fields, patch, d.origin, source)
	}
}

func merge(fields, patch map[string]any, origins *origin, source Source) {
	for name, value := range patch {
		own := origins.at([]string{name})
		inner, isPatch := value.(map[string]any)
		existing, isMapping := fields[name].(map[string]any)
		switch {
		case isPatch && isMapping:
			merge(existing, inner, own, source)
		case isPatch:
			own.replace(source)
			existing = map[string]any{}
			fields[name] = existing
			merge(existing, inner, own, source)
		default:
			own.replace(source)
			fields[name] = value
		}
	}
}

// IsKnown reports whether anything is known of the document.
func (d *Document) IsKnown() bool { return d.root().IsKnown() }

// Forget makes the whole document unknown.
func (d *Document) Forget() { d.content = Unknown{} }
