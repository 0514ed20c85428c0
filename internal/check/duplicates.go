package check

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// superseders are the findings that may make others in their field needless.
type superseders struct {
	// byCRD are those that supersede, and errors what a finding that is Superseded gives way to.
	byCRD, errors fieldpath.Tree[*Decision]
}

func supersedersIn(findings []*Decision) *superseders {
	s := &superseders{}
	for _, d := range findings {
		if d.Precedence == rule.Supersedes {
			s.byCRD.Add(d.Path, d)
		}
		if d.Precedence != rule.Superseded && d.Finding.Severity == rule.Error && d.Policy == "" && d.Path != nil {
			s.errors.Add(d.Path, d)
		}
	}
	return s
}

// has reports whether a finding that says more about the field of d passes a test.
func (s *superseders) has(d *Decision, test func(*Decision) bool) bool {
	if d.Precedence == rule.Supersedes {
		return false
	}
	for other := range s.byCRD.Covering(d.Path) {
		if test(other) {
			return true
		}
	}
	if d.Precedence != rule.Superseded || d.Path == nil {
		return false
	}
	for other := range s.errors.Within(d.Path) {
		if test(other) {
			return true
		}
	}
	// An error further up than the parent is about something else.
	return slices.ContainsFunc(s.errors.At(d.Path.Parent()), test)
}

// weight orders findings by the runs that they fail.
func weight(d *Decision) int {
	switch {
	case d.Severity == Off:
		return 0
	case d.Outcome.IsExcused():
		return 1
	case d.Severity == rule.Warning:
		return 2
	}
	return 3
}

// withoutDuplicates drops a finding only for another that still weighs as much. Those of a policy, and of what was not
// checked, always stay.
func (t *trial) withoutDuplicates(decisions []*Decision, s *superseders) []*Decision {
	return slices.DeleteFunc(decisions, func(d *Decision) bool {
		return d.MayBeExcused() && !d.Rule.OfCoverage && s.has(d, func(other *Decision) bool {
			return weight(other) >= weight(d) && (isSameMistake(d, other) || !t.isInBaseline(other))
		})
	})
}

// isSameMistake reports whether d only repeats the other finding, so that an entry of the baseline stands for both. That
// a value cannot change is no such repeat, and nor is a wrong value inside the other's field.
func isSameMistake(d, other *Decision) bool {
	if d.Rule.Reads == rule.TheChange {
		return other.Rule.Reads == rule.TheChange
	}
	return d.Precedence == rule.Superseded || d.Key == "" || d.Path.Equal(other.Path)
}

// isInBaseline foresees what Conclude will find, with or without blaming the finding on a class.
func (t *trial) isInBaseline(d *Decision) bool {
	baseline := t.engine.settings.Baseline
	if len(baseline) == 0 {
		return false
	}
	placed := *d
	place(Verdict{Node: t.New, Decisions: []*Decision{&placed}})
	return baseline.Has(placed.Fingerprint) || mayBeShared(&placed) && baseline.Has(movedToClass(placed).Fingerprint)
}
