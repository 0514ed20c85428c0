package check

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

var (
	topologyPath     = fieldpath.New("spec", "topology")
	templateSpecPath = fieldpath.New("spec", "template", "spec")
)

// sourcesOf returns the objects whose waivers hold for a topology, or for what is rendered from one.
func sourcesOf(revision *graph.Node) []object.Object {
	var sources []object.Object
	rendering := revision.Topology
	if revision.GeneratedFrom != nil {
		rendering = revision.GeneratedFrom.Topology
		sources = append(sources, revision.GeneratedFrom.Template, rendering.Cluster)
	}
	if rendering != nil && rendering.Class != nil {
		sources = append(sources, rendering.Class)
	}
	return sources
}

// withoutPlaceholders drops a finding on a class's template if the value never gets past the patches, or if what it
// becomes is checked. What is refused in the template itself stays.
func (e *Engine) withoutPlaceholders(findings []*rule.Finding, revision *graph.Node) []*rule.Finding {
	if revision.Use() != graph.UsedByClusterClass || len(findings) == 0 {
		return findings
	}
	key := object.KeyOf(revision.Object)
	isRendered := revision.Graph.IsRendered(key)
	isOverwritten := topology.Overwritten(key, revision.UsedBy())
	return slices.DeleteFunc(findings, func(f *rule.Finding) bool {
		r := e.byID[f.Rule]
		isRefused := f.Severity == rule.Error && (!r.BeyondCAPZ || f.ByCAPZ)
		isAboutText := r.OfCoverage || r.Reads == rule.TheText || r.Runs == rule.OnFiles
		return !isRefused && !isAboutText && f.Path.Within(templateSpecPath) && (isRendered || isOverwritten(f.Path))
	})
}

// withoutMootChanges drops the findings on a change between two renderings that Cluster API will not make as an edit:
// it replaces a copied template, goes through versions in steps, and starts from the object that it has stored.
func (e *Engine) withoutMootChanges(ctx context.Context, findings []*rule.Finding, request Request) ([]*rule.Finding, error) {
	made := request.New.GeneratedFrom
	if made == nil || request.Occasion != Write || request.Old == nil || len(findings) == 0 {
		return findings, nil
	}
	if made.Topology.UpgradesInSteps {
		findings = slices.DeleteFunc(findings, func(f *rule.Finding) bool {
			return e.byID[f.Rule].Reads == rule.TheChange && made.OriginOf(f.Path).Path.Equal(topology.VersionPath)
		})
	}
	actual := Request{New: request.New, Policies: request.Policies}
	switch {
	case made.Role.IsCloned():
	case !request.New.Graph.IsLive:
		return findings, nil
	default:
		actual.Old = request.Applied
	}
	confirmed, err := e.find(ctx, actual)
	places := sets.New[identity]()
	for _, f := range confirmed {
		places.Insert(identity{rule: f.Rule, field: f.Path.Unindexed(), resource: f.Resource})
	}
	return slices.DeleteFunc(findings, func(f *rule.Finding) bool {
		return f.Policy == "" && !places.Has(identity{rule: f.Rule, field: f.Path.Unindexed(), resource: f.Resource})
	}), err
}

// downgradeUnmade lets a variable be corrected whose earlier value gave an object that was refused, and so never made.
func (e *Engine) downgradeUnmade(findings []*rule.Finding, mistakes []rule.Finding, request Request) {
	wasRefused := slices.ContainsFunc(mistakes, func(f rule.Finding) bool { return f.Severity == rule.Error })
	if request.New.GeneratedFrom == nil || request.New.Graph.IsLive || !wasRefused {
		return
	}
	for _, f := range findings {
		if e.byID[f.Rule].Reads == rule.TheChange {
			downgrade(f, rule.Uncreated, "the earlier revision has a mistake, so Cluster API may never have made this object")
		}
	}
}

// downgradeUndetermined lets a write that reaches nothing in Azure come before a Secret or an owner: a dry run, or that
// of a Cluster. The policy still holds back the real write, and what is made of the Cluster.
func downgradeUndetermined(f *rule.Finding, request Request) {
	switch {
	case !f.IsUndetermined || !request.New.Graph.IsLive || request.Occasion != Write:
	case request.New.GeneratedFrom != nil:
		downgrade(f, rule.Pending, "Cluster API cannot make the object until that is known")
	case request.DryRun:
		downgrade(f, rule.Pending, "a dry run passes, but the write will be refused unless that is known by then")
	}
}
