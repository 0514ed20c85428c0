package webhooks

import (
	"cmp"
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
	result := g.judge(ctx, g.Cache, obj, old)
	var unconfirmed error
	if result.mayRefuse() || result.incomplete && !isUpdate {
		live := g.judge(ctx, g.Live, obj, old)
		if unconfirmed = errors.Join(live.err, live.policiesErr); unconfirmed == nil {
			result = live
		}
	}
	if g.WarnOnly {
		for _, f := range result.findings {
			f.Soften(rule.WarnMode, "an error, but armguard is in warn mode")
		}
	}

	response := respond(obj, result.findings)
	if err := cmp.Or(unconfirmed, result.err); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read some related objects")
		if result.mayRefuse() {
			// Neither verdict is safe, so the client is asked to come again.
			response = postpone(response, err)
			g.Metrics.observe(request, response, nil)
			return response
		}
		response.Warnings = append(response.Warnings, warning("checks against related objects were left out: "+err.Error()))
	}
	if policy, isPolicy := obj.(*object.Policy); isPolicy && response.Allowed {
		stored, _ := old.(*object.Policy)
		response.Warnings = slices.Concat(response.Warnings, g.unfenced(), g.violators(ctx, policy, stored))
	}
	g.Metrics.observe(request, response, result.findings)
	return response
}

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

// judgement is what one source makes of a request. What could not be read has counted as not known.
type judgement struct {
	findings   []*rule.Finding
	incomplete bool
	err        error
	// policiesErr is kept apart, since a policy that cannot be read must not count as none.
	policiesErr error
}

func (j judgement) mayRefuse() bool { return j.policiesErr != nil || engine.HasErrors(j.findings) }

func (g *Guard) judge(ctx context.Context, source resolve.Source, obj, old object.Object) judgement {
	resolver := g.resolver(resolve.Remembering(source))
	var request engine.Request
	var err, oldErr error
	request.New.Subject, err = resolver.Resolve(ctx, obj)
	if old != nil {
		request.Old.Subject, oldErr = resolver.Resolve(ctx, old)
	}
	result := judgement{findings: g.Engine.Judge(request), incomplete: request.New.Incomplete, err: cmp.Or(err, oldErr)}
	// No policy applies to Cluster API's own kinds.
	if object.KindOf(obj).Group != object.CAPIGroup {
		result.policiesErr = request.New.PoliciesErr
	}
	return result
}
