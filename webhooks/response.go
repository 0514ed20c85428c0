package webhooks

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

const (
	// maxCauses bounds a denial, whose message repeats every cause.
	maxCauses = 200
	// maxWarnings is what the API server always passes on: 4,096 characters in all, with each warning cut to 256.
	maxWarnings = 14
)

func respond(obj object.Object, findings []*check.Decision) admission.Response {
	var causes field.ErrorList
	var warnings []string
	for _, f := range findings {
		// The rule comes first, since the API server may cut a warning short.
		detail := printable.Text("[" + f.Rule.ID + "] " + f.FullMessage())
		path := field.NewPath(printable.Text(f.Path.String())) // A path may hold the key of a map.
		switch {
		case f.Severity != rule.Error:
			warnings = append(warnings, warning(f.Path.String()+": "+detail))
		case f.Rule.Forbids:
			causes = append(causes, field.Forbidden(path, detail))
		default:
			causes = append(causes, field.Invalid(path, field.OmitValueType{}, detail))
		}
	}
	if more := len(warnings) - maxWarnings; more > 0 {
		warnings = append(warnings[:maxWarnings], warning(fmt.Sprintf("%d more warnings; `armguard validate` lists them all", more)))
	}
	if more := len(causes) - maxCauses; more > 0 {
		causes = append(causes[:maxCauses], field.Invalid(field.NewPath("spec"), field.OmitValueType{},
			fmt.Sprintf("%d more errors; `armguard validate` lists them all", more)))
	}
	if len(causes) == 0 {
		return admission.Allowed("").WithWarnings(warnings...)
	}
	// This has the causes, and a message that holds them all.
	status := apierrors.NewInvalid(object.KindOf(obj), printable.Text(obj.GetName()), causes).Status()
	status.Code, status.Reason = http.StatusForbidden, metav1.StatusReasonForbidden
	return deny(status).WithWarnings(warnings...)
}

// forbid denies a request for a reason that belongs to no field.
func forbid(request admission.Request, reason string) admission.Response {
	resource := schema.GroupResource{Group: request.Resource.Group, Resource: request.Resource.Resource}
	return deny(apierrors.NewForbidden(resource, printable.Text(request.Name), errors.New(printable.Text(reason))).Status())
}

// postpone turns a response into a status that kubectl and client-go retry by themselves.
func postpone(suspected admission.Response, cause error) admission.Response {
	message := "armguard cannot read what its verdict rests on; try again: " + printable.Text(cause.Error())
	if !suspected.Allowed {
		message += ". Not confirmed: " + suspected.Result.Message
	}
	status := apierrors.NewServiceUnavailable(message).Status()
	status.Details = &metav1.StatusDetails{RetryAfterSeconds: 1}
	return deny(status)
}

// immutablePhrases are what Flux looks for in an error.
var immutablePhrases = regexp.MustCompile(`(is\s)immutable|immutable(\sfield)`)

// deny makes every response that does not admit. A deployer that applies with force deletes the object if it takes the
// answer for one about an immutable field. So the status must be neither Invalid nor Conflict, and the message loses
// Flux's phrases, also where it quotes Cluster API or the object.
func deny(status metav1.Status) admission.Response {
	status.Message = immutablePhrases.ReplaceAllString(status.Message, "${1}unchangeable${2}")
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &status}}
}

// warning makes text safe to send: the API server drops a warning with a control character in it.
func warning(text string) string { return "armguard: " + printable.Text(text) }
