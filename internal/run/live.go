package run

import (
	"context"
	"fmt"
	"reflect"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// This file checks the objects of a running cluster.

// Render gives a Cluster's node its topology, in which what exists already keeps its names. If there is an earlier
// revision, that gets its own, with the same names.
func Render(ctx context.Context, cluster, old *graph.Node) {
	request := topology.Request{Cluster: cluster, Names: topology.StoredNames(cluster.Graph, cluster.Object.(*object.Cluster))}
	if old != nil {
		request.Old, _ = old.Object.(*object.Cluster)
	}
	renderStored(ctx, request)
	if old != nil && cluster.Topology != nil {
		renderStored(ctx, topology.Request{Cluster: old, Names: cluster.Topology.Names()})
	}
}

func renderStored(ctx context.Context, request topology.Request) {
	g := request.Cluster.Graph
	rendered := (&topology.Renderer{Graph: g}).Render(ctx, request)
	if rendered == nil {
		return
	}
	for _, n := range rendered.Nodes {
		n.Object, _ = defaults.Under(n, g.Node(n.Object).Owner(), nil)
	}
	g.WithTopology(rendered)
	applyRoles(rendered.Nodes, nil)
	request.Cluster.Topology = rendered
}

// CheckWrite returns the verdict on a write. For a Cluster that has been rendered, that takes in all that its topology
// generates, since a response can only be about its own object.
func (d *Driver) CheckWrite(ctx context.Context, own check.Request) (check.Verdict, error) {
	verdict, err := d.Engine.Check(ctx, own)
	if err != nil || own.New.Topology == nil {
		return verdict, err
	}
	verdicts := []check.Verdict{verdict}
	for _, n := range own.New.Topology.Nodes {
		next, err := d.Engine.Check(ctx, requestFor(n, own))
		if err != nil {
			return check.Verdict{}, err
		}
		verdicts = append(verdicts, next)
	}
	verdict.Decisions = nil
	for _, combined := range check.Combine(verdicts) {
		for _, f := range combined.Decisions {
			verdict.Decisions = append(verdict.Decisions, onCluster(f, own.New.Object.(*object.Cluster)))
		}
	}
	return verdict, nil
}

// requestFor returns the write of a generated object that follows from that of its Cluster.
func requestFor(n *graph.Node, cluster check.Request) check.Request {
	request := check.Request{New: n, WarnOnly: cluster.WarnOnly}
	if cluster.Old == nil {
		return request
	}
	if old := cluster.Old.Topology.Find(n.GeneratedFrom.Slot); old != nil && old.Key().Kind == n.Key().Kind {
		request.Old = old
		if applied := cluster.Old.Graph.Get(n.Key()); reflect.TypeOf(applied) == reflect.TypeOf(n.Object) {
			request.Applied = cluster.Old.Graph.Node(applied)
		}
	}
	return request
}

// onCluster moves a finding in the class or a template to the field that names the class.
func onCluster(f *check.Decision, cluster *object.Cluster) *check.Decision {
	if object.KindOf(f.Object) != object.ClusterKind {
		f.Problem = fmt.Sprintf("from %s, %s: %s", object.KeyOf(f.Object), f.Path, f.Problem)
		f.Place = doc.Place{Object: cluster, Path: topology.ClassPath(cluster)}
	}
	return f
}
