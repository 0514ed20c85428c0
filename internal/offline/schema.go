package offline

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/schema"
)

// checkAfterDefaulting validates what the API server would: the object after CAPZ's mutating webhook. That webhook
// writes the whole Go struct back, so it also supplies an empty value for many a required field.
func checkAfterDefaulting(crd *schema.Schema, content map[string]any, obj object.Object) ([]*rule.Finding, error) {
	found := crd.Check(content)
	if len(found) > 0 && defaults.MutatedByCAPZ(object.KindOf(obj)) {
		defaulted, err := object.Decode(content)
		if err != nil {
			return nil, err
		}
		defaults.CAPZ(defaulted)
		written, err := runtime.DefaultUnstructuredConverter.ToUnstructured(defaulted)
		if err != nil {
			return nil, fmt.Errorf("applying CAPZ's defaults: %w", err)
		}
		overlay(content, written)
		if cluster, ok := defaulted.(*infrav1.AzureCluster); ok && cluster.Spec.NetworkSpec.APIServerLB == nil {
			unstructured.RemoveNestedField(content, "spec", "networkSpec", "apiServerLB") // The one field that CAPZ drops.
		}
		crd.Prepare(content)
		found = crd.Check(content)
	}
	if obj.GetName() == "" && obj.GetGenerateName() == "" {
		found = append(found, &rule.Finding{
			Rule: schema.RequiredRule, Severity: rule.Error, Path: field.NewPath("metadata", "name"),
			Problem: "the object has no name", Remedy: "set it",
		})
	}
	return found, nil
}

// overlay writes top over base and removes nothing, like the patch of a controller-runtime defaulter.
func overlay(base, top any) any {
	switch top := top.(type) {
	case map[string]any:
		if fields, ok := base.(map[string]any); ok {
			for name, value := range top {
				fields[name] = overlay(fields[name], value)
			}
			return fields
		}
	case []any:
		items, _ := base.([]any)
		for i := range min(len(items), len(top)) {
			top[i] = overlay(items[i], top[i])
		}
	}
	return top
}
