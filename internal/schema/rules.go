package schema

import "github.com/capz-armguard/armguard/internal/rule"

// The IDs of the findings that this package makes.
const (
	UnknownFieldRule = "schema-unknown-field"
	TypeRule         = "schema-type"
	RequiredRule     = "schema-required"
	ValueRule        = "schema-value"
)

// Rules describes those findings. They have no Check, since at admission the API server has made it.
func Rules() []rule.Rule {
	return []rule.Rule{
		{
			ID: UnknownFieldRule, Severity: rule.Error,
			Summary: "Every field is one that the CRD has.",
			Doc: "kubectl refuses an unknown field, and other clients drop it without a word. Names are case-sensitive. " +
				"Waive this rule for a field of a newer CAPZ than armguard knows. Files only.",
		},
		{
			ID: TypeRule, Severity: rule.Error,
			Summary: "Every value has the type that the CRD gives it.",
			Doc: "Unquoted values mean what they mean to kubectl: `no` is a boolean and `1.30` a number. The rest of the " +
				"object is judged as if the field were absent. Files only.",
		},
		{
			ID: RequiredRule, Severity: rule.Error,
			Summary: "Every field that the CRD requires is there.",
			Doc:     "A field that the CRD or CAPZ's mutating webhook fills in counts as present. Files only.",
		},
		{
			ID: ValueRule, Severity: rule.Error,
			Summary: "Every value is within the CRD's choices, ranges and patterns.",
			Doc:     "This includes lists whose entries, or whose entries' names, must be unique. Files only.",
		},
	}
}
