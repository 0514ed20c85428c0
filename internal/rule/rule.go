// Package rule defines what a rule and a finding are. A rule reads an object and its resolved surroundings, does
// no I/O, and serves files and API requests alike.
package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/idfields"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

// Severity says whether a finding refuses the object.
type Severity string

const (
	// Error is for what Azure, CAPZ or ASO would certainly fail on, and for a contradicted declaration.
	Error Severity = "error"
	// Warning is for what was probably not meant, or rests on data that ages or on an unknown.
	Warning Severity = "warning"
)

// Rule is one check.
type Rule struct {
	// ID appears in output and in waivers. It never changes.
	ID string
	// Severity is the worst that the rule reports.
	Severity Severity
	// Summary is one line that says what must hold. Doc is a paragraph that says why, and where the limits are.
	Summary string
	Doc     string
	// BeyondCAPZ marks a rule that may refuse what CAPZ and its CRDs admit.
	BeyondCAPZ bool
	// Fence marks a rule of ARMPolicy. Its errors are let through only if an update does not introduce them.
	Fence bool
	// Kinds are the kinds that Check is called for. None means all.
	Kinds []schema.GroupKind
	// ForASO marks a rule that, without Kinds, judges only ASO objects.
	ForASO bool
	Check  func(*Pass)
}

// Reach says in words which kinds the rule judges, and whether CAPZ refuses the same.
func (r *Rule) Reach() string {
	kinds := make([]string, len(r.Kinds))
	for i, kind := range r.Kinds {
		kinds[i] = kind.Kind
	}
	if r.ForASO {
		kinds = []string{"ASO's, standing alone or inside the AzureASOManaged kinds"}
	}
	reach := "Kinds: " + cmp.Or(strings.Join(kinds, ", "), "all that armguard reads") + "."
	if r.Fence {
		reach += " Cannot be waived."
	}
	if r.BeyondCAPZ {
		reach += " Goes beyond CAPZ's own checks."
	}
	return reach
}

// Pass is one run of rules over one object.
type Pass struct {
	*resolve.Subject
	// Old is the stored object if this is an update.
	Old   *resolve.Subject
	Gates feature.Gates
	// File is nil at admission.
	File *File
	// Auditing is set when a stored object is judged for a status, where policies in Audit mode count too.
	Auditing bool

	rule     *Rule
	findings []*Finding
	ids      []idfields.Value
	idsRead  bool
}

// File is what only an object from a file has.
type File struct {
	// NamespaceAssumed is set if nothing said which namespace the object will be applied to.
	NamespaceAssumed bool
	// RoleAssumed is set if a SystemAssigned machine leaves its whole role to the defaults.
	RoleAssumed bool
	// Index holds all the input.
	Index *resolve.Index
	// AdditionalCRDs are the ASO kinds that the user has said are installed, beyond CAPZ's.
	AdditionalCRDs crdpattern.Pattern
}

// IDs returns the object's ARM ID fields. They are parsed once for all rules.
func (p *Pass) IDs() []idfields.Value {
	if !p.idsRead {
		p.ids, p.idsRead = idfields.Values(p.Object), true
	}
	return p.ids
}

// Run calls each rule and returns what they found.
func (p *Pass) Run(rules []*Rule) []*Finding {
	p.findings = nil
	for _, p.rule = range rules {
		start := len(p.findings)
		if p.rule.Check(p); p.rule.Fence {
			// Sorting the rare violations is cheaper than sorting the policies for each request.
			slices.SortStableFunc(p.findings[start:], func(a, b *Finding) int { return strings.Compare(a.Policy, b.Policy) })
		}
	}
	return p.findings
}

// Fault records a finding at path. value tells this fault from others of the same rule and field: an update that
// keeps it does not introduce the fault. Text from the object belongs in a %q verb.
func (p *Pass) Fault(path *field.Path, value any, format string, args ...any) *Finding {
	finding := &Finding{
		Rule:     p.rule.ID,
		Severity: p.rule.Severity,
		Path:     path,
		Fence:    p.rule.Fence,
		Value:    fmt.Sprint(value),
		Problem:  fmt.Sprintf(format, args...),
	}
	p.findings = append(p.findings, finding)
	return finding
}

// Annotation returns the path of an annotation.
func Annotation(name string) *field.Path {
	return field.NewPath("metadata", "annotations").Key(name)
}

// Between records a fault if n, a number of the given unit, is not from least to most.
func (p *Pass) Between(path *field.Path, n, least, most int, unit string) {
	if n < least || n > most {
		name := path.String()
		p.Fault(path, n, "%s is %d, which is out of range", name[strings.LastIndex(name, ".")+1:], n).Fix("%s", strings.TrimSpace(fmt.Sprintf("use %d to %d %s", least, most, unit)))
	}
}

// On makes a Check from a function of one Go type. Objects of other types pass.
func On[T object.Object](check func(*Pass, T)) func(*Pass) {
	return func(p *Pass) {
		if obj, ok := p.Object.(T); ok {
			check(p, obj)
		}
	}
}
