package check

import "github.com/capz-armguard/armguard/internal/check/rule"

// withoutUnknowns drops the findings that follow from an unfilled variable, which has a warning of its own. A
// policy's finding becomes a warning instead, since nothing may hide one. It also reports whether anything is unchecked.
func (e *Engine) withoutUnknowns(findings []*rule.Finding, request Request) (known []*rule.Finding, unchecked bool) {
	for _, f := range findings {
		r := e.byID[f.Rule]
		switch {
		case r.OfCoverage:
			unchecked = true
		case !followsFromVariable(f, r.Reads, request):
		case r.OfPolicy && f.Policy != "":
			unchecked = true
			downgrade(f, rule.Variable, "this rests on a variable that is not filled in")
		default:
			unchecked = true
			continue
		}
		known = append(known, f)
	}
	return known, unchecked
}

func followsFromVariable(f *rule.Finding, reads rule.Reads, request Request) bool {
	n, old := request.New, request.Old
	g, unfilled := n.Graph, n.Text.Variables
	if old != nil && (old.Graph.MentionsVariable(f.Value) || reads == rule.TheChange && !old.Text.Variables.Equal(unfilled)) {
		return true
	}
	if g.MentionsVariable(f.Value) {
		return true
	}
	if reads == rule.TheText {
		return false
	}
	for _, related := range f.Related {
		if g.TextOf(related.Object).Variables.Overlaps(related.Path) {
			return true
		}
	}
	if reads == rule.TheObject && (unfilled.HasSetting() || g.TextOf(n.Cluster().HolderObject()).Variables.HasSetting()) {
		return true
	}
	return unfilled.Covers(f.Path)
}
