package offline

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
)

// NeededCRDs returns the pattern for the set's ASO kinds that CAPZ does not install.
func (s *Set) NeededCRDs() string {
	needed := sets.New[string]()
	for _, entry := range s.Entries {
		var resources []*object.ASO
		switch obj := entry.Object.(type) {
		case *object.ASO:
			resources = []*object.ASO{obj}
		case *object.Bundle:
			resources = obj.Resources
		}
		for _, resource := range resources {
			if name := crdpattern.NameOf(object.KindOf(resource)); !crdpattern.InstalledByCAPZ().Matches(name) {
				needed.Insert(name)
			}
		}
	}
	return strings.Join(sets.List(needed), ";")
}

// LoadCRDNames returns the "group/Kind" of each CustomResourceDefinition in the inputs, all of which must be readable.
func LoadCRDNames(paths []string, stdin io.Reader) ([]string, error) {
	files, unreadable := manifest.Read(paths, stdin)
	names := sets.New[string]()
	for _, file := range files {
		for _, chunk := range manifest.Split(file) {
			documents, err := chunk.Parse()
			if err != nil {
				unreadable = append(unreadable, err)
			}
			for _, document := range documents {
				group, _, _ := unstructured.NestedString(document.Content, "spec", "group")
				kind, _, _ := unstructured.NestedString(document.Content, "spec", "names", "kind")
				if document.Content["kind"] == "CustomResourceDefinition" && group != "" && kind != "" {
					names.Insert(crdpattern.NameOf(schema.GroupKind{Group: group, Kind: kind}))
				}
			}
		}
	}
	var errs []error
	for _, err := range unreadable {
		errs = append(errs, err)
	}
	if len(errs) == 0 && len(names) == 0 {
		errs = append(errs, fmt.Errorf("%s: no CustomResourceDefinitions found", strings.Join(paths, ", ")))
	}
	return sets.List(names), errors.Join(errs...)
}
