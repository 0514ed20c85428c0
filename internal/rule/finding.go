package rule

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Finding is one fault in one field.
type Finding struct {
	Rule     string
	Severity Severity
	Path     *field.Path
	// Value identifies the fault across updates. It may be secret and is never shown.
	Value   string
	Problem string
	Remedy  string
	// Leniency is set if an error has been turned into a warning, and Note then says why.
	Leniency Leniency
	Note     string
	// MayBePlaceholder marks a value that a ClusterClass patch may be meant to replace.
	MayBePlaceholder bool
	// Concealed keeps the field's value out of source excerpts.
	Concealed bool
	// Fence is that of the rule, and Policy names the ARMPolicy that is violated.
	Fence  bool
	Policy string
	// Forbidden marks a field that may not be set at all, as opposed to one with a wrong value.
	Forbidden bool
}

// Leniency is a reason to let an error through. The values are metric labels.
type Leniency string

// The reasons to let an error through.
const (
	Waived   Leniency = "waived"
	Stored   Leniency = "stored"
	Paused   Leniency = "paused"
	Deleting Leniency = "deleting"
	Template Leniency = "template"
	WarnMode Leniency = "warn_mode"
)

// Message is the problem, the remedy and the note in one line.
func (f *Finding) Message() string {
	message := f.Problem + "; " + f.Remedy
	if f.Note != "" {
		message += " (" + f.Note + ")"
	}
	return message
}

// Fix sets the remedy, which every finding needs.
func (f *Finding) Fix(format string, args ...any) *Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// WarnIf makes the finding a warning when failure is not certain.
func (f *Finding) WarnIf(uncertain bool) *Finding {
	if uncertain {
		f.Severity = Warning
	}
	return f
}

// Conceal marks the field's value as possibly secret.
func (f *Finding) Conceal() *Finding {
	f.Concealed = true
	return f
}

// Soften turns an error into a warning and records why. It leaves a warning as it is, and a
// policy's error unless that is stored already.
func (f *Finding) Soften(reason Leniency, note string) {
	if f.Severity == Error && (!f.Fence || reason == Stored) {
		f.Severity, f.Leniency, f.Note = Warning, reason, note
	}
}
