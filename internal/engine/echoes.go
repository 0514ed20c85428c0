package engine

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/engine/rule"
)

// withoutYielding has a field reported by the rule that knows most about it.
func withoutYielding(findings []*rule.Finding) []*rule.Finding {
	var refused fieldpath.Tree[struct{}]
	for _, f := range findings {
		if !f.Yields && f.Severity == rule.Error && f.Policy == "" && f.Path != nil {
			refused.Add(f.Path, struct{}{})
		}
	}
	return slices.DeleteFunc(findings, func(f *rule.Finding) bool {
		// An error further up than the parent is about something else.
		return f.Yields && refused.Overlaps(f.Path) && !refused.Covers(grandparent(f.Path))
	})
}

func grandparent(path *fieldpath.Path) *fieldpath.Path {
	steps := path.Steps()
	return fieldpath.Of(steps[:max(len(steps)-2, 0)]...)
}

// withoutEchoes has a field that the CRD refuses reported only for that. A policy's finding stays, since the CRD's
// could be waived.
func (e *Engine) withoutEchoes(findings []*rule.Finding) []*rule.Finding {
	var refused fieldpath.Tree[struct{}]
	for _, f := range findings {
		if f.ByCRD {
			refused.Add(f.Path, struct{}{})
		}
	}
	return slices.DeleteFunc(findings, func(f *rule.Finding) bool {
		r := e.byID[f.Rule]
		return !f.ByCRD && !r.OfPolicy && !r.OfCoverage && refused.Covers(f.Path)
	})
}
