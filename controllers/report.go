package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

const (
	reportWorkers = 8
	// assessTimeout keeps one cluster's slow look-ups from holding a worker. What it got so far stays cached.
	assessTimeout = 2 * time.Minute
)

// Under OwnerReferencesPermissionEnforcement, only who may delete an object may give it an owner.
// +kubebuilder:rbac:groups=armguard.cluster.x-k8s.io,resources=armreports,verbs=create;patch;delete
// +kubebuilder:rbac:groups=armguard.cluster.x-k8s.io,resources=armreports/status,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// ReportReconciler keeps an ARMReport for each Azure Cluster.
type ReportReconciler struct {
	Client   client.Client
	Store    *store.Store
	Auditor  *audit.Auditor
	Recorder events.EventRecorder
	// Period is the longest time between two reconciles of a cluster.
	Period time.Duration
	// WatchFilter, if set, is the value of the label that a Cluster must have.
	WatchFilter string

	readers readers
}

// SetupWithManager starts the controller on the leader.
func (r *ReportReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("armreport").WithOptions(controller.Options{MaxConcurrentReconciles: reportWorkers}).
		WatchesRawSource(source.Func(r.watch)).Complete(r)
}

func (r *ReportReconciler) watch(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	enqueue := func(changed object.Object) {
		for _, cluster := range r.readers.affectedBy(changed) {
			queue.AddAfter(reconcile.Request{NamespacedName: cluster}, settleTime)
		}
	}
	r.Store.OnChange(enqueue)
	for _, cluster := range r.Store.OfKind(object.ClusterKind, "") {
		enqueue(cluster)
	}
	return nil
}

// Reconcile brings one Cluster's report up to date. The garbage collector removes that of a deleted Cluster.
func (r *ReportReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if err := r.Store.Synced(); err != nil {
		ctrl.LoggerFrom(ctx).V(2).Info("Waiting", "reason", err)
		return reconcile.Result{RequeueAfter: settleTime}, nil
	}
	obj, err := r.Store.Get(ctx, object.Key{Kind: object.ClusterKind, Namespace: request.Namespace, Name: request.Name})
	cluster, exists := obj.(*object.Cluster)
	if !exists || cluster.DeletionTimestamp != nil || r.isFilteredOut(cluster) {
		r.readers.set(request.NamespacedName, nil)
		return reconcile.Result{}, err
	}

	inquiry := r.Auditor.Inquire(ctx, cluster)
	changesBefore := r.readers.changes.Load()
	next, err := r.report(ctx, inquiry, cluster)
	hasNewDependency := r.readers.set(request.NamespacedName, inquiry.Read)
	// A change to a new dependency during this reconcile did not requeue the cluster, since it was not recorded yet.
	if hasNewDependency && r.readers.changes.Load() != changesBefore {
		next = settleTime
	}
	return requeue(next, ignoreStale(err))
}

func (r *ReportReconciler) isFilteredOut(cluster *object.Cluster) bool {
	return r.WatchFilter != "" && cluster.Labels[clusterv1.WatchLabel] != r.WatchFilter
}

// report writes the cluster's ARMReport, and returns the time after which to requeue.
func (r *ReportReconciler) report(ctx context.Context, inquiry *audit.Inquiry, cluster *object.Cluster) (time.Duration, error) {
	if isAzure, err := inquiry.IsAzure(); !isAzure {
		return 0, err
	}
	stored, err := inquiry.Report()
	// Under a paused Cluster, clusterctl may be about to move the report here.
	if err != nil || stored == nil && cluster.Paused {
		return 0, err
	}
	if stored != nil && (cluster.Paused || annotations.HasPaused(stored)) {
		report := stored.DeepCopy()
		setPaused(report, metav1.ConditionTrue, clusterv1.PausedReason)
		return 0, r.write(ctx, stored, report)
	}
	stored, err = r.createOrAdopt(ctx, stored, cluster)
	if err != nil {
		return settleTime, err
	}

	members, err := inquiry.Members()
	if err != nil {
		return 0, err
	}
	assessment, err := inquiry.Assess(ctx, append(members, stored), assessTimeout)
	if err != nil {
		return 0, err
	}
	report := stored.DeepCopy()
	assessment.WriteTo(report)
	setPaused(report, metav1.ConditionFalse, clusterv1.NotPausedReason)

	next := r.Period
	if !assessment.Expires.IsZero() {
		next = min(next, max(time.Until(assessment.Expires), settleTime))
	}
	return next, r.write(ctx, stored, report)
}

// createOrAdopt makes the Cluster the owner of its report. A user may have created the report, to set spec.requires.
func (r *ReportReconciler) createOrAdopt(ctx context.Context, stored *v1alpha1.ARMReport, cluster *object.Cluster) (*v1alpha1.ARMReport, error) {
	owner := metav1.OwnerReference{APIVersion: cluster.APIVersion, Kind: cluster.Kind, Name: cluster.Name, UID: cluster.UID}
	report := &v1alpha1.ARMReport{ObjectMeta: metav1.ObjectMeta{
		Namespace: cluster.Namespace, Name: cluster.Name, OwnerReferences: []metav1.OwnerReference{owner},
		Labels: map[string]string{clusterv1.ClusterNameLabel: cluster.Name},
	}}
	var err error
	if stored == nil {
		err = r.Client.Create(ctx, report)
	} else {
		report = stored.DeepCopy()
		report.OwnerReferences = util.EnsureOwnerRef(report.OwnerReferences, owner)
		if !equality.Semantic.DeepEqual(report, stored) {
			err = r.Client.Patch(ctx, report, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}))
		}
	}
	report.SetGroupVersionKind(object.ReportKind.WithVersion(v1alpha1.GroupVersion.Version)) // The client clears it.
	return report, err
}

func setPaused(report *v1alpha1.ARMReport, status metav1.ConditionStatus, reason string) {
	meta.SetStatusCondition(&report.Status.Conditions, metav1.Condition{
		Type: v1alpha1.PausedCondition, Status: status, Reason: reason, ObservedGeneration: report.Generation,
	})
}

// write sends a status that has changed, with an Event if the reason for Ready has.
func (r *ReportReconciler) write(ctx context.Context, stored, report *v1alpha1.ARMReport) error {
	if equality.Semantic.DeepEqual(stored.Status, report.Status) {
		return nil
	}
	if err := r.Client.Status().Update(ctx, report); err != nil {
		return err
	}
	before := meta.FindStatusCondition(stored.Status.Conditions, v1alpha1.ReadyCondition)
	now := meta.FindStatusCondition(report.Status.Conditions, v1alpha1.ReadyCondition)
	switch {
	case now == nil, before != nil && before.Reason == now.Reason:
	case now.Status == metav1.ConditionTrue:
		r.Recorder.Eventf(report, nil, corev1.EventTypeNormal, now.Reason, "Assess", "Nothing is wrong or missing")
	default:
		// An Event's note may have 1 KiB.
		r.Recorder.Eventf(report, nil, corev1.EventTypeWarning, now.Reason, "Assess", "%.250s", now.Message)
	}
	return nil
}
