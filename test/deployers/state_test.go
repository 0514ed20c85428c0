//go:build deployers && linux

package deployers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// state is what the cluster holds of one run.
type state []*unstructured.Unstructured

// watchedKinds has each cause before its effects, so that a state never shows a deletion as over while it still spreads.
var watchedKinds = []metav1.TypeMeta{
	{APIVersion: "v1", Kind: "Namespace"},
	{APIVersion: "v1", Kind: "ConfigMap"},
	{APIVersion: "source.toolkit.fluxcd.io/v1", Kind: "GitRepository"},
	{APIVersion: "source.toolkit.fluxcd.io/v1", Kind: "HelmChart"},
	{APIVersion: "kustomize.toolkit.fluxcd.io/v1", Kind: "Kustomization"},
	{APIVersion: "helm.toolkit.fluxcd.io/v2", Kind: "HelmRelease"},
	{APIVersion: "argoproj.io/v1alpha1", Kind: "ApplicationSet"},
	{APIVersion: "argoproj.io/v1alpha1", Kind: "Application"},
	{APIVersion: "resources.azure.com/v1api20200601", Kind: "ResourceGroup"},
	{APIVersion: "infrastructure.cluster.x-k8s.io/v1beta1", Kind: "AzureCluster"},
}

// kindsIn leaves out those that a scenario has no use for, since the API server is what the suite waits for.
func kindsIn(s scenario) []metav1.TypeMeta {
	text := s.String()
	madeBy := map[string]string{"HelmChart": "HelmRelease"}
	return slices.DeleteFunc(slices.Clone(watchedKinds), func(kind metav1.TypeMeta) bool {
		return !strings.Contains(text, "kind: "+cmp.Or(madeBy[kind.Kind], kind.Kind))
	})
}

func (r *run) observe(ctx context.Context) (state, error) {
	var s state
	for _, kind := range r.kinds {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": kind.APIVersion, "kind": kind.Kind + "List"}}
		if err := r.Admin.List(ctx, list, client.MatchingLabels{cluster.ScenarioLabel: r.id}); err != nil {
			return nil, err
		}
		for i := range list.Items {
			s = append(s, &list.Items[i])
		}
	}
	return s, nil
}

func (s state) of(kinds ...string) state {
	return s.where(func(obj *unstructured.Unstructured) bool { return slices.Contains(kinds, obj.GetKind()) })
}

func (s state) where(holds func(*unstructured.Unstructured) bool) state {
	return slices.DeleteFunc(slices.Clone(s), func(obj *unstructured.Unstructured) bool { return !holds(obj) })
}

func (s state) deployers() state {
	return s.of("Kustomization", "HelmRelease", "ApplicationSet", "Application")
}

// isCollecting reports whether the garbage collector or the namespace controller has work left.
func (s state) isCollecting() bool {
	for _, obj := range s.of("Application") {
		owner := metav1.GetControllerOf(obj)
		if owner != nil && !isDeleting(obj) && !slices.ContainsFunc(s, func(set *unstructured.Unstructured) bool { return set.GetUID() == owner.UID }) {
			return true
		}
	}
	return slices.ContainsFunc(s.of("Namespace", "ResourceGroup", "AzureCluster"), isDeleting)
}

// inputs changes with all that Flux reads beside a deployer's own spec.
func (s state) inputs() string {
	var all strings.Builder
	for _, obj := range s.of("GitRepository", "ConfigMap") {
		fmt.Fprintln(&all, obj.GetName(), textAt(obj, "status", "artifact", "digest"), obj.Object["data"])
	}
	return all.String()
}

func isDeleting(obj *unstructured.Unstructured) bool { return obj.GetDeletionTimestamp() != nil }

func textAt(obj *unstructured.Unstructured, path ...string) string {
	if value, exists, _ := unstructured.NestedFieldNoCopy(obj.Object, path...); exists {
		return fmt.Sprint(value)
	}
	return ""
}

// conditionOf returns the zero value if the object has no such condition.
func conditionOf(obj *unstructured.Unstructured, kind string) metav1.Condition {
	conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
	for _, item := range conditions {
		condition := &unstructured.Unstructured{Object: item.(map[string]any)}
		if textAt(condition, "type") == kind {
			generation, _, _ := unstructured.NestedInt64(condition.Object, "observedGeneration")
			return metav1.Condition{
				Type: kind, Status: metav1.ConditionStatus(textAt(condition, "status")), ObservedGeneration: generation,
				Reason: textAt(condition, "reason"), Message: textAt(condition, "message"),
			}
		}
	}
	return metav1.Condition{}
}
