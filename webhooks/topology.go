package webhooks

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/audit"
)

// topologyChange is a Cluster's topology before and after a write, of the Cluster or of its class.
type topologyChange struct {
	// old is empty for a create.
	current, old audit.Rendered
	// stored finds what Cluster API has made so far.
	stored graph.Resolver
}

// needsRendering is false for the controllers' own writes, and for a Cluster that is being deleted.
func needsRendering(w write) bool {
	cluster, isCluster := w.object.(*object.Cluster)
	old, isUpdate := w.old.(*object.Cluster)
	switch {
	case !isCluster || cluster.Class.Name == "" || cluster.DeletionTimestamp != nil:
		return false
	case !isUpdate:
		return true
	}
	return !reflect.DeepEqual(inputsOf(old), inputsOf(cluster))
}

// inputsOf returns the parts of a Cluster that people change and that decide its verdict.
func inputsOf(cluster *object.Cluster) map[string]any {
	spec, _ := capi.Content(cluster)["spec"].(map[string]any)
	return map[string]any{
		"topology": spec["topology"],
		"network":  spec["clusterNetwork"],
		"waivers":  cluster.Annotations[v1alpha1.WaiveAnnotation],
	}
}

// renderChange renders both revisions with the same names. old may be nil.
func renderChange(ctx context.Context, now, before graph.Resolver, cluster, old *object.Cluster) (topologyChange, error) {
	change := topologyChange{stored: before}
	var err, oldErr error
	change.current, err = audit.Render(ctx, now, topology.Request{Cluster: cluster, Old: old})
	if old != nil && change.current.Rendering != nil {
		change.old, oldErr = audit.Render(ctx, before, topology.Request{Cluster: old, Names: change.current.Names()})
	}
	return change, errors.Join(err, oldErr)
}

// mayLag reports whether a template may be missing only from the cache.
func (c topologyChange) mayLag() bool {
	return c.current.Rendering != nil && slices.ContainsFunc(c.current.Gaps, func(gap topology.Gap) bool { return gap.MayClose })
}

// requests returns one for each rendered object.
func (c topologyChange) requests(ctx context.Context) ([]check.Request, error) {
	earlier := map[topology.Slot]check.Revision{}
	for _, revision := range c.old.Revisions {
		earlier[revision.Made.Slot] = revision
	}
	var requests []check.Request
	var errs []error
	for _, revision := range c.current.Revisions {
		request := check.Request{New: revision, Applied: &check.Revision{}}
		key := object.KeyOf(revision.Object)
		if old := earlier[revision.Made.Slot]; old.Subject != nil && object.KindOf(old.Object) == key.Kind {
			request.Old = old
			applied, err := c.stored.Source.Get(ctx, key)
			if reflect.TypeOf(applied) == reflect.TypeOf(revision.Object) {
				request.Applied.Subject, err = c.stored.Resolve(ctx, applied)
			}
			errs = append(errs, err)
		}
		requests = append(requests, request)
	}
	return requests, errors.Join(errs...)
}

// evaluateAll returns the findings of a Cluster's request and of those of its topology, as one verdict on the Cluster.
func (g *Guard) evaluateAll(ctx context.Context, own check.Request, rendered []check.Request) (check.Verdict, error) {
	verdict, err := g.Engine.Evaluate(ctx, own)
	if err != nil || own.New.Topology == nil {
		return verdict, err
	}
	verdicts := []check.Verdict{verdict}
	for _, request := range rendered {
		request.WarnOnly = own.WarnOnly
		next, err := g.Engine.Evaluate(ctx, request)
		if err != nil {
			return check.Verdict{}, err
		}
		verdicts = append(verdicts, next)
	}
	verdict.Findings = nil
	for _, combined := range check.Combine(verdicts) {
		for _, f := range combined.Findings {
			verdict.Findings = append(verdict.Findings, onCluster(f, own.New.Object.(*object.Cluster)))
		}
	}
	return verdict, nil
}

// onCluster moves a finding in the class or a template to the field that names the class, since a response can only
// be about its own object.
func onCluster(f *rule.Finding, cluster *object.Cluster) *rule.Finding {
	if f.Home != nil && object.KindOf(f.Home) != object.ClusterKind {
		f.Problem = fmt.Sprintf("from %s, %s: %s", object.KeyOf(f.Home), f.Path, f.Problem)
		f.Path = topology.ClassPath(cluster)
	}
	return f
}
