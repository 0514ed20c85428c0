package rule

import (
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// Finding is one thing that is wrong with one field, or not known about it.
type Finding struct {
	Rule     string
	Severity Severity
	Path     *fieldpath.Path
	// Value identifies the finding across updates. It may be secret and is never shown.
	Value string
	// Resource is the ASO object that the finding is in, which tells apart those in one holder.
	Resource object.Key
	Problem  string
	Remedy   string
	// Related are the other fields that the finding rests on.
	Related []Related
	// Cause is set where many objects may have the same finding for one reason. It is then reported once.
	Cause string
	// Policy names the ARMPolicy that is violated.
	Policy string
	// Need is what that policy would have to allow. It is empty if that is not known.
	Need Need
	// MayBePlaceholder marks a value that a ClusterClass patch may be meant to replace.
	MayBePlaceholder bool
	// Concealed keeps the field's value out of source excerpts and of the fingerprint. The engine sets it too, for the
	// excerpt alone, unless the value is known to be harmless.
	Concealed bool
	// OfKey marks a finding about the name of a field, and not its value.
	OfKey bool
	// Forbidden marks a field that may not be set at all, as opposed to one with a wrong value.
	Forbidden bool
	// OfCoverage is that of the rule.
	OfCoverage bool
	// ByCRD marks a field that the API server refuses, so that nothing more needs saying about it.
	ByCRD bool
	// ByCAPZ marks what CAPZ's own webhook refuses, in a rule that also goes beyond CAPZ.
	ByCAPZ bool
	// Yields marks a finding that is left out where another rule has an error in the same field, unless that is excused.
	Yields bool
	// IsOftenPending marks a conflict with another object that is often edited just as this one is created.
	IsOftenPending bool
	// IfCreated marks a change that Azure refuses only if the earlier revision has reached it, which is not known.
	IfCreated bool
	// IsUndetermined marks a policy's finding that would go away if another object arrived.
	IsUndetermined bool
	// Source is where to report a finding on a topology. A rule may set it, and the engine does for a rendered object.
	Source *graph.Origin
	// written is set for a finding on a body.
	written body.Field

	// The engine alone sets the rest. Leniency is set if the finding is excused, and Note then says why.
	Leniency Leniency
	Note     string
	// Fingerprint stays the same when lines move or lists are reordered.
	Fingerprint string
	// Home is set if Path is not in the object that was evaluated, but in this one. Rendered is then what the field became,
	// if it became anything.
	Home     object.Object
	Rendered *Rendered
}

// Need is an entry that a policy lacks.
type Need struct {
	List  PolicyList
	Entry string
	// MayFollow is set if other entries may make it needless.
	MayFollow bool
}

// PolicyList is one of the lists of an ARMPolicy.
type PolicyList int

// The lists, without the "allowed" of their names.
const (
	Owners PolicyList = iota
	References
	RoleScopes
	Roles
	Locations
)

// Rendered is a field of an object that a ClusterClass makes.
type Rendered struct {
	Kind string
	Path *fieldpath.Path
}

func (r *Rendered) String() string { return strings.TrimSpace(r.Kind + " " + r.Path.String()) }

// Related is a further field that a finding is about.
type Related struct {
	Object object.Object
	// Path is nil for the object as a whole.
	Path *fieldpath.Path
	// Note says what the field is to the finding, such as "the other subnet".
	Note string
	// MayChange marks a field whose edit may be on its way, if it is in another object.
	MayChange bool
}

// Leniency is a reason to excuse a finding. The values are metric labels.
type Leniency string

// The reasons to excuse a finding.
const (
	Waived    Leniency = "waived"
	Stored    Leniency = "stored"
	Baselined Leniency = "baseline"
	Paused    Leniency = "paused"
	Deleting  Leniency = "deleting"
	Template  Leniency = "template"
	Inherited Leniency = "inherited"
	External  Leniency = "external"
	Variable  Leniency = "variable"
	Pending   Leniency = "pending"
	Uncreated Leniency = "uncreated"
	WarnMode  Leniency = "warn_mode"
)

// IsOld reports whether the finding was there before the change that is being checked.
func (l Leniency) IsOld() bool { return l == Stored || l == Baselined }

// IsExcused reports whether the finding fails no run, however strict.
func (l Leniency) IsExcused() bool { return l == Waived || l.IsOld() }

// Finding returns a finding of the rule. Pass.Report describes the arguments.
func (r *Rule) Finding(path *fieldpath.Path, value any, format string, args ...any) *Finding {
	return &Finding{
		Rule:       r.ID,
		Severity:   r.Severity,
		OfCoverage: r.OfCoverage,
		Path:       path,
		Value:      fmt.Sprint(value),
		Problem:    fmt.Sprintf(format, args...),
	}
}

// Message is the problem, the remedy and the note in one line.
func (f *Finding) Message() string {
	message := f.Problem + "; " + f.Remedy
	if f.Note != "" {
		message += " (" + f.Note + ")"
	}
	return message
}

// FullMessage is Message for outputs that have no other place for Rendered.
func (f *Finding) FullMessage() string {
	if f.Rendered == nil {
		return f.Message()
	}
	return "as " + f.Rendered.String() + ": " + f.Message()
}

// Fix sets the remedy, which every finding needs.
func (f *Finding) Fix(format string, args ...any) *Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// Warn makes the finding a warning.
func (f *Finding) Warn() *Finding {
	f.Severity = Warning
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

// See adds a related field, of this object or another.
func (f *Finding) See(obj object.Object, path *fieldpath.Path, note string) *Finding {
	f.Related = append(f.Related, Related{Object: obj, Path: path, Note: note})
	return f
}

// OncePer sets the cause.
func (f *Finding) OncePer(cause string) *Finding {
	f.Cause = cause
	return f
}
