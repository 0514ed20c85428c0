package facts

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
)

// Policy is the Azure Policy of one subscription.
type Policy struct {
	*azurepolicy.Evaluator
	// LacksExemptions is set if those are not known, so that no denial is certain.
	LacksExemptions bool

	parts []*parsed
	made  time.Time
}

// policyAge is how long an evaluator is kept whose documents stay the same. It knows the time, for exemptions that expire.
const policyAge = time.Hour

// Policy gathers the assignments of a subscription with all that they need. A source keeps the result, so each caller must give it
// the same function.
func (f Facts) Policy(subscription string, evaluatorOf func(*azurepolicy.Library) *azurepolicy.Evaluator) Fact[Policy] {
	derive := func(from Facts, previous any) Answer {
		g := &gathering{Facts: from, subscription: subscription, seen: sets.New[string]()}
		policy := g.gather()
		if g.problem != nil {
			return Answer{Problem: g.problem}
		}
		// An evaluator gets faster with use.
		if old, _ := previous.(*Policy); old != nil && slices.Equal(old.parts, g.parts) && old.LacksExemptions == policy.LacksExemptions && time.Since(old.made) < policyAge {
			return Answer{Content: old, Outdated: g.outdated}
		}
		policy.Evaluator, policy.parts, policy.made = evaluatorOf(g.library()), g.parts, time.Now()
		return Answer{Content: policy, Outdated: g.outdated}
	}
	return ask[Policy](f, &Question{Path: under(ScopeOf(subscription), authorization), Derive: derive})
}

// gathering is the work on one Policy.
type gathering struct {
	Facts
	subscription string
	parts        []*parsed
	seen         sets.Set[string]
	outdated     time.Time
	// problem leaves no policy. A definition that cannot be had is none, since the evaluator names that itself.
	problem *Problem
}

func (g *gathering) gather() *Policy {
	assignments := g.policyList(g.subscription, "policyAssignments", policyVersion)
	if g.problem = assignments.Problem; g.problem != nil {
		return nil
	}
	g.outdated = assignments.Outdated
	for _, assignment := range assignments.Value.Value {
		g.add(assignment.read())
		g.follow(assignment.Properties.policyReference)
	}
	if len(assignments.Value.Value) == 0 {
		return &Policy{}
	}
	exemptions := g.policyList(g.subscription, "policyExemptions", "2022-07-01-preview")
	if g.note(exemptions.Problem) {
		for _, exemption := range exemptions.Value.Value {
			g.add(exemption.read())
		}
	}
	for _, namespace := range namespacesIn(g.parts) {
		if aliases := g.aliases(g.subscription, namespace); g.note(aliases.Problem) {
			g.add(aliases.Value.parsed.of(namespace, aliases.Value))
		}
	}
	return &Policy{LacksExemptions: exemptions.Problem != nil}
}

func (g *gathering) library() *azurepolicy.Library {
	library := &azurepolicy.Library{}
	for _, part := range g.parts {
		library.Include(part.library)
	}
	return library
}

// note reports whether there is an answer.
func (g *gathering) note(problem *Problem) bool {
	if problem.MayPass() {
		g.problem = cmp.Or(g.problem, problem)
	}
	return problem == nil
}

func (g *gathering) add(part *parsed) {
	g.parts = append(g.parts, part)
	if part.err != nil {
		g.problem = cmp.Or(g.problem, &Problem{Reason: NotReadable, Text: part.err.Error()})
	}
}

// follow adds the definition that a reference leads to, and the members of an initiative.
func (g *gathering) follow(reference policyReference) {
	versions := cmp.Or(reference.EffectiveVersion, reference.Version)
	key := strings.ToLower(reference.DefinitionID) + " " + versions
	if g.seen.Has(key) || g.problem != nil {
		return
	}
	g.seen.Insert(key)
	newest := g.definition(g.subscription, reference.DefinitionID)
	if !g.note(newest.Problem) {
		return
	}
	documents := []*policyDocument{newest.Value}
	if !azurepolicy.IsInRange(newest.Value.Properties.OwnVersion, versions) {
		if all := g.definitionVersions(reference.DefinitionID); g.note(all.Problem) {
			documents = append(documents, all.Value.Value...)
		}
	}
	for i, d := range documents {
		if i > 0 && !azurepolicy.IsInRange(d.Properties.OwnVersion, versions) || g.seen.Has(d.key()) {
			continue
		}
		g.seen.Insert(d.key())
		g.add(d.read())
		for _, member := range d.Properties.Members {
			g.follow(member)
		}
	}
}

// aliasName matches one in a rule that is in lower case, with its namespace.
var aliasName = regexp.MustCompile(`(microsoft\.[a-z0-9]+)/[a-z0-9_./\[\]*-]+`)

// namespacesIn returns the providers that some rules name, as far as a controller sends to them.
func namespacesIn(parts []*parsed) []string {
	named := map[string]bool{}
	for _, part := range parts {
		for _, d := range part.library.Definitions {
			for _, match := range aliasName.FindAllSubmatch(bytes.ToLower(d.PolicyRule), -1) {
				named[sentNamespaces()[string(match[1])]] = true
			}
		}
	}
	delete(named, "")
	return slices.Sorted(maps.Keys(named))
}
