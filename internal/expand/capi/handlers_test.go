package capi

import (
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// answerTo sends the creation of an object, as asSent has it or else as JSON.
func answerTo(t *testing.T, content map[string]any, mustEncode bool) (answer admission.Response, wasEncoded bool) {
	t.Helper()
	g := NewWithT(t)
	written := object.DecodeMeta(content, "default")
	written.JSON = object.AsJSON(content)
	converted, err := convert(written)
	g.Expect(err).NotTo(HaveOccurred())
	sent, err := asSent(converted, written)
	if mustEncode {
		sent = runtime.RawExtension{}
		sent.Raw, err = json.Marshal(converted)
	}
	g.Expect(err).NotTo(HaveOccurred())
	request := admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Create, Object: sent}}
	return validatorOf(converted.GetObjectKind().GroupVersionKind()).Handle(t.Context(), request), sent.Raw != nil
}

// emptyEach calls visit once for each field at any depth, while that has the empty value of its type.
func emptyEach(fields map[string]any, visit func()) {
	for name, value := range fields {
		switch typed := value.(type) {
		case map[string]any:
			emptyEach(typed, visit)
			fields[name] = map[string]any{}
		case []any:
			fields[name] = []any{}
		case string:
			fields[name] = ""
		case int64:
			fields[name] = int64(0)
		}
		visit()
		fields[name] = value
	}
}

func TestAWebhookAnswersAGoValueAsItDoesItsJSON(t *testing.T) {
	g := NewWithT(t)
	m := fixture.SelfManaged().WithDeployment().Set(fixture.Deployment, "spec.selector.matchLabels.app", "web")
	admitted := map[bool]int{}
	for _, kind := range []string{fixture.Cluster, fixture.ControlPlane, fixture.MachinePool, fixture.Deployment, "KubeadmConfigTemplate"} {
		content := m.Get(kind).Object
		emptyEach(content["spec"].(map[string]any), func() {
			got, wasEncoded := answerTo(t, content, false)
			want, _ := answerTo(t, content, true)
			g.Expect(got).To(Equal(want), "%s", object.AsJSON(content))
			if !wasEncoded {
				admitted[got.Allowed]++
			}
		})
	}
	g.Expect(admitted).To(HaveLen(2), "some Go values are admitted, and some refused")
}

// BenchmarkSending validates a control plane.
func BenchmarkSending(b *testing.B) {
	content := fixture.SelfManaged().Get(fixture.ControlPlane).Object
	written := object.DecodeMeta(content, "default")
	written.JSON = object.AsJSON(content)
	plane, err := convert(written)
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	validator := validatorOf(plane.GetObjectKind().GroupVersionKind())
	send := func(sent runtime.RawExtension) {
		validator.Handle(b.Context(), admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Create, Object: sent}})
	}
	b.Run("value", func(b *testing.B) {
		for b.Loop() {
			send(runtime.RawExtension{Object: plane})
		}
	})
	b.Run("JSON", func(b *testing.B) {
		for b.Loop() {
			data, _ := json.Marshal(plane)
			send(runtime.RawExtension{Raw: data})
		}
	})
}
