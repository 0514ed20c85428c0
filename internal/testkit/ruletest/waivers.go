package ruletest

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

// onlyOnWrites are the rules about a create or an update, which find nothing in a stored object. So do all that read
// rule.TheChange.
var onlyOnWrites = []string{
	"aks-pool-subnet-name", "capz-will-refuse", "owner-changed", "pool-gate", "unfilled-variable",
	"capi-cluster-name", "capi-version", "capi-webhook", "class-patch", "class-variable", "deleted-but-used", "topology-workers",
}

// reaches reports whether a door can show a rule's findings.
func reaches(r rule.Rule, door string) bool {
	isStored := door == "--from-cluster" || door == "reports"
	isForFiles := r.Runs == rule.OnFiles || r.Runs == rule.OnFilesAndTopologies
	switch {
	case isStored && (r.Reads == rule.TheChange || slices.Contains(onlyOnWrites, r.ID)):
		return false
	case door == "admission" && r.ID == "not-checked":
		return true // It runs there for a topology.
	case door == "admission":
		return r.Check != nil && !isForFiles && r.Runs != rule.OnFilesAndReports
	case door == "reports":
		return !isForFiles
	}
	return true
}

// checkWaiver sends a rule's cases through every door, without a waiver and with one. The waiver must excuse each
// finding of that rule, and hide no other. It may bring out an error that the waived one stood for.
func checkWaiver(t *testing.T, r rule.Rule, cases []Case) {
	t.Helper()
	const reason = `(waived: "for this test")`
	for name, through := range doors {
		found := 0
		for _, c := range cases {
			hasOwnWaiver := strings.Contains(c.text(), v1alpha1.WaiveAnnotation) && r.ID != "waiver-invalid"
			if len(c.want) == 0 || hasOwnWaiver {
				continue
			}
			before := c.withoutIgnored(through(t, c))
			after := c.withoutIgnored(through(t, c.waiving(r.ID+"=for this test")))
			g := NewWithT(t)
			isOwn := func(line string) bool { return strings.Contains(line, "["+r.ID+"]") }
			g.Expect(len(after)).To(BeNumerically(">=", len(before)), name)
			for _, line := range after {
				if isOwn(line) {
					found++
					g.Expect(line).To(And(HavePrefix("warning "), HaveSuffix(reason)), name)
				}
			}
			for _, line := range slices.DeleteFunc(before, isOwn) {
				g.Expect(after).To(ContainElement(line), name)
			}
		}
		NewWithT(t).Expect(found > 0).To(Equal(reaches(r, name)), "whether %s shows any finding", name)
	}
}

func (c Case) withoutIgnored(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool {
		return slices.ContainsFunc(c.despite, func(id string) bool { return strings.Contains(line, "["+id+"]") })
	})
}

// waiving adds an entry to the waivers of every object.
func (c Case) waiving(entry string) Case {
	c.input.Objects = slices.Clone(c.input.Objects)
	for i, original := range c.input.Objects {
		obj := original.DeepCopy()
		earlier, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", v1alpha1.WaiveAnnotation)
		utilruntime.Must(unstructured.SetNestedField(obj.Object, earlier+";"+entry, "metadata", "annotations", v1alpha1.WaiveAnnotation))
		c.input.Objects[i] = obj
	}
	return c
}
