// Package check runs rules over an object and owns the verdict. Findings from rules, schemas, readers and Azure all
// pass through Evaluate, and nothing else downgrades or drops one.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/aks"
)

// Engine is a fixed set of rules. It is safe for concurrent use.
type Engine struct {
	byID       map[string]*rule.Rule
	byKind     map[schema.GroupKind][]*rule.Rule
	forAnyKind []*rule.Rule
	settings   Settings
}

// New checks and indexes rules.
func New(rules []rule.Rule) (*Engine, error) {
	e := &Engine{byID: map[string]*rule.Rule{}, byKind: map[schema.GroupKind][]*rule.Rule{}}
	for _, r := range rules {
		if r.ID == "" || r.Summary == "" || r.Doc == "" || r.Severity == "" {
			return nil, fmt.Errorf("rule %q lacks its ID, severity, summary or documentation", r.ID)
		}
		if e.byID[r.ID] != nil {
			return nil, fmt.Errorf("two rules have the ID %q", r.ID)
		}
		e.byID[r.ID] = &r
		if r.Check == nil {
			continue
		}
		if len(r.Kinds) == 0 {
			e.forAnyKind = append(e.forAnyKind, &r)
		}
		for _, kind := range r.Kinds {
			e.byKind[kind] = append(e.byKind[kind], &r)
		}
	}
	for kind, own := range e.byKind {
		e.byKind[kind] = slices.Concat(own, e.forAnyKind)
	}
	return e, nil
}

// Rule returns the rule with an ID, or nil.
func (e *Engine) Rule(id string) *rule.Rule { return e.byID[id] }

// Occasion says why an object is evaluated.
type Occasion int

const (
	// Write is a create or an update, in the validating webhook or foreseen from files.
	Write Occasion = iota
	// Defaulting is a write in the mutating webhook.
	Defaulting
	// Audit is a look at a stored object.
	Audit
)

// Request is one object to evaluate.
type Request struct {
	Occasion Occasion
	// Old is nil unless the occasion is an update.
	New, Old *graph.Node
	// Applied is, for an update of a generated object in a cluster, that object as it is stored, or nil.
	Applied *graph.Node
	// Policies, if set, hold in place of those of the object's namespace.
	Policies []*object.Policy
	// FromAzure are the findings of look-ups, which no rule can make, since rules do no I/O.
	FromAzure []*rule.Finding
	// WarnOnly downgrades every error but a policy's.
	WarnOnly bool
	// DryRun is set if the write will not be stored.
	DryRun bool
}

// Verdict is the engine's answer on one object. The findings that are still errors refuse it.
type Verdict struct {
	*graph.Node
	Findings []*rule.Finding
	// Unchecked is set if something about the object could not be checked.
	Unchecked bool
}

// HomeOf returns the object that a finding's Path is in.
func (v Verdict) HomeOf(f *rule.Finding) object.Object { return cmp.Or(f.Home, v.Object) }

// Refuses reports whether any finding is an error.
func (v Verdict) Refuses() bool {
	return slices.ContainsFunc(v.Findings, func(f *rule.Finding) bool { return f.Severity == rule.Error })
}

// Evaluate runs the rules and decides on their findings. It changes nothing in the request, and fails only if ctx
// ends or a finding is of no known rule.
func (e *Engine) Evaluate(ctx context.Context, request Request) (Verdict, error) {
	verdict := Verdict{Node: request.New}
	if !isOurs(request.New) {
		return verdict, ctx.Err()
	}
	if request.Policies == nil {
		request.Policies = request.New.Policies()
	}
	if request.Occasion == Audit {
		// As an update of itself, so that nothing that only creation forbids is found.
		request.Old = request.New
	}
	findings, err := e.find(ctx, request)
	if err != nil {
		return Verdict{}, err
	}
	if findings, err = e.withoutMootChanges(ctx, findings, request); err != nil {
		return Verdict{}, err
	}
	superseders := supersedersIn(findings)
	verdict.Findings, verdict.Unchecked = e.withoutUnknowns(e.withoutPlaceholders(findings, request.New), request)
	verdict.Findings = e.atLevels(verdict.Findings)

	// In files a warning can fail a run, so it matters there too whether it is new.
	isInFiles := !request.New.Graph.IsLive
	if (verdict.Refuses() || isInFiles && len(verdict.Findings) > 0) && request.Occasion == Write && request.Old != nil {
		stored, err := e.findStored(ctx, request)
		if err != nil {
			return Verdict{}, err
		}
		mistakes := e.mistakesAmong(stored, request)
		downgradeStored(verdict.Findings, e.atLevels(stored), isInFiles)
		verdict.Findings = withoutCorrections(verdict.Findings, mistakes)
		downgradeUncreated(verdict.Findings, mistakes)
		e.downgradeUnmade(verdict.Findings, mistakes, request)
	}
	if err := e.excuse(ctx, verdict.Findings, request); err != nil {
		return Verdict{}, err
	}
	if downgradeDoubted(verdict.Findings, request.New) {
		verdict.Unchecked = true
	}
	verdict.Findings = e.withoutDuplicates(verdict, superseders, request.New)
	placeFindings(verdict, request.New)
	conceal(verdict, request.New)
	return verdict, nil
}

