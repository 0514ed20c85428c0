package check

import (
	"strings"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/variables"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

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
	file, old := request.New.File, request.Old.File
	if file == nil {
		return false
	}
	if old != nil && (mentionsVariable(f.Value, old.Input) || reads == rule.TheChange && !old.Variables.Equal(file.Variables)) {
		return true
	}
	if len(file.Input.Variables) == 0 {
		return false
	}
	// A default or a derived name can carry a variable to another field.
	if mentionsVariable(f.Value, file.Input) {
		return true
	}
	if reads == rule.TheText {
		return false
	}

	variablesOf := func(obj object.Object) *variables.Set {
		if obj == nil {
			return nil
		}
		if other := file.Input.FileOf(obj); other != nil {
			return other.Variables
		}
		return nil
	}
	for _, related := range f.Related {
		if variablesOf(related.Object).Overlaps(related.Path) {
			return true
		}
	}
	if reads == rule.TheObject && (file.Variables.HasSetting() || variablesOf(request.New.Cluster().HolderObject()).HasSetting()) {
		return true
	}
	return file.Variables.Covers(f.Path)
}

func mentionsVariable(value string, input *rule.Input) bool {
	return len(input.Variables) > 0 && input.Variables.HasAny(variables.NamesIn(strings.ToLower(value))...)
}
