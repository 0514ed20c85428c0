package rule

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
	"github.com/capz-armguard/armguard/internal/lower/idfields"
)

// Pass is one run of rules over one node. Rules must not change what it holds.
type Pass struct {
	*graph.Node
	// Old is the earlier revision if this is an update. In an audit it is the node itself.
	Old *graph.Node
	// Policies hold for both revisions.
	Policies []object.Policy
	// Peers are the nodes that are checked together with this one, which is among them.
	Peers []*graph.Node
	// Auditing is set when a stored object is checked for a status, where policies in Audit mode count too.
	Auditing bool
	// Context ends once nobody waits for the verdict.
	Context context.Context
	// Memo holds what the rules share, and what is not worth keeping after the pass.
	Memo memo.Memo

	rule     *Rule
	findings []*Finding
	fields   fields
}

// IDs returns the object's ARM ID fields. They are parsed once for all rules.
func (p *Pass) IDs() []idfields.Value {
	return memo.Get(&p.Memo, "IDs", func() []idfields.Value { return idfields.Values(p.Object) })
}

// Ended lets a rule give up a long loop. The engine then discards all findings.
func (p *Pass) Ended() bool { return p.Context.Err() != nil }

// IsOnAzure is false for one of Cluster API's objects if nothing shows that its cluster is on Azure.
func (p *Pass) IsOnAzure() bool {
	provider := cmp.Or(p.Provider(), p.Text.InferredProvider)
	return provider == object.Azure || p.GeneratedFrom != nil || !object.IsOfCAPI(object.KindOf(p.Object))
}

// Run calls one rule and returns what it found.
func (p *Pass) Run(r *Rule) []*Finding {
	p.rule, p.findings = r, nil
	r.Check(p)
	return p.findings
}

// At reports a value. One of a body may be written in another object, which then gets the finding when it is checked
// itself, unless the rule is ForRequests. Text from the object belongs in a %q verb.
func (p *Pass) At(value doc.Valued, format string, args ...any) *Finding {
	finding := p.rule.Finding(value, format, args...)
	p.findings = append(p.findings, finding)
	d := finding.At.Document
	// What an API version allows may have changed in one that armguard does not know.
	resource := body.ResourceOf(d)
	return finding.WarnIf(resource != nil && d.IsBody && resource.BuiltInSchema() == nil)
}

// Between reports a number of some unit unless it is from least to most. It returns nil if there is no finding.
func (p *Pass) Between(n doc.Int, least, most int64, unit string) *Finding {
	if !n.IsOutside(least, most) {
		return nil
	}
	return p.At(n, "%d is out of range", n.Int).Fix("use %s", span(least, most, unit))
}

func span(least, most int64, unit string) string {
	return strings.TrimSpace(fmt.Sprintf("%d to %d %s", least, most, unit))
}
