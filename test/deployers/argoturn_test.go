//go:build deployers && linux

package deployers

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func (r *run) syncApplication(ctx context.Context, app *unstructured.Unstructured, byHand bool) (verdict, error) {
	if err := r.hydrate(ctx, app); err != nil {
		return verdict{}, err
	}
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

// hydrate has Argo CD render the commit into the branch that the Application syncs from, if it has a dry source.
func (r *run) hydrate(ctx context.Context, app *unstructured.Unstructured) error {
	if textAt(app, "spec", "sourceHydrator") == "" {
		return nil
	}
	operation := func(field string) string { return textAt(app, "status", "sourceHydrator", "currentOperation", field) }
	err := r.turn(ctx, app, annotated("argocd.argoproj.io/hydrate", "normal"), func(context.Context) bool {
		return operation("phase") == "Failed" || operation("phase") == "Hydrated" && operation("drySHA") == r.commit
	})
	if operation("phase") == "Failed" {
		return fmt.Errorf("hydrating: %s", operation("message"))
	}
	return err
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
