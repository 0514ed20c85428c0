package run_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

// The input is judged in parallel, under two policies, and has faults that are found in the order of a map.
func TestEveryRunGivesTheSameFindingsInTheSameOrder(t *testing.T) {
	m := Manifest{}.WithPolicy("first", breach.Scopes...).WithPolicy("second", breach.Scopes[0]).
		Join(SelfManaged().Set(Pool, "spec.template", "{a: 1, b: 2, c: 3, vmSize: 4, osDisk: 5}"))
	for i, b := range slices.Concat(breach.Routes(), breach.WaysRound()) {
		m = m.Join(b.In(fmt.Sprint("team-", i)))
	}
	g, input := NewWithT(t), m.YAML()
	first := ruletest.Validate(t, input, "", feature.Defaults())
	g.Expect(first.Summary.Errors).To(BeNumerically(">", 100))
	for range 5 {
		g.Expect(ruletest.Validate(t, input, "", feature.Defaults())).To(Equal(first))
	}
}
