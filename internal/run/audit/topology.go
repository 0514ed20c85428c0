package audit

import (
	"context"
	"slices"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run"
)

// renderUnapplied renders a stored Cluster only if its objects do not show its topology yet. It returns what is generated.
func renderUnapplied(ctx context.Context, n *graph.Node) []*graph.Node {
	cluster, isDecoded := n.Object.(*object.Cluster)
	if !isDecoded || cluster.Infrastructure.Name != "" && !cluster.IsStuck || cluster.DeletionTimestamp != nil {
		return nil
	}
	if run.Render(ctx, n, nil); n.Topology == nil {
		return nil
	}
	return n.Topology.Nodes
}

// withoutStored leaves out the findings on a rendered object that the stored one has too.
func withoutStored(verdicts []check.Verdict) []check.Verdict {
	type place struct {
		object      object.Key
		rule, field string
	}
	stored := map[place]bool{}
	for _, verdict := range verdicts {
		for _, f := range verdict.Findings {
			if verdict.GeneratedFrom == nil {
				stored[place{object: object.KeyOf(verdict.Object), rule: f.Rule, field: f.Path.Unindexed()}] = true
			}
		}
	}
	verdicts = slices.Clone(verdicts)
	for i, verdict := range verdicts {
		verdicts[i].Findings = slices.DeleteFunc(slices.Clone(verdict.Findings), func(f *rule.Finding) bool {
			return f.Rendered != nil && stored[place{object: object.KeyOf(verdict.Object), rule: f.Rule, field: f.Rendered.Path.Unindexed()}]
		})
	}
	return verdicts
}

func findingsOf(verdicts []check.Verdict) []Finding {
	var findings []Finding
	for _, verdict := range check.Combine(withoutStored(verdicts)) {
		for _, f := range verdict.Findings {
			findings = append(findings, Finding{Object: object.KeyOf(verdict.HomeOf(f)), Finding: f})
		}
	}
	return findings
}
