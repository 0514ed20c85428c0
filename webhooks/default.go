package webhooks

import (
	"context"
	"encoding/json"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/exp/machinepool"
	"github.com/capz-armguard/armguard/internal/defaults"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Default fills in what must be there before CAPZ's own defaults. It denies nothing: the object has not been
// checked against its schema yet, and the validating webhook has the last word.
func (g *Guard) Default(ctx context.Context, request admission.Request) admission.Response {
	obj, err := decode(request, request.Object.Raw)
	if err != nil {
		return admission.Allowed("")
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()

	// What is filled in here is hard to take back, so it does not come from a cache.
	resolver := g.resolver(g.Live)
	var changes []defaults.Change
	var findings []*rule.Finding
	var lookupErr error
	if _, isMachine := object.MachineOf(obj); isMachine {
		var subject *resolve.Subject
		subject, lookupErr = resolver.Resolve(ctx, obj)
		changes = defaults.Role(subject)
		findings = g.Engine.Check(machinepool.RoleDefaultRule, subject)
	} else if request.Operation == admissionv1.Create {
		var owner resolve.Owner
		owner, lookupErr = resolver.Owner(ctx, obj)
		changes = defaults.FromOwner(obj, owner)
	}

	response := patch(request.Object.Raw, changes).WithWarnings(respond(obj, findings).Warnings...)
	if lookupErr != nil {
		ctrl.LoggerFrom(ctx).Error(lookupErr, "Leaving defaults to CAPZ")
		response.Warnings = append(response.Warnings, warning("some defaults were left to CAPZ: "+lookupErr.Error()))
	}
	return response
}

// patch sets only the changed fields, so that those of a newer CAPZ than ours stay as they are.
func patch(original []byte, changes []defaults.Change) admission.Response {
	if len(changes) == 0 {
		return admission.Allowed("")
	}
	changed, err := apply(original, changes)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(original, changed)
}

func apply(original []byte, changes []defaults.Change) ([]byte, error) {
	var content map[string]any
	if err := kjson.Unmarshal(original, &content); err != nil {
		return nil, err
	}
	for _, change := range changes {
		if err := unstructured.SetNestedField(content, change.Value, change.Path...); err != nil {
			return nil, err
		}
	}
	return json.Marshal(content)
}
