package check

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
)

// superseders are the findings that may make others in their field needless. They are picked as the rules made them,
// and compared only once all is decided, so that excusing one never hides another.
type superseders struct {
	// byCRD are what the API server refuses, and errors what a finding that Yields gives way to.
	byCRD, errors fieldpath.Tree[*rule.Finding]
}

func supersedersIn(findings []*rule.Finding) *superseders {
	s := &superseders{}
	for _, f := range findings {
		if f.ByCRD {
			s.byCRD.Add(f.Path, f)
		}
		if !f.Yields && f.Severity == rule.Error && f.Policy == "" && f.Path != nil {
			s.errors.Add(f.Path, f)
		}
	}
	return s
}

// has reports whether a finding that says more about the field of f passes a test.
func (s *superseders) has(f *rule.Finding, test func(*rule.Finding) bool) bool {
	if f.ByCRD {
		return false
	}
	for other := range s.byCRD.Covering(f.Path) {
		if test(other) {
			return true
		}
	}
	if !f.Yields || f.Path == nil {
		return false
	}
	for other := range s.errors.Within(f.Path) {
		if test(other) {
			return true
		}
	}
	// An error further up than the parent is about something else.
	return slices.ContainsFunc(s.errors.At(f.Path.Parent()), test)
}

// withoutDuplicates drops a finding only for another that still weighs as much. Those of a policy, and of what was not
// checked, always stay.
func (e *Engine) withoutDuplicates(verdict Verdict, s *superseders, revision *graph.Node) []*rule.Finding {
	return slices.DeleteFunc(verdict.Findings, func(f *rule.Finding) bool {
		r := e.byID[f.Rule]
		return !r.OfPolicy && !r.OfCoverage && s.has(f, func(other *rule.Finding) bool {
			return weight(other) >= weight(f) && (e.isSameMistake(f, other) || !e.isInBaseline(other, verdict, revision))
		})
	})
}

// weight orders findings by the runs that they fail.
func weight(f *rule.Finding) int {
	switch {
	case f.Severity == Off:
		return 0
	case f.Leniency.IsExcused():
		return 1
	case f.Severity == rule.Warning:
		return 2
	}
	return 3
}

// isSameMistake reports whether f only repeats the other finding, so that an entry of the baseline stands for both. That
// a value cannot change is no such repeat, and nor is a wrong value inside the other's field.
func (e *Engine) isSameMistake(f, other *rule.Finding) bool {
	if e.byID[f.Rule].Reads == rule.TheChange {
		return e.byID[other.Rule].Reads == rule.TheChange
	}
	return f.Yields || f.Value == "" || f.Path.Equal(other.Path)
}

// isInBaseline foresees what Conclude will find, with or without blaming the finding on a class.
func (e *Engine) isInBaseline(f *rule.Finding, verdict Verdict, revision *graph.Node) bool {
	if len(e.settings.Baseline) == 0 {
		return false
	}
	placed := *f
	placed.Related = slices.Clone(f.Related)
	if f.Source != nil {
		source := *f.Source
		placed.Source = &source
	}
	verdict.Findings = []*rule.Finding{&placed}
	placeFindings(verdict, revision)
	return e.settings.Baseline.Has(placed.Fingerprint) || mayBeShared(&placed) && e.settings.Baseline.Has(movedToClass(placed).Fingerprint)
}
