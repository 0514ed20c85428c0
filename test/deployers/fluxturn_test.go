//go:build deployers && linux

package deployers

import (
	"context"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (r *run) reconcileFlux(ctx context.Context, obj *unstructured.Unstructured, isFirstTurn bool) (result verdict, err error) {
	if textAt(obj, "spec", "suspend") == "true" {
		return verdict{message: "suspended"}, nil
	}
	r.requests++
	stamp := strconv.Itoa(r.requests)
	request := annotated("reconcile.fluxcd.io/requestedAt", stamp)
	if isFirstTurn && (obj.GetKind() == "GitRepository" || obj.GetKind() == "HelmChart") {
		stamp, request = "", "{}" // A new source is at work already.
	}
	err = r.turn(ctx, obj, request, func(ctx context.Context) bool {
		ready := conditionOf(obj, "Ready")
		if textAt(obj, "status", "lastHandledReconcileAt") != stamp || ready.ObservedGeneration != obj.GetGeneration() {
			return false
		}
		result = verdict{message: ready.Message}
		if ready.Status == metav1.ConditionTrue {
			return r.isCurrent(ctx, obj)
		}
		result.reason = ready.Reason
		return ready.Status == metav1.ConditionFalse && r.isFinalFailure(ctx, obj)
	})
	return result, err
}

// isCurrent guards against a controller whose cache still has the source's last revision.
func (r *run) isCurrent(ctx context.Context, obj *unstructured.Unstructured) bool {
	switch obj.GetKind() {
	case "Kustomization":
		return strings.HasSuffix(textAt(obj, "status", "lastAppliedRevision"), r.commit)
	case "HelmChart":
		return textAt(obj, "spec", "sourceRef", "kind") != "GitRepository" || strings.HasSuffix(textAt(obj, "status", "observedSourceArtifactRevision"), r.commit)
	case "HelmRelease":
		chart := r.chartOf(ctx, obj)
		return textAt(obj, "status", "lastAttemptedRevision") == textAt(chart, "status", "artifact", "revision")
	default:
		return true
	}
}

// isFinalFailure tells a failure from the states that a HelmRelease passes through.
func (r *run) isFinalFailure(ctx context.Context, obj *unstructured.Unstructured) bool {
	switch reason := conditionOf(obj, "Ready").Reason; {
	case obj.GetKind() != "HelmRelease":
		return true
	case reason == "SourceNotReady":
		chart := r.chartOf(ctx, obj)
		ready := conditionOf(chart, "Ready")
		return ready.Status == metav1.ConditionFalse && ready.ObservedGeneration == chart.GetGeneration() && ready.Reason != "NoSourceArtifact"
	default:
		return strings.HasSuffix(reason, "Failed") || strings.HasSuffix(reason, "Error")
	}
}

func (r *run) chartOf(ctx context.Context, release *unstructured.Unstructured) *unstructured.Unstructured {
	chart := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "HelmChart"}}
	namespace, name, _ := strings.Cut(textAt(release, "status", "helmChart"), "/")
	_ = r.Admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, chart) // One that is not there yet has no status.
	return chart
}
