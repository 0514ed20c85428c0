// Package runtimehooks serves Cluster API's Runtime SDK hooks, for clusters that are made from a ClusterClass.
package runtimehooks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	hooks "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/exp/runtime/catalog"
	"sigs.k8s.io/cluster-api/exp/runtime/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

const (
	retrySeconds   = 10
	timeoutSeconds = 10

	// Each step ends before the one that waits for it, so that Cluster API always gets an answer.
	answerTimeout = (timeoutSeconds - 2) * time.Second
	lookupTimeout = answerTimeout - time.Second
)

// Hooks answers Cluster API.
type Hooks struct {
	Auditor *audit.Auditor
	// Synced fails until the Auditor's caches are complete.
	Synced func() error
	// WarnOnly makes the hooks block no cluster.
	WarnOnly bool
}

// NewServer returns a server that has the hooks, and serves them and all else through admission.
func (h *Hooks) NewServer(admission webhook.Server) (webhook.Server, error) {
	known := catalog.New()
	if err := hooks.AddToCatalog(known); err != nil {
		return nil, err
	}
	s, err := server.New(server.Options{Catalog: known})
	if err != nil {
		return nil, err
	}
	s.Server = admission
	// Cluster API calls the life cycle hooks for every provider's clusters, which must go on while armguard is down.
	// It calls the others only for a class that names them.
	optional := ptr.To(hooks.FailurePolicyIgnore)
	var errs []error
	for _, handler := range []server.ExtensionHandler{
		{Hook: hooks.BeforeClusterCreate, Name: "before-cluster-create", HandlerFunc: h.BeforeClusterCreate, FailurePolicy: optional},
		{Hook: hooks.BeforeClusterUpgrade, Name: "before-cluster-upgrade", HandlerFunc: h.BeforeClusterUpgrade, FailurePolicy: optional},
		{Hook: hooks.GeneratePatches, Name: "no-patches", HandlerFunc: noPatches},
		{Hook: hooks.ValidateTopology, Name: "validate-topology", HandlerFunc: h.ValidateTopology},
	} {
		handler.TimeoutSeconds = ptr.To[int32](timeoutSeconds)
		errs = append(errs, s.AddExtensionHandler(handler))
	}
	return s, errors.Join(errs...)
}

// BeforeClusterCreate holds a cluster until its owner and its report's requirements are known to exist.
func (h *Hooks) BeforeClusterCreate(ctx context.Context, request *hooks.BeforeClusterCreateRequest, response *hooks.BeforeClusterCreateResponse) {
	h.hold(ctx, &request.Cluster, &response.CommonRetryResponse, reasonToHoldCreation)
}

func reasonToHoldCreation(ctx context.Context, inquiry *audit.Inquiry, cluster *object.Cluster, report *v1alpha1.ARMReport) (string, error) {
	objects := []object.Object{cluster}
	if report != nil {
		objects = append(objects, report)
	}
	assessment, err := inquiry.Dependencies(ctx, objects, lookupTimeout)
	if err != nil {
		return "", err
	}
	var waits []string
	for _, d := range assessment.Dependencies {
		// What the topology itself refers to may come later, and shows in the report.
		isDeclared := d.Object.Kind == object.ClusterKind || d.Object.Kind == object.ReportKind
		if !isDeclared || d.Problem == nil {
			continue
		}
		canBeVerified := d.State() != v1alpha1.DependencyNotReadable && d.Problem.Reason != v1alpha1.LookupDisabledReason
		if canBeVerified {
			waits = append(waits, d.Describe())
		}
	}
	return strings.Join(waits, "; "), nil
}

// BeforeClusterUpgrade holds an upgrade while the cluster's report has errors.
func (h *Hooks) BeforeClusterUpgrade(ctx context.Context, request *hooks.BeforeClusterUpgradeRequest, response *hooks.BeforeClusterUpgradeResponse) {
	h.hold(ctx, &request.Cluster, &response.CommonRetryResponse, reasonToHoldUpgrade)
}

func reasonToHoldUpgrade(_ context.Context, _ *audit.Inquiry, _ *object.Cluster, report *v1alpha1.ARMReport) (string, error) {
	if report == nil || report.Status.ErrorCount == 0 {
		return "", nil
	}
	reason := "the ARMReport has errors"
	if ready := meta.FindStatusCondition(report.Status.Conditions, v1alpha1.ReadyCondition); ready != nil {
		reason += ": " + ready.Message
	}
	return reason, nil
}

// reasonToHold is empty for a cluster that may go on. The report is nil if there is none.
type reasonToHold func(context.Context, *audit.Inquiry, *object.Cluster, *v1alpha1.ARMReport) (string, error)

// hold never answers Failure, whose message would reach only Cluster API's log.
func (h *Hooks) hold(ctx context.Context, sent *clusterv1.Cluster, response *hooks.CommonRetryResponse, why reasonToHold) {
	response.Status = hooks.ResponseStatusSuccess
	if h.WarnOnly {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	reason, err := h.ask(ctx, sent, why)
	if err != nil {
		reason = "armguard cannot tell yet: " + err.Error()
	}
	if reason != "" {
		response.RetryAfterSeconds = retrySeconds
		response.Message = audit.Clip(reason)
	}
}

func (h *Hooks) ask(ctx context.Context, sent *clusterv1.Cluster, why reasonToHold) (string, error) {
	sent.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(object.ClusterKind.Kind))
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(sent)
	if err != nil {
		return "", err
	}
	decoded, err := intake.Decode(h.Auditor.Target, intake.Source{Content: content})
	cluster, isCluster := decoded.Object.(*object.Cluster)
	if !isCluster {
		return "", fmt.Errorf("decoding the Cluster: %w", err)
	}
	inquiry := h.Auditor.Inquire(ctx, cluster)
	// Only a cluster that is known to be Azure's waits for armguard.
	if isAzure, _ := inquiry.IsAzure(); !isAzure {
		return "", nil
	}
	if err := h.Synced(); err != nil {
		return "", err
	}
	report, err := inquiry.Report()
	if err != nil {
		return "", err
	}
	return why(ctx, inquiry, cluster, report)
}
