package capi

import (
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Content decodes an object's JSON. It is nil if none was kept.
func Content(obj object.Object) map[string]any {
	var content map[string]any
	_ = json.Unmarshal(object.JSONOf(obj), &content) // It was encoded from such a map.
	return content
}

// otherNames are where v1beta1 has a field, and what a field is really called where a webhook has another name for it.
var otherNames = map[string][]string{
	"class":             {"classRef"},
	"classRef":          {"class"},
	"enable":            {"enabled"},
	"healthCheck":       {"machineHealthCheck"},
	"infrastructure":    {"infrastructureRef"},
	"kubernetesVersion": {"kubernetesVersions"},
	"machineNaming":     {"machineNamingStrategy"},
	"naming":            {"namingStrategy"},
	"ref":               {"templateRef"},
	"rollout":           {"rolloutStrategy", "strategy"},
	"templateRef":       {"ref"},
}

var pathStep = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)

// WrittenPath finds a field of v1beta2, given as text, in an object of either version.
func WrittenPath(obj object.Object, field string) *fieldpath.Path {
	return writtenPath(Content(obj), field)
}

// writtenPath goes as far as the object does, and one step further for a field that is missing. Cluster API names a
// list's items by their position or by their names.
func writtenPath(content map[string]any, field string) *fieldpath.Path {
	var path *fieldpath.Path
	steps := pathStep.FindAllStringSubmatch(field, -1)
	for i, step := range steps {
		name, isBracketed := step[0], step[0][0] == '['
		if isBracketed {
			name = step[1]
		}
		var next *fieldpath.Path
		switch value := path.ValueIn(content).(type) {
		case []any:
			next = itemPath(path, value, name)
		case map[string]any:
			next = fieldPath(path, value, name, isBracketed)
			if next == nil && !isBracketed && i == len(steps)-1 {
				return path.Child(name)
			}
			if next == nil && isWrapper(name) {
				continue
			}
		}
		if next == nil {
			break
		}
		path = next
	}
	return path
}

// isWrapper is true for a level that only one of the versions has.
func isWrapper(name string) bool { return name == "template" || name == "spec" || name == "strategy" }

func itemPath(list *fieldpath.Path, items []any, name string) *fieldpath.Path {
	index := slices.IndexFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["name"] == name || fields["name"] == nil && fields["class"] == name
	})
	if position, err := strconv.Atoi(name); index < 0 && err == nil && position < len(items) {
		index = position
	}
	if index < 0 {
		return nil
	}
	return list.Index(index)
}

func fieldPath(parent *fieldpath.Path, fields map[string]any, name string, isKey bool) *fieldpath.Path {
	if _, found := fields[name]; found && isKey {
		return parent.Key(name)
	}
	for _, candidate := range append([]string{name}, otherNames[name]...) {
		if _, found := fields[candidate]; found {
			return parent.Child(candidate)
		}
	}
	// In v1beta1, a class has most of what it says about workers under "template".
	if template, _ := fields["template"].(map[string]any); fields["class"] != nil && template[name] != nil {
		return parent.Child("template", name)
	}
	return nil
}
