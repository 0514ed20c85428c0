package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Dependency is a dependency with the first object that has it.
type Dependency struct {
	Object object.Key
	sent.Dependency
}

// Assessment is all that is known of one cluster.
type Assessment struct {
	Findings     []Finding
	Dependencies []Dependency
	// Unanswered says why a rule has lacked one of Azure's answers, with what it did not check. It is nil if none has.
	Unanswered *facts.Problem
	// Expires is when Azure should be asked again. It is zero if it was not asked.
	Expires time.Time
}

// Inquiry is one look at one cluster. It remembers what it has read, so that a change to that can prompt another.
type Inquiry struct {
	auditor *Auditor
	cluster *object.Cluster
	graph   *graph.Graph
	// Read holds the keys that were fetched, and those that other objects were found by.
	Read sets.Set[object.Key]
}

// Inquire starts an inquiry, whose look-ups end with ctx.
func (a *Auditor) Inquire(ctx context.Context, cluster *object.Cluster) *Inquiry {
	q := &Inquiry{auditor: a, cluster: cluster, Read: sets.New(object.KeyOf(cluster))}
	q.graph = a.Graph(ctx, recording{Source: a.Objects, read: q.Read})
	return q
}

type recording struct {
	graph.Source
	read sets.Set[object.Key]
}

func (r recording) Get(ctx context.Context, key object.Key) (object.Object, error) {
	r.read.Insert(key)
	return r.Source.Get(ctx, key)
}

func (r recording) Linked(ctx context.Context, kind schema.GroupKind, target object.Key) ([]object.Object, error) {
	r.read.Insert(target)
	return r.Source.Linked(ctx, kind, target)
}

func (r recording) Policies(ctx context.Context, namespace string) ([]object.Object, error) {
	r.read.Insert(object.PolicyLinks(namespace))
	return r.Source.Policies(ctx, namespace)
}

// IsAzure reports whether the cluster is CAPZ's, or will be once its ClusterClass is applied.
func (q *Inquiry) IsAzure() (bool, error) {
	isCAPZ := func(key object.Key) bool {
		return object.HasCAPZType(key.Kind) || key.Kind == object.ASOClusterKind || key.Kind == object.ASOClusterTemplateKind
	}
	if isCAPZ(q.cluster.Infrastructure) {
		return true, nil
	}
	class := graph.Get[*object.ClusterClass](q.graph, q.cluster.Class)
	return class != nil && isCAPZ(class.Infrastructure), q.graph.Err()
}

// Report returns the cluster's stored report, or nil.
func (q *Inquiry) Report() (*v1alpha1.ARMReport, error) {
	report := graph.Get[*v1alpha1.ARMReport](q.graph, object.Key{Kind: object.ReportKind, Namespace: q.cluster.Namespace, Name: q.cluster.Name})
	return report, q.graph.Err()
}

// Members returns the Cluster and the stored objects that it is made of, in a fixed order.
func (q *Inquiry) Members() ([]object.Object, error) {
	self := object.KeyOf(q.cluster)
	candidates := slices.AppendSeq(q.auditor.Objects.Labelled(self), graph.Linked[object.Object](q.graph, self, object.MachinePoolKind, object.MachineDeploymentKind))
	members, seen := []object.Object{}, sets.New[object.Key]()
	for candidates = append(candidates, q.cluster); len(candidates) > 0; candidates = candidates[1:] {
		obj := candidates[0]
		if key := object.KeyOf(obj); seen.Has(key) || key.Kind == object.ReportKind {
			continue
		}
		seen.Insert(object.KeyOf(obj))
		q.Read.Insert(object.KeyOf(obj))
		members = append(members, obj)
		for _, key := range Parts(obj) {
			if part := q.graph.Get(key); part != nil {
				candidates = append(candidates, part)
			}
		}
	}
	sortObjects(members)
	return members, q.graph.Err()
}

// Parts returns the keys of the infrastructure and the control plane that an object names.
func Parts(obj object.Object) []object.Key {
	switch obj := obj.(type) {
	case *object.Cluster:
		return []object.Key{obj.Infrastructure, obj.ControlPlane}
	case *object.MachineGroup:
		return []object.Key{obj.Infrastructure}
	}
	return nil
}

