package run

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

func findingsOf(severity rule.Severity, count int) []*check.Decision {
	list := make([]*check.Decision, count)
	for i := range list {
		list[i] = &check.Decision{Severity: severity, Place: doc.Place{Path: fieldpath.New("items").Index(i)}}
	}
	return list
}

func TestWarningsAreCutBeforeErrors(t *testing.T) {
	g := NewWithT(t)
	warnings, errors := findingsOf(rule.Warning, MaxFindingsPerObject), findingsOf(rule.Error, 1)
	kept, cut := limit([][]*check.Decision{slices.Concat(warnings, errors)})
	g.Expect(cut).To(Equal(warnings[MaxFindingsPerObject-1:]))
	g.Expect(kept[0][0]).To(BeIdenticalTo(errors[0]))

	all := slices.Repeat([][]*check.Decision{warnings}, MaxFindings/MaxFindingsPerObject)
	_, cut = limit(all)
	g.Expect(cut).To(BeEmpty())
	kept, cut = limit(append(all, errors))
	g.Expect(cut).To(Equal(warnings[MaxFindingsPerObject-1:]))
	g.Expect(kept[len(kept)-1]).To(Equal(errors))
}
