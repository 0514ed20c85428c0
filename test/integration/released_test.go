package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// The API server would drop a field that today's CRD lacks, and the manager one that today's Go type lacks.
func TestWhatTheLastReleaseStoredOpensWhole(t *testing.T) {
	n := newTenant(t, enforcing)
	text, err := os.ReadFile("../released/testdata/stored-v1alpha1.yaml")
	n.Expect(err).NotTo(HaveOccurred())
	stored := Manifest{}.Add(string(text))

	for kind, typed := range map[string]any{Policy: &v1alpha1.ARMPolicy{}, Report: &v1alpha1.ARMReport{}} {
		want := stored.Get(kind)
		n.Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(want.Object, typed, true)).To(Succeed())

		obj := want.DeepCopy()
		obj.SetResourceVersion("")
		obj.SetNamespace(n.namespace)
		obj.SetLabels(map[string]string{cluster.GuardLabel: enforcing.Name})
		n.Expect(management.Admin.Create(n.ctx, obj, client.FieldValidation("Strict"))).To(Succeed())
		t.Cleanup(func() { n.Expect(management.Admin.Delete(context.WithoutCancel(n.ctx), obj)).To(Succeed()) })

		status, err := json.Marshal([]map[string]any{{"op": "add", "path": "/status", "value": want.Object["status"]}})
		n.Expect(err).NotTo(HaveOccurred())
		n.Expect(management.Admin.Status().Patch(n.ctx, obj, jsonPatch(string(status)))).To(Succeed())
		n.Expect(fmt.Sprint(obj.Object["spec"])).To(Equal(fmt.Sprint(want.Object["spec"])), kind)
		n.Expect(obj.Object["status"]).To(Equal(want.Object["status"]), kind)
	}
}
