// Package controllers keeps ARMReports and the status of ARMPolicies. It never writes to any other object.
package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

// settleTime lets the objects of one apply arrive before they are validated.
const settleTime = time.Second

// +kubebuilder:rbac:groups=armguard.cluster.x-k8s.io,resources=armpolicies/status,verbs=update

// PolicyReconciler counts each ARMPolicy's namespaces and violations.
type PolicyReconciler struct {
	Client  client.Client
	Store   *store.Store
	Auditor *audit.Auditor
	// Period is how soon an edited credential is noticed, since Secrets are not watched.
	Period time.Duration
}

// SetupWithManager starts the controller on the leader.
func (r *PolicyReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("armpolicy").WatchesRawSource(source.Func(r.watch)).Complete(r)
}

func (r *PolicyReconciler) watch(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	enqueue := func(policies []object.Object) {
		for _, policy := range policies {
			queue.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Name: policy.GetName()}}, settleTime)
		}
	}
	r.Store.OnChange(func(changed object.Object) {
		switch object.KindOf(changed) {
		case object.ReportKind: // No policy applies to it.
		case object.PolicyKind:
			enqueue([]object.Object{changed})
		default:
			enqueue(r.Store.PoliciesOver(changed))
		}
	})
	enqueue(r.Store.OfKind(object.PolicyKind, ""))
	return nil
}

// Reconcile writes a policy's status if it has changed.
func (r *PolicyReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if err := r.Store.Synced(); err != nil {
		ctrl.LoggerFrom(ctx).V(2).Info("Waiting", "reason", err)
		return reconcile.Result{RequeueAfter: settleTime}, nil
	}
	obj, err := r.Store.Get(ctx, object.Key{Kind: object.PolicyKind, Name: request.Name})
	policy, exists := obj.(*object.Policy)
	if !exists {
		return reconcile.Result{}, err
	}
	violations, err := r.Auditor.Violations(ctx, policy)
	if err != nil {
		return reconcile.Result{}, err
	}

	namespaces := r.Auditor.Namespaces(policy)
	updated := policy.DeepCopy()
	updated.Status = v1alpha1.ARMPolicyStatus{
		ObservedGeneration: policy.Generation,
		NamespaceCount:     int32(len(namespaces)),
		Namespaces:         namespaces[:min(len(namespaces), v1alpha1.MaxListedNamespaces)],
		ViolationCount:     int32(len(violations)),
	}
	for _, violation := range violations[:min(len(violations), v1alpha1.MaxListedViolations)] {
		updated.Status.Violations = append(updated.Status.Violations, violation.Status())
	}
	if !equality.Semantic.DeepEqual(updated.Status, policy.Status) {
		err = ignoreStale(r.Client.Status().Update(ctx, updated))
	}
	return requeue(r.Period, err)
}

// ignoreStale drops the errors of writing from a cache that is behind. Its next event brings another try.
func ignoreStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func requeue(after time.Duration, err error) (reconcile.Result, error) {
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: after}, nil
}
