package check

import (
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/redact"
)

// conceal takes out of the findings what may be secret. It goes by the field that was checked, wherever a finding has
// been moved to, and comes after the fingerprints, which must not depend on what is known to be harmless.
func conceal(verdict Verdict, revision *graph.Node) {
	if len(verdict.Findings) == 0 {
		return
	}
	schemas := redact.SchemasOf(revision.Resources())
	for _, f := range verdict.Findings {
		checked := &f.Path
		if f.Rendered != nil {
			checked = &f.Rendered.Path
		}
		field := schemas.Field(verdict.Object, *checked)

		var secret string
		switch written := *checked; {
		case written == nil:
		case !written.Within(field.Path):
			// A key has a secret in it.
			f.Concealed, secret = true, written.Last().Name
			if f.Path != nil && f.Path.Last() == written.Last() {
				f.Path = f.Path.Parent().Then(field.Path.Last())
			}
			*checked = field.Path
		case field.IsScalar() && !redact.LooksSecret(f.Value):
		case !field.Shows(valueOrAnyText(f)):
			f.Concealed = true
			// Elsewhere the finding's value is no text of this field, but a name or a part of a patch.
			if field.IsText() && !f.IsInPatch() {
				secret = f.Value
			}
		}
		f.Problem = redact.Without(f.Problem, secret)
		f.Remedy = redact.Message(f.Remedy)
		f.Note = redact.Message(f.Note)
	}
}

// valueOrAnyText is the value, or for a finding that does not have it a text that only a harmless field shows.
func valueOrAnyText(f *rule.Finding) string {
	if f.Value == "" {
		return "text"
	}
	return f.Value
}
