package webhooks

import (
	"bytes"
	"encoding/json"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// maxReviewSize fits two objects of the 3 MiB that the API server takes.
const maxReviewSize = 7 << 20

// serve decodes a review once. admission.Webhook's own ServeHTTP goes through it twice, which costs about as much
// as all the rules.
func serve(handle admission.HandlerFunc) http.Handler {
	hook := &admission.Webhook{Handler: handle}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 64<<10)+bytes.MinRead))
		_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxReviewSize))
		if err != nil || kjson.Unmarshal(body.Bytes(), &review) != nil || review.Request == nil {
			http.Error(w, "the body is not an AdmissionReview of at most 7 MiB", http.StatusBadRequest)
			return
		}
		response := hook.Handle(r.Context(), admission.Request{AdmissionRequest: *review.Request})
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: &response.AdmissionResponse}); err != nil {
			ctrl.Log.Error(err, "Cannot send an admission response")
		}
	})
}
