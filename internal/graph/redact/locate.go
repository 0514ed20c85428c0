package redact

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/asoversion"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Schemas finds the fields of objects. It holds the user's own CRDs, and has the built-in ones for all other kinds.
type Schemas crdschema.Definitions

// SchemasOf takes the user's CRDs from ASO objects that have been resolved.
func SchemasOf(resources []*graph.Resource) Schemas {
	schemas := Schemas{}
	for _, r := range resources {
		schemas[object.KindOf(r)] = r.Definition()
	}
	return schemas
}

// Field returns the field at a path of an object, which may lead into one that it embeds.
func (s Schemas) Field(obj object.Object, path *fieldpath.Path) Field {
	var start *fieldpath.Path
	own, newest := s.of(obj.GetObjectKind().GroupVersionKind())
	if managed, isASOManaged := obj.(*object.ASOManaged); isASOManaged && path.Within(managed.ResourcesPath) && !path.Equal(managed.ResourcesPath) {
		start = fieldpath.Of(path.Steps()[:len(managed.ResourcesPath.Steps())+1]...)
		own, newest = crdschema.AnyKind(), nil
		if entry := entryAt(managed, start); entry != nil {
			own, newest = s.of(entry.GroupVersionKind())
		}
	}
	steps := path.Steps()[len(start.Steps()):]
	follow := func(root *crdschema.Schema) Field {
		field := Field{Path: start, schema: root}
		if root == nil {
			field.standing = undescribed
		}
		for _, step := range steps {
			field = field.child(step)
		}
		return field
	}
	field := follow(cmp.Or(own, newest))
	if field.IsUnknown() && newest != nil {
		// A plan compares Cluster API's objects in their newest version, and CAPZ adds fields to ASO's.
		if inNewest := follow(newest); !inNewest.IsUnknown() {
			return inNewest
		}
	}
	return field
}

// of returns the schemas of a version and of the kind's newest one. Either may be nil.
func (s Schemas) of(kind schema.GroupVersionKind) (own, newest *crdschema.Schema) {
	if definition := cmp.Or(s[kind.GroupKind()], crdschema.OfASO(kind.GroupKind())); definition != nil {
		return definition.Version(kind.Version), definition.Version(asoversion.Newest(definition.Versions()))
	}
	return crdschema.Of(kind), crdschema.ForCAPI(kind.GroupKind().WithVersion(newestOfCAPI))
}

const newestOfCAPI = "v1beta2"

// entryAt returns nil for an entry that is not ASO's, or that is gone.
func entryAt(managed *object.ASOManaged, path *fieldpath.Path) *object.ASO {
	i, isFound := slices.BinarySearchFunc(managed.Resources, path, func(entry *object.ASO, path *fieldpath.Path) int {
		return fieldpath.Compare(entry.Path, path)
	})
	if !isFound {
		return nil
	}
	return managed.Resources[i]
}
