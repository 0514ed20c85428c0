package offline

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/rule"
)

func findingsOf(severity rule.Severity, count int) []*rule.Finding {
	list := make([]*rule.Finding, count)
	for i := range list {
		list[i] = &rule.Finding{Severity: severity, Path: field.NewPath("items").Index(i)}
	}
	return list
}

func TestWarningsAreCutBeforeErrors(t *testing.T) {
	g := NewWithT(t)
	warnings, errors := findingsOf(rule.Warning, MaxFindingsPerObject), findingsOf(rule.Error, 1)
	one := [][]*rule.Finding{slices.Concat(warnings, errors)}
	g.Expect(limit(one)).To(Equal(warnings[MaxFindingsPerObject-1:]))
	g.Expect(one[0][0]).To(BeIdenticalTo(errors[0]))

	var all [][]*rule.Finding
	for range MaxFindings / MaxFindingsPerObject {
		all = append(all, slices.Clone(warnings))
	}
	g.Expect(limit(all)).To(BeEmpty())
	all = append(all, slices.Clone(errors))
	g.Expect(limit(all)).To(Equal(warnings[MaxFindingsPerObject-1:]))
	g.Expect(all[len(all)-1]).To(Equal(errors))
}
