//go:build deployers && linux

package deployers

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// verdict is how a deployer's turn ended. The reason is empty unless it failed.
type verdict struct{ reason, message string }

func (v verdict) cause() string {
	switch {
	case v.reason == "":
		return ""
	case strings.Contains(v.message, "the location cannot change"):
		return invalid
	case strings.Contains(v.message, "wipe out all resources"):
		return wouldEmpty
	default:
		return v.reason
	}
}

// patch sends merge patches, which are written in YAML, in one request.
func (r *run) patch(ctx context.Context, obj *unstructured.Unstructured, patches ...string) error {
	data := []byte("{}")
	for _, patch := range patches {
		data = must(jsonpatch.MergeMergePatches(data, must(yaml.YAMLToJSON([]byte(patch)))))
	}
	if string(data) == "{}" {
		return nil
	}
	return client.IgnoreNotFound(r.Admin.Patch(ctx, obj, client.RawPatch(types.MergePatchType, data), client.FieldOwner("test")))
}

// pausing returns the patch that pauses or resumes an object. Sources and ApplicationSets always run.
func pausing(obj *unstructured.Unstructured, isPaused bool) string {
	switch kind := obj.GetKind(); {
	case kind == "Application":
		return annotated(cluster.PausedAnnotation, strconv.FormatBool(isPaused))
	case kind != "Kustomization" && kind != "HelmRelease":
		return "{}"
	case isPaused:
		return fmt.Sprintf(`metadata: {labels: {%s: null}}`, cluster.RunningLabel)
	default:
		return fmt.Sprintf(`metadata: {labels: {%s: "true"}}`, cluster.RunningLabel)
	}
}

// await reads the object into itself until it is done or gone. While it waits for deletions, those may go ahead.
func (r *run) await(ctx context.Context, obj *unstructured.Unstructured, isDone func(context.Context) bool) error {
	uid := obj.GetUID()
	return poll(ctx, func(ctx context.Context) (bool, error) {
		err := r.Admin.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		switch {
		case apierrors.IsNotFound(err) || obj.GetUID() != uid:
			return true, nil
		case err != nil:
			return false, err
		case isDeleting(obj) || strings.Contains(textAt(obj, "status", "operationState", "message"), "waiting for deletion"):
			return false, r.resumeDeletions(ctx)
		default:
			return isDone(ctx), nil
		}
	})
}

func (r *run) resumeDeletions(ctx context.Context) error {
	s, err := r.observe(ctx)
	for _, deployer := range s.deployers().where(isDeleting) {
		err = errors.Join(err, r.patch(ctx, deployer, pausing(deployer, false)))
	}
	return err
}

func (r *run) finalize(ctx context.Context, obj *unstructured.Unstructured) error {
	return r.await(ctx, obj, func(context.Context) bool { return false })
}

// turn makes a request of a deployer, and lets it run until it is done.
func (r *run) turn(ctx context.Context, obj *unstructured.Unstructured, request string, isDone func(context.Context) bool) error {
	if err := r.patch(ctx, obj, request, pausing(obj, false)); err != nil {
		return err
	}
	if err := r.await(ctx, obj, isDone); err != nil {
		return err
	}
	return r.patch(ctx, obj, pausing(obj, true))
}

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

func (r *run) syncApplication(ctx context.Context, app *unstructured.Unstructured, byHand bool) (verdict, error) {
	const refresh = "argocd.argoproj.io/refresh"
	isIdle := func(context.Context) bool {
		return app.GetAnnotations()[refresh] == "" && app.Object["operation"] == nil && textAt(app, "status", "operationState", "phase") != "Running"
	}
	// Argo CD removes the annotation only after it has started the sync that is due.
	if err := r.turn(ctx, app, annotated(refresh, "normal"), isIdle); err != nil {
		return verdict{}, err
	}
	if byHand && isManual(app) && textAt(app, "status", "sync", "status") == "OutOfSync" {
		// Argo CD's server passes the Application's own options on in the same way.
		options, _, _ := unstructured.NestedStringSlice(app.Object, "spec", "syncPolicy", "syncOptions")
		if err := r.turn(ctx, app, fmt.Sprintf(`operation: {sync: {prune: true, syncOptions: [%s]}}`, strings.Join(options, ", ")), isIdle); err != nil {
			return verdict{}, err
		}
	}
	for _, kind := range []string{"InvalidSpecError", "ComparisonError"} {
		if condition := conditionOf(app, kind); condition.Type != "" {
			return verdict{kind, condition.Message}, nil
		}
	}
	result := verdict{message: textAt(app, "status", "operationState", "message")}
	if phase := textAt(app, "status", "operationState", "phase"); phase == "Failed" || phase == "Error" {
		result.reason = "SyncError"
	} else if condition := conditionOf(app, "SyncError"); condition.Type != "" {
		result = verdict{"SyncError", condition.Message}
	}
	return result, nil
}

func isManual(app *unstructured.Unstructured) bool {
	return textAt(app, "spec", "syncPolicy", "automated") == "" || textAt(app, "spec", "syncPolicy", "automated", "enabled") == "false"
}

func (r *run) refreshSet(ctx context.Context, set *unstructured.Unstructured) (result verdict, err error) {
	const refresh = "argocd.argoproj.io/application-set-refresh"
	err = r.turn(ctx, set, annotated(refresh, "true"), func(context.Context) bool {
		// A set that fails keeps the annotation.
		result = verdict{}
		if failure := conditionOf(set, "ErrorOccurred"); failure.Status == metav1.ConditionTrue {
			result = verdict{failure.Reason, failure.Message}
		}
		return set.GetAnnotations()[refresh] == "" || result.reason != ""
	})
	return result, err
}

func (r *run) lastLogs() string {
	lines := r.LogLines(r.id)
	return strings.Join(lines[max(0, len(lines)-15):], "")
}
