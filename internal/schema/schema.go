// Package schema does offline what the API server does with CAPZ's CRDs: prune, default and validate.
//
// The API server's own validator needs several times as long and cannot suggest names. The generator refuses any
// keyword that this one does not implement.
package schema

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

// Schema is the part of OpenAPI that CAPZ's CRDs use.
type Schema struct {
	Type                 string             `json:"type,omitempty"`
	Format               string             `json:"format,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	AdditionalProperties *Schema            `json:"additionalProperties,omitempty"`
	Items                *Schema            `json:"items,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Default              any                `json:"default,omitempty"`
	Nullable             bool               `json:"nullable,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Pattern              string             `json:"pattern,omitempty"`
	Minimum              *int64             `json:"minimum,omitempty"`
	Maximum              *int64             `json:"maximum,omitempty"`
	MinLength            *int64             `json:"minLength,omitempty"`
	MaxLength            *int64             `json:"maxLength,omitempty"`
	MinItems             *int64             `json:"minItems,omitempty"`
	MaxItems             *int64             `json:"maxItems,omitempty"`
	IntOrString          bool               `json:"x-kubernetes-int-or-string,omitempty"`
	PreserveUnknown      bool               `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	ListType             string             `json:"x-kubernetes-list-type,omitempty"`
	ListMapKeys          []string           `json:"x-kubernetes-list-map-keys,omitempty"`

	pattern   *regexp.Regexp
	defaulted []string
}

//go:embed crds/*.json
var crds embed.FS

// schemas parses each file on first use, which keeps start-up short.
var schemas = sync.OnceValue(func() map[kschema.GroupVersionKind]func() *Schema {
	entries, err := crds.ReadDir("crds")
	if err != nil {
		panic(err)
	}
	all := map[kschema.GroupVersionKind]func() *Schema{}
	for _, entry := range entries {
		gvk, _ := kschema.ParseKindArg(strings.TrimSuffix(entry.Name(), ".json"))
		all[*gvk] = sync.OnceValue(func() *Schema { return load(path.Join("crds", entry.Name())) })
	}
	return all
})

// For returns the schema of one of CAPZ's or armguard's kinds, or nil if there is no such kind and version.
func For(kind kschema.GroupVersionKind) *Schema {
	if schema, found := schemas()[kind]; found {
		return schema()
	}
	return nil
}

// Served lists every kind and version that has a schema, sorted.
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

func load(file string) *Schema {
	var root Schema
	data, err := crds.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &root)
	}
	if err != nil {
		panic(fmt.Errorf("embedded schema %s: %w", file, err))
	}
	root.Properties["metadata"] = objectMeta()
	root.compile()
	return &root
}

// objectMeta stands in for the check that the API server makes in code, not by the CRD.
func objectMeta() *Schema {
	text, integer, time := &Schema{Type: "string"}, &Schema{Type: "integer"}, &Schema{Type: "string", Format: "date-time"}
	texts := &Schema{Type: "object", AdditionalProperties: text}
	objects := &Schema{Type: "array", Items: &Schema{Type: "object", PreserveUnknown: true}}
	return &Schema{Type: "object", Properties: map[string]*Schema{
		"name": text, "generateName": text, "namespace": text, "uid": text, "resourceVersion": text, "selfLink": text,
		"generation": integer, "deletionGracePeriodSeconds": integer, "creationTimestamp": time, "deletionTimestamp": time,
		"labels": texts, "annotations": texts, "ownerReferences": objects, "managedFields": objects,
		"finalizers": {Type: "array", Items: text},
	}}
}

func (s *Schema) compile() {
	if s == nil {
		return
	}
	if s.Pattern != "" {
		s.pattern = regexp.MustCompile(s.Pattern)
	}
	for name, property := range s.Properties {
		property.compile()
		if property.Default != nil {
			s.defaulted = append(s.defaulted, name)
		}
	}
	s.AdditionalProperties.compile()
	s.Items.compile()
}

// child returns the schema of an object's field, or nil for a field that it does not have.
func (s *Schema) child(name string) *Schema {
	if property, found := s.Properties[name]; found {
		return property
	}
	return s.AdditionalProperties
}
