// Package denials says what Azure Policy has against a request, in the words of the manifest: where the value is written, why it is
// refused, and what to do. The rules and the plan share it.
package denials

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// RuleID is that of the rule which reports denials.
const RuleID = "azure-policy"

// Denial is what one rule of Azure Policy has against one request. It may be uncertain, or only an audit.
type Denial struct {
	azurepolicy.Result
	of *subject
}

// OfPut returns those of a request of a node.
func OfPut(n *graph.Node, r *request.Request) []Denial {
	return judge(n, r, (*azurepolicy.Evaluator).Put)
}

// OfDelete is OfPut for the deletion of the resource.
func OfDelete(n *graph.Node, r *request.Request) []Denial {
	return judge(n, r, (*azurepolicy.Evaluator).Delete)
}

// OfDeleteWithGroup is OfPut for the deletion of the resource's group.
func OfDeleteWithGroup(n *graph.Node, r *request.Request) []Denial {
	return judge(n, r, (*azurepolicy.Evaluator).DeleteWithGroup)
}

func judge(n *graph.Node, r *request.Request, verdict func(*azurepolicy.Evaluator, azurepolicy.Request) []azurepolicy.Result) []Denial {
	if r.Type == "" {
		return nil // The object is reported as not checked already.
	}
	s := &subject{node: n, Request: r, policy: PolicyOf(sent.Of(n, r))}
	if s.policy.Value.Evaluator == nil || len(s.policy.Value.Rules()) == 0 {
		return nil
	}
	results := verdict(s.policy.Value.Evaluator, s.request())
	denials := make([]Denial, len(results))
	for i, result := range results {
		denials[i] = Denial{Result: result, of: s}
	}
	return denials
}

// PolicyOf returns the one that judges a request. Where Azure has not said what is assigned, that is the user's own documents alone,
// and so has both a Value and a Problem. Its Evaluator may then be nil.
func PolicyOf(r sent.Request) (policy facts.Fact[facts.Policy]) {
	to := r.Node.Graph.Target
	if r.Azure.Source != nil && r.Subscription != "" {
		policy = to.AzurePolicyIn(r.Azure, r.Subscription)
	}
	if policy.Value == nil {
		policy.Value = &facts.Policy{Evaluator: to.AzurePolicy}
	}
	return policy
}

// Outdated is that of the oldest of Azure's answers that the denial rests on.
func (d Denial) Outdated() time.Time {
	if d.Rule.Assignment.Source.IsAnswer() && !d.of.policy.Outdated.IsZero() {
		return d.of.policy.Outdated
	}
	return d.of.holderOutdated
}

// MayBeExempt reports whether Azure has said what is assigned, but not what is exempt.
func (d Denial) MayBeExempt() bool {
	return d.Rule.Assignment.Source.IsAnswer() && d.of.policy.Value.LacksExemptions
}

// IsCertain is Refuses for a denial that nothing outdated or missing puts in doubt.
func (d Denial) IsCertain() bool { return d.Refuses() && d.Outdated().IsZero() && !d.MayBeExempt() }

// At is the value to edit: that of the last condition on a setting, since definitions first say which resources they are about. Without
// any, it is the field that causes the resource.
func (d Denial) At() doc.Value {
	if fact := d.decisive(); fact != nil {
		return d.of.valueAt(pathOf(*fact))
	}
	return d.of.whole()
}

// decisive returns nil if no condition is about the body.
func (d Denial) decisive() (found *azurepolicy.Fact) {
	best := 0
	for i, fact := range d.Facts {
		// Of the conditions on one value, the first is the main one, and the others make exceptions.
		if rank := rankOf(fact); rank > 0 && rank >= best && (found == nil || fact.Path == nil || !slices.Equal(fact.Path, found.Path)) {
			found, best = &d.Facts[i], rank
		}
	}
	return found
}

func rankOf(fact azurepolicy.Fact) int {
	switch path := pathOf(fact); {
	case len(path) == 0:
		return 0
	case fact.Unknown != nil:
		return 4
	case path[len(path)-1].Key == "name" && len(path) != 2, path[0].Key == "kind":
		return 1 // A name at two steps is a setting, such as sku.name.
	case fact.IsCount:
		return 2
	}
	return 3
}

func pathOf(fact azurepolicy.Fact) azurepolicy.Path {
	if fact.Path == nil && len(fact.Read) > 0 {
		return fact.Read[len(fact.Read)-1]
	}
	return fact.Path
}

// Because returns the values of all conditions.
func (d Denial) Because() (values []doc.Value) {
	for _, fact := range d.Facts {
		for _, path := range append(slices.Clip(fact.Read), fact.Path) {
			if path != nil {
				values = append(values, d.of.valueAt(path))
			}
		}
	}
	return values
}

// Assignment names the assignment, and in an initiative the definition too.
func (d Denial) Assignment() string {
	r := d.Rule
	text := fmt.Sprintf("the assignment %.100q", r.Assignment.Name)
	if r.Definition != nil && r.Member != "" {
		text += fmt.Sprintf(" (%.150q)", titleOf(r.Definition.Header))
	} else if r.Assignment.DisplayName != "" {
		text += fmt.Sprintf(" (%.150q)", r.Assignment.DisplayName)
	}
	return text
}

func titleOf(h azurepolicy.Header) string {
	if h.DisplayName != "" {
		return h.DisplayName
	}
	return h.Name
}

// Resource names what the request is for.
func (d Denial) Resource() string {
	return fmt.Sprintf("%s/%s", path.Base(string(d.of.Type)), d.of.shownName())
}

// Explanation has the conditions that hold, and the assignment's own message. It starts with its punctuation.
func (d Denial) Explanation() (text string) {
	switch conditions := d.conditions(); {
	case d.Conflict != "" && conditions != "":
		text = fmt.Sprintf(", since %s: %s", d.Conflict, conditions)
	case d.Conflict+conditions != "":
		text = ", since " + d.Conflict + conditions
	}
	if message := d.Rule.Message(); message != "" {
		text += fmt.Sprintf("; it says %.500q", message)
	}
	return text
}

// Key tells the denial from others of the same field. It has nothing secret in it, and nothing of the definition that may change.
func (d Denial) Key() string {
	parts := []string{d.Rule.Assignment.Name, d.Rule.Member}
	for _, fact := range d.Facts {
		if pathOf(fact) != nil {
			actual, _ := d.of.shown(fact)
			parts = append(parts, actual)
		}
	}
	return strings.Join(parts, " ")
}

// whole is the field that causes the request.
func (s *subject) whole() doc.Value {
	if body := s.Body(); body.Document != nil {
		return body
	}
	return s.node.Value().At(object.SpecPath)
}
