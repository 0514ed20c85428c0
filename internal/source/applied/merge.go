package applied

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/capz-armguard/armguard/internal/plan"
)

// clientSideAppliers are the field managers that apply manifests without server-side apply.
var clientSideAppliers = []string{"kubectl-client-side-apply", "argocd-controller", "helm", "helm-controller"}

// appliedFields returns the fields that came from a manifest, and so go when it no longer has them.
func appliedFields(obj metav1.Object) *fieldpath.Set {
	all := fieldpath.NewSet(fieldpath.MakePathOrDie("kind"))
	for _, entry := range obj.GetManagedFields() {
		isController := strings.HasPrefix(entry.Manager, "capi-") || strings.HasPrefix(entry.Manager, "capz-")
		isServerSide := entry.Operation == metav1.ManagedFieldsOperationApply
		applies := isServerSide && !isController || slices.Contains(clientSideAppliers, entry.Manager)
		if !applies || entry.Subresource != "" || entry.FieldsV1 == nil {
			continue
		}
		own := fieldpath.NewSet()
		if own.FromJSON(bytes.NewReader(entry.FieldsV1.Raw)) == nil {
			all = all.Union(own)
		}
	}
	return all
}

// below returns what a set has of a field or an entry: nil if it lacks that, and an empty set if it has it whole.
func below(set *fieldpath.Set, step fieldpath.PathElement) *fieldpath.Set {
	if set == nil || set.Empty() {
		return set
	}
	if inner, hasParts := set.Children.Get(step); hasParts {
		return inner
	}
	if set.Members.Has(step) {
		return fieldpath.NewSet()
	}
	return nil
}

// belowEntry finds a list's entry by the fields that are its key.
func belowEntry(set *fieldpath.Set, entry any) *fieldpath.Set {
	fields, _ := entry.(map[string]any)
	differs := func(key value.Field) bool { return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name])) }
	for _, step := range slices.AppendSeq(slices.Collect(set.Children.All()), set.Members.All()) {
		if step.Key != nil && !slices.ContainsFunc(*step.Key, differs) {
			return below(set, step)
		}
	}
	return nil
}

// merge returns what the API server stores: the wanted fields, and those stored ones that no manifest has set.
func merge(stored, wanted map[string]any, applied *fieldpath.Set) map[string]any {
	merged := make(map[string]any, len(stored))
	for name, field := range stored {
		inner, isMapping := field.(map[string]any)
		switch owned := below(applied, fieldpath.FieldNameElement(name)); {
		case owned == nil:
			merged[name] = field
		case isMapping:
			if left := merge(inner, nil, owned); len(left) > 0 {
				merged[name] = left
			}
		}
	}
	for name, field := range wanted {
		merged[name] = mergeValue(stored[name], field, below(applied, fieldpath.FieldNameElement(name)))
	}
	return merged
}

func mergeValue(stored, wanted any, applied *fieldpath.Set) any {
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

func mergeEntries(stored, wanted []any, applied *fieldpath.Set) []any {
	if applied == nil || applied.Empty() {
		return wanted
	}
	storedNames, names := plan.EntryNames(stored, wanted)
	merged := slices.Clone(wanted)
	for i, entry := range stored {
		owned := belowEntry(applied, entry)
		_, isMapping := entry.(map[string]any)
		if at := slices.Index(names, storedNames[i]); at >= 0 {
			merged[at] = mergeValue(entry, wanted[at], owned)
		} else if owned == nil && isMapping {
			merged = append(merged, entry)
		}
	}
	return merged
}