// Assess checks some of the cluster's objects and looks up what they depend on. What Azure has not answered within
// patience is unknown.
func (q *Inquiry) Assess(ctx context.Context, objects []object.Object, patience time.Duration) (*Assessment, error) {
	return q.look(ctx, objects, patience, func(result *Assessment, nodes []*graph.Node) error {
		verdicts := make([]check.Verdict, len(nodes))
		for i, n := range nodes {
			var err error
			if verdicts[i], err = q.auditor.Engine.Check(ctx, check.Request{Operation: check.Audit, New: n, Peers: nodes}); err != nil {
				return err
			}
		}
		result.take(findingsOf(verdicts))
		if q.auditor.Ask == nil {
			result.Unanswered = sent.ErrLookupDisabled
		}
		return nil
	})
}

// Dependencies is Assess without the rules.
func (q *Inquiry) Dependencies(ctx context.Context, objects []object.Object, patience time.Duration) (*Assessment, error) {
	return q.look(ctx, objects, patience, func(*Assessment, []*graph.Node) error { return nil })
}

// take keeps the lack of an answer out of the findings, since a condition has it. One that may be mended comes first.
func (a *Assessment) take(findings []Finding) {
	for _, f := range findings {
		switch problem := f.Unanswered; {
		case problem == nil:
			a.Findings = append(a.Findings, f)
		case f.Outcome == check.Waived:
		case a.Unanswered == nil || isLasting(a.Unanswered) && !isLasting(problem):
			a.Unanswered = &facts.Problem{Reason: problem.Reason, Text: f.Problem}
		}
	}
}

func (q *Inquiry) look(ctx context.Context, objects []object.Object, patience time.Duration, more func(*Assessment, []*graph.Node) error) (*Assessment, error) {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := q.graph.Policies(q.cluster.Namespace); err != nil {
		return nil, err
	}
	var asked Asked
	if q.auditor.Ask != nil {
		asked = q.auditor.Ask(asking, q.graph)
		q.graph.SetFacts(asked)
	}
	nodes, own := q.nodesOf(ctx, objects)
	if err := q.graph.Err(); err != nil {
		return nil, err
	}
	// These come first, since they hold a cluster back and the patience may end.
	result := &Assessment{Dependencies: dependenciesOf(nodes, own)}
	if err := more(result, nodes); err != nil {
		return nil, err
	}
	if asked == nil {
		return result, q.graph.Err()
	}
	result.Expires = asked.Expires()
	return result, errors.Join(asked.Err(), q.graph.Err())
}

// nodesOf adds what the topology has yet to make. own is a node that has the identity which the cluster has, or will have.
func (q *Inquiry) nodesOf(ctx context.Context, objects []object.Object) (nodes []*graph.Node, own *graph.Node) {
	own = q.graph.Node(q.cluster)
	generated := renderUnapplied(ctx, own)
	for _, obj := range objects {
		if obj == q.cluster {
			nodes = append(nodes, own)
		} else if n := q.narrowed(q.graph.Node(obj)); n != nil {
			nodes = append(nodes, n)
		}
	}
	for _, n := range generated {
		if nodes = append(nodes, n); own.Cluster().DefinedIn() == nil && n.Cluster().DefinedIn() != nil {
			own = n
		}
	}
	return nodes, own
}

func dependenciesOf(nodes []*graph.Node, own *graph.Node) (all []Dependency) {
	listed, created := sets.New[string](), sent.CreatedBy(nodes)
	for _, n := range nodes {
		// What the cluster makes itself is no dependency, unless someone has declared that it must exist.
		isOwn := func(r request.Resource) bool {
			isDeclared := r.ASO == nil && r.Relation == request.OwnedBy || n.Key().Kind == object.ReportKind
			return !isDeclared && created.Has(r.ID)
		}
		for _, d := range sent.Dependencies(n, own, isOwn) {
			if identity := strings.ToLower(string(d.Relation) + string(d.State()) + cmp.Or(d.ID.String(), d.Written)); !listed.Has(identity) {
				listed.Insert(identity)
				all = append(all, Dependency{Object: n.Key(), Dependency: d})
			}
		}
	}
	return all
}

// narrowed returns a template that several clusters share as part of this one alone, and nil for an object of which only
// a label says that it is part of it.
func (q *Inquiry) narrowed(n *graph.Node) *graph.Node {
	if len(n.Clusters()) == 0 {
		return n
	}
	parents := slices.DeleteFunc(slices.Clone(n.Parents()), func(p *object.MachineGroup) bool { return p.ClusterName != "" && p.ClusterName != q.cluster.Name })
	clusters := slices.DeleteFunc(slices.Clone(n.Clusters()), func(c *graph.Cluster) bool { return c.CAPI != nil && c.CAPI.Name != q.cluster.Name })
	if len(clusters) == 0 {
		return nil
	}
	return n.In(parents, clusters...)
}
