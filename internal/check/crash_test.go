package check_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/target"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestARuleThatPanicsLeavesItsObjectUncheckedOrRefused(t *testing.T) {
	g := NewWithT(t)
	var missing *graph.Node
	broken := rule.Rule{ID: "broken", Severity: rule.Error, Summary: "s", Doc: "d", Check: func(*rule.Pass) { panic("hunter2") }}
	sound := rule.Rule{ID: "sound", Severity: rule.Warning, Summary: "s", Doc: "d", Check: func(p *rule.Pass) { p.At(p.Value(), "found").Fix("none") }}
	n := graph.New(t.Context(), graph.NewIndex(nil), target.Default()).Node(Decode(t, SelfManaged().Only(Pool))[0])
	verdictOn := func(request check.Request, enforcer rule.Enforcer) check.Verdict {
		broken.RefusedBy = enforcer
		engine, err := check.New([]rule.Rule{broken, sound})
		g.Expect(err).NotTo(HaveOccurred())
		verdict, err := engine.Check(t.Context(), request)
		g.Expect(err).NotTo(HaveOccurred())
		return verdict
	}

	verdict := verdictOn(check.Request{New: n}, rule.Azure)
	g.Expect(verdict.Unchecked).To(BeTrue())
	g.Expect(verdict.Refuses()).To(BeFalse())
	g.Expect(verdict.Decisions).To(HaveExactElements(
		And(HaveField("Rule.ID", "not-checked"), HaveField("Problem", "the rule broken failed on this object, and so did not check it")),
		HaveField("Rule.ID", "sound"),
	))

	// Neither warn mode nor the same panic on the stored object excuses a policy's.
	broken.Check = func(*rule.Pass) { _ = missing.Object }
	verdict = verdictOn(check.Request{New: n, Old: n, WarnOnly: true}, rule.Tenancy)
	g.Expect(verdict.Decisions[0]).To(And(
		HaveField("Rule.ID", "broken"), HaveField("Severity", rule.Error), HaveField("Problem", ContainSubstring("nil pointer dereference")),
	))
}