// placeFindings gives each finding its fingerprint, and moves it to where a person would fix it.
func placeFindings(verdict Verdict, revision *graph.Node) {
	for _, f := range verdict.Findings {
		f.Fingerprint = fingerprint(verdict.Object, f)
	}
	moveToSources(verdict)
	if revision.Text.Group != "" {
		// Dev and prod may have objects of the same names.
		for _, f := range verdict.Findings {
			f.Fingerprint = digest(f.Fingerprint, revision.Text.Group)
		}
	}
}

// RulesAtAdmission returns the rules that the validating webhook runs on a kind, in their order.
func (e *Engine) RulesAtAdmission(kind schema.GroupKind) []*rule.Rule {
	return slices.DeleteFunc(slices.Clone(e.rulesFor(kind)), func(r *rule.Rule) bool { return !r.Runs.AtAdmission() || !mayConcern(r, kind) })
}

func mayConcern(r *rule.Rule, kind schema.GroupKind) bool {
	isSelfManaged := kind == object.AzureClusterKind || slices.Contains(object.MachineKinds, kind)
	return !isSelfManaged || !r.ForASO && !r.ForAKS
}

func (e *Engine) rulesFor(kind schema.GroupKind) []*rule.Rule {
	if rules, hasOwn := e.byKind[kind]; hasOwn {
		return rules
	}
	return e.forAnyKind
}

func applies(r *rule.Rule, occasion Occasion, n *graph.Node) bool {
	switch {
	case occasion == Defaulting:
		return r.Runs == rule.AlsoWhenDefaulting
	case !n.Graph.IsLive:
		return n.Text.Unread == nil || r.Reads == rule.TheText || r.OfSchema
	case r.Runs == rule.OnFilesAndReports:
		return occasion == Audit || n.Topology != nil
	case r.Runs == rule.OnFilesAndTopologies:
		return n.GeneratedFrom != nil
	}
	return r.Runs != rule.OnFiles
}

// concerns spares most objects the many rules on ASO and AKS.
func concerns(r *rule.Rule, subject *graph.Node) bool {
	switch {
	case r.ForASO:
		return len(subject.Resources()) > 0
	case r.ForAKS:
		return aks.MayConcern(subject)
	}
	return true
}

// find returns the findings of every source. They are the caller's to change.
func (e *Engine) find(ctx context.Context, request Request) ([]*rule.Finding, error) {
	pass := &rule.Pass{Node: request.New, Old: request.Old, Policies: request.Policies, Auditing: request.Occasion == Audit, Context: ctx}
	var findings []*rule.Finding
	for _, r := range e.rulesFor(object.KindOf(pass.Object)) {
		if !applies(r, request.Occasion, request.New) || !concerns(r, pass.Node) {
			continue
		}
		found := pass.Run(r)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.OfPolicy {
			// Sorting the rare violations is cheaper than sorting the policies for each request.
			slices.SortStableFunc(found, func(a, b *rule.Finding) int { return strings.Compare(a.Policy, b.Policy) })
		}
		findings = append(findings, found...)
	}
	for _, f := range request.FromAzure {
		if e.byID[f.Rule] == nil {
			return nil, fmt.Errorf("a finding names the unknown rule %q", f.Rule)
		}
		own := *f
		findings = append(findings, &own)
	}
	return findings, nil
}
