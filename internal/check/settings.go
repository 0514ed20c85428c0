package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check/rule"
)

// Off is the level of a rule whose findings are dropped.
const Off rule.Severity = "off"

// Settings are what a repository asks of a run on files. They have no effect on a policy's rules.
type Settings struct {
	// Levels give a rule's findings another severity, by its ID.
	Levels map[string]rule.Severity
	// Baseline holds the fingerprints of the findings that a repository already had.
	Baseline sets.Set[string]
}

// With returns an engine with the same rules under other settings.
func (e *Engine) With(settings Settings) *Engine {
	configured := *e
	configured.settings = settings
	return &configured
}

// MayBeExcused reports whether a finding can be put in a baseline.
func (e *Engine) MayBeExcused(f *rule.Finding) bool { return !e.byID[f.Rule].OfPolicy }

func (e *Engine) atLevels(findings []*rule.Finding) []*rule.Finding {
	if len(e.settings.Levels) == 0 {
		return findings
	}
	return slices.DeleteFunc(findings, func(f *rule.Finding) bool {
		r := e.byID[f.Rule]
		level, isSet := e.settings.Levels[r.ID]
		if !isSet || r.OfPolicy {
			return false
		}
		f.Severity = level
		return level == Off
	})
}

// Conclude is Combine, after which the fingerprints are final, and so the baseline can be applied.
func (e *Engine) Conclude(verdicts []Verdict) []Verdict {
	verdicts = Combine(verdicts)
	for _, verdict := range verdicts {
		for _, f := range verdict.Findings {
			if e.settings.Baseline.Has(f.Fingerprint) && e.MayBeExcused(f) && f.Leniency != rule.Waived {
				f.Severity = rule.Warning
				f.Leniency = rule.Baselined
				f.Note = "in the baseline"
			}
		}
	}
	return verdicts
}
