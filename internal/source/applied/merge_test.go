package applied

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FuzzManagedFields checks that of a list with keys, only the entry that a manifest has applied goes when it is removed.
func FuzzManagedFields(f *testing.F) {
	f.Add("ports", "https", "metrics", int32(443))
	f.Add("f:.", `k:{"a"}`, "", int32(1_000_000))
	f.Fuzz(func(t *testing.T, list, name, otherName string, port int32) {
		// Every object has a kind, and it is no list.
		if list == "kind" || name == otherName || !utf8.ValidString(list) || !utf8.ValidString(name) {
			t.Skip()
		}
		g := NewWithT(t)
		applied := map[string]any{"name": name, "port": int64(port)}
		other := map[string]any{"name": otherName, "port": int64(port)}
		key, err := json.Marshal(applied)
		g.Expect(err).NotTo(HaveOccurred())
		type tree map[string]tree
		raw, err := json.Marshal(tree{"f:" + list: {"k:" + string(key): {".": {}, "f:name": {}, "f:port": {}}}})
		g.Expect(err).NotTo(HaveOccurred())
		obj := &metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{
			{Manager: "kubectl", Operation: metav1.ManagedFieldsOperationApply, FieldsV1: &metav1.FieldsV1{Raw: raw}},
		}}

		merged := merge(map[string]any{list: []any{applied, other}}, map[string]any{list: []any{}}, appliedFields(obj))
		g.Expect(merged).To(Equal(map[string]any{list: []any{other}}))
	})
}
