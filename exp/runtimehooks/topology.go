package runtimehooks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	hooks "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"github.com/capz-armguard/armguard/internal/audit"
	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// noPatches is there because Cluster API cannot apply a patch that names only a validator.
func noPatches(_ context.Context, _ *hooks.GeneratePatchesRequest, response *hooks.GeneratePatchesResponse) {
	response.Status = hooks.ResponseStatusSuccess
}

// ValidateTopology fails on the errors in the patched templates. Each is judged by itself: what rests on another
// object, or on a policy, is judged at admission.
func (h *Hooks) ValidateTopology(ctx context.Context, request *hooks.ValidateTopologyRequest, response *hooks.ValidateTopologyResponse) {
	var faults []string
	for _, item := range request.Items {
		faults = append(faults, h.faultsOf(ctx, item.Object.Raw)...)
	}
	response.Status = hooks.ResponseStatusSuccess
	if len(faults) > 0 && !h.WarnOnly {
		slices.Sort(faults)
		response.Status, response.Message = hooks.ResponseStatusFailure, strings.Join(slices.Compact(faults), "\n")
	}
}

func (h *Hooks) faultsOf(ctx context.Context, data []byte) []string {
	var template unstructured.Unstructured
	if err := template.UnmarshalJSON(data); err != nil {
		return []string{"a template cannot be read: " + err.Error()}
	}
	if !object.Reads(template.GroupVersionKind()) {
		return nil
	}
	obj, err := object.Decode(template.Object)
	if err != nil {
		return []string{audit.Clip(err.Error())}
	}
	defaults.CAPZ(obj)
	judge := h.Auditor.Engine
	subject, _ := resolve.Resolver{Source: resolve.NewIndex(nil), Gates: judge.Gates()}.Resolve(ctx, obj) // An index cannot fail.
	// The patches have been applied, so no value is a placeholder any more.
	subject.Use = resolve.UsedAsWritten
	var faults []string
	for _, f := range judge.Audit(subject) {
		if f.Severity == rule.Error {
			faults = append(faults, audit.Clip(fmt.Sprintf("%s, %s: [%s] %s", object.KeyOf(obj), f.Path, f.Rule, f.Message())))
		}
	}
	return faults
}
