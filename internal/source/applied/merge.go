package applied

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-armguard/armguard/internal/plan"
)

// fieldSet is a tree of managedFields. It is nil for a field that is not in the set, and empty for one that is in it whole.
type fieldSet map[string]fieldSet

// clientSideAppliers are the field managers that apply manifests without server-side apply.
var clientSideAppliers = []string{"kubectl-client-side-apply", "argocd-controller", "helm", "helm-controller"}

// appliedFields returns the fields that came from a manifest, and so go when it no longer has them.
func appliedFields(obj metav1.Object) fieldSet {
	all := fieldSet{"f:kind": {}}
	for _, entry := range obj.GetManagedFields() {
		isController := strings.HasPrefix(entry.Manager, "capi-") || strings.HasPrefix(entry.Manager, "capz-")
		isServerSide := entry.Operation == metav1.ManagedFieldsOperationApply
		applies := isServerSide && !isController || slices.Contains(clientSideAppliers, entry.Manager)
		if !applies || entry.Subresource != "" || entry.FieldsV1 == nil {
			continue
		}
		var own fieldSet
		if json.Unmarshal(entry.FieldsV1.Raw, &own) == nil {
			all.add(own)
		}
	}
	return all
}

func (s fieldSet) add(other fieldSet) {
	for name, inner := range other {
		if s[name] == nil {
			s[name] = fieldSet{}
		}
		s[name].add(inner)
	}
}

func (s fieldSet) isWhole() bool { return s != nil && len(s) == 0 }

func (s fieldSet) field(name string) fieldSet {
	if s.isWhole() {
		return s
	}
	return s["f:"+name]
}

// entry finds a list's entry by the fields that are its key.
func (s fieldSet) entry(entry any) fieldSet {
	if s.isWhole() {
		return s
	}
	fields, _ := entry.(map[string]any)
	for name, inner := range s {
		var key map[string]any
		text, isKey := strings.CutPrefix(name, "k:")
		if !isKey || json.Unmarshal([]byte(text), &key) != nil {
			continue
		}
		if hasKey(fields, key) {
			return inner
		}
	}
	return nil
}

// hasKey compares values as JSON, since a number is a float64 in the key and an int64 in the entry.
func hasKey(entry, key map[string]any) bool {
	for name, value := range key {
		want, _ := json.Marshal(value) // Both were decoded from JSON.
		got, _ := json.Marshal(entry[name])
		if !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}

// merge returns what the API server stores: the wanted fields, and those stored ones that no manifest has set.
func merge(stored, wanted map[string]any, applied fieldSet) map[string]any {
	merged := make(map[string]any, len(stored))
	for name, value := range stored {
		inner, isMapping := value.(map[string]any)
		switch owned := applied.field(name); {
		case owned == nil:
			merged[name] = value
		case isMapping:
			if left := merge(inner, nil, owned); len(left) > 0 {
				merged[name] = left
			}
		}
	}
	for name, value := range wanted {
		merged[name] = mergeValue(stored[name], value, applied.field(name))
	}
	return merged
}

func mergeValue(stored, wanted any, applied fieldSet) any {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, _ := stored.(map[string]any)
		return merge(fields, wanted, applied)
	case []any:
		entries, _ := stored.([]any)
		return mergeEntries(entries, wanted, applied)
	}
	return wanted
}

func mergeEntries(stored, wanted []any, applied fieldSet) []any {
	if applied == nil || applied.isWhole() {
		return wanted
	}
	storedNames, names := plan.EntryNames(stored, wanted)
	merged := slices.Clone(wanted)
	for i, entry := range stored {
		owned := applied.entry(entry)
		_, isMapping := entry.(map[string]any)
		if at := slices.Index(names, storedNames[i]); at >= 0 {
			merged[at] = mergeValue(entry, wanted[at], owned)
		} else if owned == nil && isMapping {
			merged = append(merged, entry)
		}
	}
	return merged
}
