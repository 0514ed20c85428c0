package ruletest

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

// CheckIndependence excuses each rule that has a finding, in each way. The other rules must keep their errors. Under a
// waiver, or with the rule off, they must have just those that they would have if it did not exist. It returns how many
// errors came out that the rule had stood for.
func (c Case) CheckIndependence(t *testing.T) (uncovered int) {
	t.Helper()
	g := NewWithT(t)
	fingerprints := map[string][]string{}
	for _, f := range c.validate(t, c.text(), c.old.YAML(), false).Findings {
		fingerprints[f.Rule] = append(fingerprints[f.Rule], f.Fingerprint)
	}
	for id, ofRule := range fingerprints {
		others := func(through door, c Case) []string {
			return slices.DeleteFunc(through(t, c), func(line string) bool {
				return !strings.HasPrefix(line, "error ") || strings.Contains(line, "["+id+"]")
			})
		}
		lacking := c
		lacking.lacks = id
		for name, through := range doors {
			waived := others(through, c.waiving(id+"=for this test"))
			g.Expect(waived).To(ConsistOf(others(through, lacking)), "%s, with %s waived:\n%s", name, id, c.text())
		}

		usual, alone := others(inFiles, c), others(inFiles, lacking)
		uncovered += len(alone) - len(usual)
		at := func(level rule.Severity) Case {
			return c.Configured(check.Settings{Levels: map[string]rule.Severity{id: level}})
		}
		g.Expect(others(inFiles, at(check.Off))).To(ConsistOf(alone), "with %s off:\n%s", id, c.text())
		for name, configured := range map[string]Case{
			"off":             at(check.Off),
			"lowered":         at(rule.Warning),
			"raised":          at(rule.Error),
			"in the baseline": c.Configured(check.Settings{Baseline: sets.New(ofRule...)}),
		} {
			g.Expect(others(inFiles, configured)).To(ContainElements(usual), "with %s %s:\n%s", id, name, c.text())
		}
	}
	return uncovered
}
