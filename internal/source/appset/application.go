package appset

import (
	"errors"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
)

// finalizer makes Argo CD delete an Application's objects with it.
const finalizer = "resources-finalizer.argocd.argoproj.io"

// overlaid returns the set's template under a generator's own. What that leaves empty or false does not count, and a
// list or a valuesObject is taken whole.
func overlaid(base, own map[string]any) map[string]any {
	merged := maps.Clone(base)
	if merged == nil {
		merged = map[string]any{}
	}
	for key, value := range own {
		inner, isMapping := value.(map[string]any)
		below, isOnMapping := merged[key].(map[string]any)
		list, isList := value.([]any)
		isEmpty := value == nil || reflect.ValueOf(value).IsZero() || isList && len(list) == 0
		switch {
		case isMapping && isOnMapping && key != "valuesObject":
			merged[key] = overlaid(below, inner)
		case !isEmpty || merged[key] == nil:
			merged[key] = value
		}
	}
	return merged
}

// application makes one from a template.
func (r *run) application(template, values map[string]any) (map[string]any, error) {
	// Without parameters, Argo CD takes the template as it is, and does not even add the finalizer.
	var filled any
	var err error
	if len(values) > 0 {
		filled, err = r.fill(template, values, specPath.Child("template"))
	} else {
		filled, err = copyOf(template), r.budget.Weigh(template)
	}
	if err != nil {
		return nil, err
	}
	application := map[string]any{"metadata": map[string]any{}, "spec": mappingAt(filled.(map[string]any), "spec")}
	metadata, written := mappingAt(application, "metadata"), mappingAt(filled.(map[string]any), "metadata")
	for _, key := range []string{"name", "labels", "annotations", "finalizers"} {
		if written[key] != nil {
			metadata[key] = written[key]
		}
	}
	if own, _ := metadata["finalizers"].([]any); len(own) == 0 && len(values) > 0 && !r.set.SyncPolicy.PreserveResourcesOnDeletion {
		metadata["finalizers"] = []any{finalizer}
	}
	if r.set.TemplatePatch != "" {
		if application, err = r.patch(application, values); err != nil {
			return nil, err
		}
	}

	application["apiVersion"], application["kind"] = "argoproj.io/v1alpha1", "Application"
	metadata = mappingAt(application, "metadata")
	delete(metadata, "namespace")
	if r.namespace != "" {
		metadata["namespace"] = r.namespace
	}
	return application, nil
}

// mappingAt returns the mapping under a key, and puts one there if there is none.
func mappingAt(fields map[string]any, key string) map[string]any {
	mapping, _ := fields[key].(map[string]any)
	if mapping == nil {
		mapping = map[string]any{}
		fields[key] = mapping
	}
	return mapping
}

// patchTypes has the fields that a template is likeliest to give the wrong type, such as a number for a text.
type patchTypes struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec struct {
		Source     sourceTypes
		Sources    []sourceTypes
		SyncPolicy struct {
			Automated   struct{ Prune, SelfHeal, AllowEmpty, Enabled bool }
			SyncOptions []string
		}
	}
}

type sourceTypes struct {
	Path, TargetRevision string
	Helm                 struct {
		Values     string
		ValueFiles []string
		Parameters []struct{ Name, Value string }
	}
}

// patch applies the templatePatch, which can change all but the project.
func (r *run) patch(application, values map[string]any) (map[string]any, error) {
	at := specPath.Child("templatePatch")
	text, err := r.fillText(r.set.TemplatePatch, values, at)
	if err != nil {
		return nil, err
	}
	var patch map[string]any
	if err = readYAML([]byte(text), &patch); errors.Is(err, safetemplate.ErrOverBudget) {
		return nil, err
	}
	if err != nil {
		return nil, failure(at, "its templatePatch does not give a YAML mapping")
	}
	if err := r.budget.Weigh(patch); err != nil {
		return nil, err
	}
	if problem := decode(patch, &patchTypes{}, at); problem != nil {
		return nil, failure(at, "in its templatePatch, %s", problem.Text)
	}
	project := mappingAt(application, "spec")["project"]
	patched, err := strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(application, patch, applicationSchema{})
	if errors.Is(err, errInValues) {
		return nil, &Problem{Path: at, Text: err.Error(), Effect: Mistake} // A later release may be able to.
	}
	if err != nil {
		return nil, failure(at, "its templatePatch cannot be applied")
	}
	spec := mappingAt(patched, "spec")
	delete(spec, "project")
	if project != nil {
		spec["project"] = project
	}
	return patched, nil
}

var errInValues = errors.New("its templatePatch and its template both have a list or a mapping under one key of valuesObject, which Argo CD cannot merge")

// applicationSchema says how a patch treats an Application's lists: it adds to the finalizers, and replaces any other.
type applicationSchema struct {
	// field is the key of the mapping that it is for.
	field string
}

func (applicationSchema) Name() string { return "Application" }

func (s applicationSchema) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if s.field == "valuesObject" {
		return nil, strategicpatch.PatchMeta{}, errInValues
	}
	return applicationSchema{field: key}, strategicpatch.PatchMeta{}, nil
}

func (s applicationSchema) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	items, meta, err := s.LookupPatchMetadataForStruct(key)
	if s.field == "metadata" && key == "finalizers" {
		meta.SetPatchStrategies([]string{"merge"})
	}
	return items, meta, err
}
