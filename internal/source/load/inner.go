package load

import (
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/mentions"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// findAzureObject returns the path of the first object of CAPZ or ASO inside a value, written out or as text, or nil
// if there is none. A reference to such an object has neither spec nor metadata, and does not count.
func findAzureObject(value any, path *fieldpath.Path) *fieldpath.Path {
	switch value := value.(type) {
	case string:
		if hasBody.MatchString(value) && mentions.AzureObject([]byte(value)) {
			return path
		}
	case []any:
		for i, item := range value {
			if found := findAzureObject(item, path.Index(i)); found != nil {
				return found
			}
		}
	case map[string]any:
		if path != nil && isAzureObject(value) {
			return path
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			// kubectl keeps a copy of the whole object in an annotation.
			if name == corev1.LastAppliedConfigAnnotation {
				continue
			}
			if found := findAzureObject(value[name], path.Child(name)); found != nil {
				return found
			}
		}
	}
	return nil
}

var hasBody = regexp.MustCompile(`(?s)\bapiVersion"?:.*\b(spec|metadata)"?:`)

func isAzureObject(content map[string]any) bool {
	kind := (&unstructured.Unstructured{Object: content}).GroupVersionKind()
	isCAPZ := object.IsAzureInfrastructure(kind.GroupKind())
	return (isCAPZ || asokinds.IsASO(kind)) && (content["spec"] != nil || content["metadata"] != nil)
}
