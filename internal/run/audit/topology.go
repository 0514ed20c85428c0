package audit

import (
	"context"

	"github.com/capz-armguard/armguard/internal/check"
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

func findingsOf(verdicts []check.Verdict) []Finding {
	var findings []Finding
	for _, verdict := range check.Combine(verdicts) {
		for _, f := range verdict.Decisions {
			findings = append(findings, Finding{Decision: f})
		}
	}
	return findings
}
