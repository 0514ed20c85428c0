package variables

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// readSpecs are the kinds around CAPZ's whose whole specs rules read. The others are mostly scripts.
var readSpecs = []schema.GroupKind{
	object.ClusterKind, object.ClusterClassKind, object.MachineDeploymentKind, object.MachinePoolKind,
	object.MachineHealthCheckKind, object.KubeadmControlPlaneKind,
}

// walkCAPI looks into the fields that walk passes over, where only some variables count.
func (s *Set) walkCAPI(kind schema.GroupKind, content map[string]any, violations []crdschema.Violation) {
	spec := fieldpath.New("spec")
	if slices.Contains(readSpecs, kind) {
		eachText(content["spec"], spec, func(text string, path *fieldpath.Path) {
			switch {
			case s.Covers(path):
			case kind == object.ClusterKind && path.Has("variables"):
				s.add(findInLine(text), path)
			case path.Has(nameTemplates...) && strings.Contains(text, " "):
				s.add(findIn(text, braced), path)
			case path.Has(nameTemplates...):
				s.add(findInLine(text), path)
			case kind == object.ClusterClassKind && path.Has("patches", "variables") && !path.Has(freeText...):
				s.add(findInLine(text), path)
			}
		})
	}
	if kind.Group == object.ControlPlaneGroup && !slices.Contains(readSpecs, kind) {
		for _, name := range []string{"machineTemplate", "infrastructureRef", "infrastructureTemplate", "version"} {
			s.walk(spec.Child(name).ValueIn(content), spec.Child(name))
		}
	}
	// A value that the CRD refuses is no script.
	for _, v := range violations {
		if text, _ := v.Path.ValueIn(content).(string); !s.Covers(v.Path) {
			s.add(find(text), v.Path)
		}
	}
}

// nameTemplates are the fields that hold Go templates for names.
var nameTemplates = []string{"naming", "namingStrategy", "infrastructureNamingStrategy", "machineNaming", "machineNamingStrategy"}

// freeText are the fields of a class's patches and variables that are prose, code, or values for other objects. Those
// values are looked at once they are rendered.
var freeText = []string{"value", "template", "enabledIf", "description", "example", "pattern", "x-metadata", "metadata"}

// eachText visits the texts inside a value that could hold a variable.
func eachText(value any, path *fieldpath.Path, visit func(string, *fieldpath.Path)) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachText(item, path.Index(i), visit)
		}
	case map[string]any:
		for name, child := range value {
			eachText(child, path.Child(name), visit)
		}
	case string:
		if strings.Contains(value, "$") {
			visit(value, path)
		}
	}
}
