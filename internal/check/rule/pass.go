package rule

import (
	"context"
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/idfields"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// Pass is one run of rules over one object. Rules must not change what it holds.
type Pass struct {
	*graph.Subject
	// Old is the stored object if this is an update.
	Old   *graph.Subject
	Gates feature.Gates
	// File and OldFile are nil unless the objects come from manifests.
	File, OldFile *File
	// Auditing is set when a stored object is checked for a status, where policies in Audit mode count too.
	Auditing bool
	// Topology is set for a Cluster whose topology has been rendered, and Made for an object that is rendered.
	Topology *topology.Rendering
	Made     *topology.Part
	// Context ends once nobody waits for the verdict.
	Context context.Context

	rule     *Rule
	findings []*Finding
	// answers holds one value of each type that Once has been asked for.
	answers []any
}

// IDs returns the object's ARM ID fields. They are parsed once for all rules.
func (p *Pass) IDs() []idfields.Value {
	return Once(p, func(p *Pass) []idfields.Value { return idfields.Values(p.Object) })
}

// Once works out the one value of its type that all rules of a pass share.
func Once[T any](p *Pass, work func(*Pass) T) T {
	for _, answer := range p.answers {
		if typed, isIt := answer.(T); isIt {
			return typed
		}
	}
	answer := work(p)
	p.answers = append(p.answers, answer)
	return answer
}

// Ended lets a rule give up a long loop. The engine then discards all findings.
func (p *Pass) Ended() bool { return p.Context.Err() != nil }

// IsOnAzure is false for one of Cluster API's objects if nothing shows that its cluster is on Azure.
func (p *Pass) IsOnAzure() bool {
	provider := p.Provider()
	if provider == object.UnknownProvider && p.File != nil {
		provider = p.File.Surroundings
	}
	return provider == object.Azure || p.Made != nil || !object.IsOfCAPI(object.KindOf(p.Object))
}

// Violations returns what the API server would refuse, if it has not seen the object yet.
func (p *Pass) Violations() []crdschema.Violation {
	switch {
	case p.File != nil && len(p.File.Violations) > 0 && p.IsOnAzure():
		return p.File.Violations
	case p.Made != nil:
		return p.Made.Violations
	}
	return nil
}

// Run calls one rule and returns what it found.
func (p *Pass) Run(r *Rule) []*Finding {
	p.rule = r
	p.findings = nil
	r.Check(p)
	return p.placed(p.findings)
}

// Report records a finding at path. value tells it from other findings of the same rule and field: an update that
// keeps the value does not introduce the finding. Text from the object belongs in a %q verb.
func (p *Pass) Report(path *fieldpath.Path, value any, format string, args ...any) *Finding {
	finding := p.rule.Finding(path, value, format, args...)
	p.findings = append(p.findings, finding)
	return finding
}

// Between reports n, a number of the given unit, unless it is from least to most.
func (p *Pass) Between(path *fieldpath.Path, n, least, most int, unit string) {
	if n < least || n > most {
		allowed := strings.TrimSpace(fmt.Sprintf("%d to %d %s", least, most, unit))
		p.Report(path, n, "%s is %d, which is out of range", path.Last().Name, n).Fix("use %s", allowed)
	}
}
