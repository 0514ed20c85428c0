package crdschema

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

// crds has a file for each kind and version of CAPZ and armguard. aso has one for each of ASO's groups, in which a
// line is "KIND VERSION SCHEMA", with the schema of the spec. capi is like crds, for Cluster API, whose schemas have CEL.
//
//go:embed crds/*.json aso/*.txt capi/*.json
var embedded embed.FS

var (
	schemas     = schemasIn("crds", parse)
	capiSchemas = schemasIn("capi", parseWithCEL)
)

// schemasIn parses each file of a folder on first use, which keeps start-up short.
func schemasIn(dir string, read func([]byte) *Schema) func() map[kschema.GroupVersionKind]func() *Schema {
	return sync.OnceValue(func() map[kschema.GroupVersionKind]func() *Schema {
		all := map[kschema.GroupVersionKind]func() *Schema{}
		for _, entry := range must(embedded.ReadDir(dir)) {
			gvk, _ := kschema.ParseKindArg(strings.TrimSuffix(entry.Name(), ".json"))
			all[*gvk] = sync.OnceValue(func() *Schema {
				return asRoot(read(must(embedded.ReadFile(path.Join(dir, entry.Name())))))
			})
		}
		return all
	})
}

func parseWithCEL(text []byte) *Schema {
	var props apiextensionsv1.JSONSchemaProps
	must(&props, json.Unmarshal(text, &props))
	return must(convert(&props, true))
}

// For returns the schema of one of CAPZ's or armguard's kinds, or nil if there is no such kind and version.
func For(kind kschema.GroupVersionKind) *Schema {
	if schema, found := schemas()[kind]; found {
		return schema()
	}
	return nil
}

// Served lists every kind and version that For knows, sorted.
func Served() []kschema.GroupVersionKind {
	var kinds []kschema.GroupVersionKind
	for kind := range schemas() {
		kinds = append(kinds, kind)
	}
	slices.SortFunc(kinds, func(a, b kschema.GroupVersionKind) int {
		return strings.Compare(a.Kind+" "+a.Version, b.Kind+" "+b.Version)
	})
	return kinds
}

// ForCAPI is For for Cluster API's own kinds.
func ForCAPI(kind kschema.GroupVersionKind) *Schema {
	if schema, found := capiSchemas()[kind]; found {
		return schema()
	}
	return nil
}

// asoGroups reads a group's file on first use, and parses a line only when its version is asked for.
var asoGroups = sync.OnceValue(func() map[string]func() Definitions {
	groups := map[string]func() Definitions{}
	for _, entry := range must(embedded.ReadDir("aso")) {
		group := strings.TrimSuffix(entry.Name(), ".txt")
		groups[group] = sync.OnceValue(func() Definitions { return readASOGroup(group) })
	}
	return groups
})

func readASOGroup(group string) Definitions {
	definitions := Definitions{}
	for line := range bytes.Lines(must(embedded.ReadFile("aso/" + group + ".txt"))) {
		parts := bytes.SplitN(line, []byte(" "), 3)
		kind := kschema.GroupKind{Group: group, Kind: string(parts[0])}
		if definitions[kind] == nil {
			definitions[kind] = &Definition{Origin: BuiltIn, versions: map[string]func() *Schema{}}
		}
		definitions[kind].versions[string(parts[1])] = sync.OnceValue(func() *Schema {
			return asRoot(&Schema{Type: "object", Properties: map[string]*Schema{
				"spec":   parse(parts[2]),
				"status": {PreserveUnknown: true},
			}})
		})
	}
	return definitions
}

// OfASO returns the built-in definition of one of ASO's kinds, or nil. It lacks ASO's storage versions.
func OfASO(kind kschema.GroupKind) *Definition {
	if group := asoGroups()[kind.Group]; group != nil {
		return group()[kind]
	}
	return nil
}

// AnyKind returns the schema that every object fits: its type, its metadata, and anything else.
func AnyKind() *Schema { return anyKind() }

var anyKind = sync.OnceValue(func() *Schema { return asRoot(&Schema{Type: "object", PreserveUnknown: true}) })

func parse(data []byte) *Schema {
	var schema Schema
	return must(&schema, json.Unmarshal(data, &schema))
}

// must is for embedded data, in which a mistake is a bug that the tests show.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("embedded schemas: %w", err))
	}
	return value
}

// AllKinds lists every kind and version that has a built-in schema.
func AllKinds() []kschema.GroupVersionKind {
	kinds := slices.AppendSeq(Served(), maps.Keys(capiSchemas()))
	for _, group := range asoGroups() {
		for kind, definition := range group() {
			for version := range definition.versions {
				kinds = append(kinds, kind.WithVersion(version))
			}
		}
	}
	slices.SortFunc(kinds, func(a, b kschema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return kinds
}

// Of returns the built-in schema of any kind, or nil.
func Of(kind kschema.GroupVersionKind) *Schema {
	return cmp.Or(For(kind), ForCAPI(kind), OfASO(kind.GroupKind()).Version(kind.Version))
}
