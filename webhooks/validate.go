package webhooks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cluster-api/util/topology"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Validate denies a create or an update with all the errors that it introduces, and passes on the warnings.
func (g *Guard) Validate(ctx context.Context, request admission.Request) admission.Response {
	isUpdate := request.Operation == admissionv1.Update
	if !isUpdate && request.Operation != admissionv1.Create || request.SubResource != "" ||
		!object.Reads(schema.GroupVersionKind(request.Kind)) {
		return admission.Allowed("")
	}
	obj, old, err := decodeBoth(request)
	if err != nil {
		return g.undecodable(request, err)
	}
	if isUpdate && topology.IsDryRunRequest(request, obj) {
		return admission.Allowed("")
	}

	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	subject, findings, err := g.judge(ctx, g.Cache, obj, old)
	if engine.HasErrors(findings) || subject.Incomplete && !isUpdate {
		cached := findings
		if subject, findings, err = g.judge(ctx, g.Live, obj, old); err != nil || subject.PoliciesErr != nil {
			// What cannot be confirmed is let through, but a fence stays closed.
			findings = append(slices.DeleteFunc(findings, isFence), slices.DeleteFunc(cached, func(f *rule.Finding) bool { return !isFence(f) })...)
		}
	}
	if g.WarnOnly {
		for _, f := range findings {
			f.Soften(rule.WarnMode, "an error, but armguard is in warn mode")
		}
	}

	response := respond(obj, findings)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Judging without some related objects")
		response.Warnings = append(response.Warnings, warning("checks against related objects were left out: "+err.Error()))
	}
	if policy, isPolicy := obj.(*object.Policy); isPolicy && response.Allowed {
		stored, _ := old.(*object.Policy)
		response.Warnings = append(response.Warnings, g.violators(ctx, policy, stored)...)
	}
	g.Metrics.observe(request, response, findings)
	return response
}

func isFence(f *rule.Finding) bool { return f.Fence }

func decodeBoth(request admission.Request) (obj, old object.Object, err error) {
	if obj, err = decode(request, request.Object.Raw); err != nil {
		return nil, nil, err
	}
	defaults.CAPZ(obj)
	if request.Operation == admissionv1.Update {
		if old, err = decode(request, request.OldObject.Raw); err != nil {
			return nil, nil, fmt.Errorf("the stored object: %w", err)
		}
		defaults.CAPZ(old)
	}
	return obj, old, nil
}

// undecodable lets an update through, since it may be the one that removes a finalizer or repairs the object.
func (g *Guard) undecodable(request admission.Request, err error) admission.Response {
	response := admission.Errored(http.StatusBadRequest, err)
	if g.WarnOnly || request.Operation == admissionv1.Update {
		response = admission.Allowed("").WithWarnings(warning("the object was not judged: " + err.Error()))
	}
	g.Metrics.observe(request, response, nil)
	return response
}

// judge returns findings even with an error: what could not be read counts as not known.
func (g *Guard) judge(ctx context.Context, source resolve.Source, obj, old object.Object) (*resolve.Subject, []*rule.Finding, error) {
	resolver := g.resolver(resolve.Remembering(source))
	var request engine.Request
	var err, oldErr error
	request.New.Subject, err = resolver.Resolve(ctx, obj)
	if old != nil {
		request.Old.Subject, oldErr = resolver.Resolve(ctx, old)
	}
	return request.New.Subject, g.Engine.Judge(request), errors.Join(err, oldErr)
}
