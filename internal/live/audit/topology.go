package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Rendered is a topology among the stored objects around it.
type Rendered struct {
	// Rendering is nil if there is nothing to render.
	*topology.Rendering
	// Revisions has one for each part.
	Revisions []check.Revision
}

// Render renders a Cluster against the resolver's Source. What exists of it already keeps its names. With an error the
// result is still usable.
func Render(ctx context.Context, resolver graph.Resolver, request topology.Request) (Rendered, error) {
	if request.Cluster.Class.Name == "" {
		return Rendered{}, nil
	}
	var namesErr error
	if request.Names == nil {
		request.Names, namesErr = topology.StoredNames(ctx, resolver.Source, request.Cluster)
	}
	rendering, err := topology.Renderer{Source: resolver.Source, Memo: resolver.Memo}.Render(ctx, request)
	errs := []error{namesErr, err}
	if rendering == nil {
		return Rendered{}, errors.Join(errs...)
	}

	for _, part := range rendering.Parts {
		owner, err := resolver.Owner(ctx, part.Object)
		errs = append(errs, err)
		part.Object, _ = part.Under(owner, nil)
	}
	resolver.Source = rendering.Over(resolver.Source)
	resolver.Memo = &graph.Memo{}
	rendered := Rendered{Rendering: rendering}
	for _, part := range rendering.Parts {
		subject, err := resolver.Resolve(ctx, part.Object)
		errs = append(errs, err, subject.PoliciesErr)
		subject.Object, _ = defaults.Role(subject)
		rendered.Revisions = append(rendered.Revisions, check.Revision{Subject: subject, Made: part})
	}
	return rendered, errors.Join(errs...)
}

// renderUnapplied renders a stored Cluster only if its objects do not show its topology yet.
func renderUnapplied(ctx context.Context, resolver graph.Resolver, cluster *object.Cluster) (Rendered, error) {
	if cluster.Infrastructure.Name != "" && !cluster.IsStuck || cluster.DeletionTimestamp != nil {
		return Rendered{}, nil
	}
	return Render(ctx, resolver, topology.Request{Cluster: cluster})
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
			if verdict.Made == nil {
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
