package capi

import (
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/json"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// BenchmarkDefaults decodes and defaults a control plane. The webhook's patch would still have to be applied.
func BenchmarkDefaults(b *testing.B) {
	written := []byte(`{
		"apiVersion": "controlplane.cluster.x-k8s.io/v1beta2", "kind": "KubeadmControlPlane", "metadata": {"name": "atlas"},
		"spec": {"version": "1.32.4", "machineTemplate": {"spec": {"infrastructureRef": {"kind": "AzureMachineTemplate", "name": "atlas"}}}}
	}`)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			var plane controlplanev1.KubeadmControlPlane
			if err := json.Unmarshal(written, &plane); err != nil {
				b.Fatal(err)
			}
			applyDefaults(&plane)
		}
	})
	b.Run("webhook", func(b *testing.B) {
		webhook := handlers()["/mutate-controlplane-cluster-x-k8s-io-v1beta2-kubeadmcontrolplane"]
		request := admissionv1.AdmissionRequest{Operation: admissionv1.Create}
		request.Object.Raw = written
		for b.Loop() {
			if response := webhook.Handle(b.Context(), admission.Request{AdmissionRequest: request}); len(response.Patches) == 0 {
				b.Fatalf("the webhook sets no default: %v", response.Result)
			}
		}
	})
}
