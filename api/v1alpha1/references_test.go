package v1alpha1_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	. "github.com/capz-armguard/armguard/api/v1alpha1"
)

const group = "/subscriptions/0a0a0a0a-0000-4000-8000-00000000000a/resourceGroups/g"

func TestConversionToTheGeneralForm(t *testing.T) {
	g, kind := NewWithT(t), schema.GroupKind{Group: "resources.azure.com", Kind: "ResourceGroup"}
	byName := ResourceReference{Group: kind.Group, Kind: kind.Kind, Name: "g"}
	g.Expect(KnownResourceReference{Name: "g"}.AsResourceReference(kind)).To(Equal(byName))
	g.Expect(KnownResourceReference{ARMID: group}.AsResourceReference(kind)).To(Equal(ResourceReference{ARMID: group}))
	g.Expect(KubernetesOwnerReference{Name: "g"}.AsResourceReference(kind)).To(Equal(byName))
	g.Expect(ArbitraryOwnerReference(byName).AsResourceReference()).To(Equal(byName))
}

func TestValidate(t *testing.T) {
	type validator interface {
		Validate(*field.Path) field.ErrorList
	}
	for ref, want := range map[validator]string{
		ResourceReference{ARMID: group}:                               "",
		ResourceReference{Group: "a.b", Kind: "C", Name: "d"}:         "",
		ResourceReference{Kind: "C"}:                                  "at: Required value: it lacks group and name",
		ResourceReference{ARMID: group, Kind: "C"}:                    "armId excludes group, kind and name",
		ResourceReference{ARMID: "g"}:                                 `at.armId: Invalid value: "g"`,
		KnownResourceReference{Name: "g"}:                             "",
		KnownResourceReference{}:                                      "at: Required value: it names nothing",
		KnownResourceReference{Name: "g", ARMID: group}:               "name and armId exclude each other",
		ArbitraryOwnerReference{Group: "a.b", Kind: "C", Name: group}: "name holds an ARM ID",
		KubernetesOwnerReference{Name: "g"}:                           "",
		KubernetesOwnerReference{Name: group}:                         "at.name: Required value: this owner must be an object in Kubernetes",
	} {
		if errs := ref.Validate(field.NewPath("at")); want == "" {
			NewWithT(t).Expect(errs).To(BeEmpty())
		} else {
			NewWithT(t).Expect(errs).To(ConsistOf(MatchError(ContainSubstring(want))))
		}
	}
}
