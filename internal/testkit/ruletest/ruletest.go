// Package ruletest runs manifests through the whole offline engine and compares all findings with those expected.
package ruletest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/catalog"
	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/report"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// Case is a manifest with every finding that it must get. A missing or a surplus one fails the test.
type Case struct {
	input, old fixture.Manifest
	gates      feature.Gates
	options    offline.Options
	want       []expected
}

type expected struct {
	severity                  rule.Severity
	rule, kind, path, message string
}

// Clean expects no finding.
func Clean(input fixture.Manifest) Case { return Case{input: input, gates: feature.Defaults()} }

// Error expects an error whose message contains the text, at the field that input last set.
func Error(input fixture.Manifest, message string) Case {
	return Clean(input).And(rule.Error, "", input.Path, message)
}

// Warning is Error for a warning.
func Warning(input fixture.Manifest, message string) Case {
	return Clean(input).And(rule.Warning, "", input.Path, message)
}

// And expects one more finding on the same object. An empty ID is that of the rule under test.
func (c Case) And(severity rule.Severity, id, path, message string) Case {
	c.want = append(slices.Clone(c.want), expected{severity: severity, rule: id, kind: c.input.Kind, path: path, message: message})
	return c
}

// At moves the last expected finding to another field.
func (c Case) At(path string) Case { return c.On(c.input.Kind, path) }

// On moves the last expected finding to another object's field.
func (c Case) On(kind, path string) Case {
	c.want = slices.Clone(c.want)
	last := &c.want[len(c.want)-1]
	last.kind, last.path = kind, path
	return c
}

// Since judges the input as an update.
func (c Case) Since(old fixture.Manifest) Case {
	c.old = old
	return c
}

// Under judges the input with other feature gates.
func (c Case) Under(gates feature.Gates) Case {
	c.gates = gates
	return c
}

// With judges the input with further options.
func (c Case) With(options offline.Options) Case {
	c.options = options
	return c
}

// Table holds cases by the ID of the rule under test.
type Table map[string][]Case

// Run checks the table, and that it has a finding and a near miss for each of rules.
func Run(t *testing.T, rules []rule.Rule, table Table) {
	t.Helper()
	for _, r := range rules {
		fires := slices.ContainsFunc(table[r.ID], func(c Case) bool { return len(c.want) > 0 && c.want[0].rule == "" })
		passes := slices.ContainsFunc(table[r.ID], func(c Case) bool { return len(c.want) == 0 })
		if !fires || !passes {
			t.Errorf("rule %s needs a case with a finding and a near miss without one", r.ID)
		}
	}
	for id, cases := range table {
		for i, c := range cases {
			t.Run(fmt.Sprintf("%s/%d %s", id, i, c.input.Path), func(t *testing.T) { c.Check(t, id) })
		}
	}
}

// Check runs one case for the rule id.
func (c Case) Check(t *testing.T, id string) {
	t.Helper()
	g := NewWithT(t)
	result := validate(t, c.input.YAML(), c.old.YAML(), c.gates, c.options)
	var got []string
	for _, f := range result.Findings {
		g.Expect(f.Remedy).NotTo(BeEmpty(), f.Message)
		g.Expect(f.Message).NotTo(ContainSubstring("%!"))
		got = append(got, fmt.Sprintf("%s %s %s %s: %s", f.Severity, f.Rule, f.Object.Kind, f.Field, f.Message))
	}
	var want []OmegaMatcher
	for _, e := range c.want {
		if e.rule == "" {
			e.rule = id
		}
		g.Expect(e.message).NotTo(BeEmpty(), "a case must assert the message")
		want = append(want, And(HavePrefix("%s %s %s %s: ", e.severity, e.rule, e.kind, e.path), ContainSubstring(e.message)))
	}
	if matched, err := ConsistOf(want).Match(got); err != nil || !matched {
		t.Errorf("want %+v\ngot:\n%s", c.want, strings.Join(got, "\n"))
	}
}

// installed lets tests use most of ASO's kinds without a warning about their CRDs.
var installed = crdpattern.Parse("authorization.*;db*;future.*;keyvault.*;network.*;sql.*;storage.*;subscription.*")

// Validate judges YAML text with every rule. All of it must be readable.
func Validate(tb testing.TB, input, old string, gates feature.Gates) *report.Report {
	tb.Helper()
	return validate(tb, input, old, gates, offline.Options{})
}

func validate(tb testing.TB, input, old string, gates feature.Gates, options offline.Options) *report.Report {
	tb.Helper()
	g := NewWithT(tb)
	judge, err := engine.New(catalog.Rules(), gates)
	g.Expect(err).NotTo(HaveOccurred())
	load := func(text string) *offline.Set { return offline.Load([]string{"-"}, strings.NewReader(text), "") }
	options.Old, options.AdditionalCRDs = load(old), installed
	result, err := offline.Validate(tb.Context(), judge, load(input), options)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Unreadable).To(BeEmpty())
	return result
}
