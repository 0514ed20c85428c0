package sent

import (
	"errors"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// The reasons for which a dependency is not looked up.
const (
	// ObjectNotFound is for an ID that follows from an object which is not there.
	ObjectNotFound facts.Reason = "ObjectNotFound"
	// LookupDisabled is for a graph without facts.
	LookupDisabled facts.Reason = v1alpha1.LookupDisabledReason
)

// ErrLookupDisabled is the problem of that reason.
var ErrLookupDisabled = &facts.Problem{Reason: LookupDisabled, Text: "the AzureLookup feature gate is off"}

// Dependency is an owner or a reference with what is known of it. Its Problem is nil if it exists.
type Dependency struct {
	request.Resource
	facts.Fact[facts.Resource]
	// IsInferred is set if only the lists of a snapshot say that it is missing.
	IsInferred bool
}

// State is the dependency's state in a report.
func (d Dependency) State() v1alpha1.DependencyState {
	switch {
	case d.Problem == nil:
		return v1alpha1.DependencyExists
	case d.Problem.Has(facts.NotFound, ObjectNotFound):
		return v1alpha1.DependencyMissing
	case d.Problem.Has(facts.NotReadable):
		return v1alpha1.DependencyNotReadable
	}
	return v1alpha1.DependencyUnknown
}

// Dependencies looks up the owners and references of a node, but those that need not exist yet. The credentials are those of the
// cluster of asker, which is mostly the node itself.
func Dependencies(n, asker *graph.Node, needNotExist func(request.Resource) bool) (all []Dependency) {
	if n.Use() == graph.UsedByClusterClass || object.KindOf(n.Object) == object.AzureMachinePoolMachineKind {
		return nil
	}
	for _, resource := range lower.Resources(n) {
		var notAssigned *request.NotAssignedError
		d := Dependency{Resource: resource}
		switch {
		case resource.Relation == request.Creates, resource.Use == request.Holder, errors.As(resource.Err, &notAssigned):
			continue
		case resource.Err != nil:
			d.Problem = withoutID(resource.Err)
		case needNotExist(resource), n.Graph.IsVariable(resource.ID.String()):
			continue
		case n.Graph.Facts == nil:
			d.Problem = ErrLookupDisabled
		default:
			d.lookUp(facts.Facts{Source: n.Graph.Facts, By: asker.ReaderCredential(n.Object, resource.ASO, resource.ID.Subscription)})
		}
		all = append(all, d)
	}
	return all
}

func (d *Dependency) lookUp(azure facts.Facts) {
	if d.Fact = azure.Resource(d.ID); d.Problem.Has(facts.NotAsked) {
		if listed := azure.Listed(d.ID); listed.IsMissing() {
			d.Fact, d.IsInferred = listed, true
		}
	}
}

func withoutID(err error) *facts.Problem {
	var absent *request.AbsentError
	if errors.As(err, &absent) {
		return &facts.Problem{Reason: ObjectNotFound, Text: absent.What + " was not found"}
	}
	return &facts.Problem{Reason: facts.IDNotKnown, Text: err.Error()}
}

// Created is the resources that some objects make.
type Created struct {
	// ids and nodeGroups are in lower case.
	ids, nodeGroups sets.Set[string]
	// open has those whose IDs are not known. Their names are empty where those are not known either.
	open sets.Set[named]
}

// named is a type and a name in lower case.
type named struct{ kind, name string }

// CreatedBy returns those of some nodes.
func CreatedBy(nodes []*graph.Node) *Created {
	created := &Created{ids: sets.New[string](), nodeGroups: sets.New[string](), open: sets.New[named]()}
	note := func(subscription, nodeGroup string) {
		created.nodeGroups.Insert(strings.ToLower(armid.Format(subscription, nodeGroup, armid.ResourceGroup)))
	}
	for _, n := range nodes {
		for _, r := range lower.Requests(n) {
			created.add(n, r)
		}
		if n.Key().Kind == object.AKSControlPlaneKind {
			note(n.Cluster().Placement().Subscription, n.Cluster().Placement().NodeGroup)
		}
		for _, r := range n.Resources() {
			if object.KindOf(r) == object.ManagedClusterKind && !r.IsReadOnly() {
				note(r.Subscription(), r.Placement().NodeGroup)
			}
		}
	}
	return created
}

func (c *Created) add(n *graph.Node, r *request.Request) {
	address := strings.ToLower(r.Address())
	name := path.Base(address)
	switch {
	case r.Relation != request.Creates:
	case r.Err == nil && !n.Graph.IsVariable(r.Address()):
		c.ids.Insert(address)
	case n.Graph.IsLive:
	case n.Graph.IsVariable(path.Base(r.Address())) || strings.Contains(name, "{"):
		c.open.Insert(named{kind: strings.ToLower(string(r.Type))})
	default:
		c.open.Insert(named{kind: strings.ToLower(string(r.Type)), name: name})
	}
}

// Has is also true where the files leave it open. It counts what comes with a resource and has no request of its own: a part of its
// body such as a load balancer's backend pool, a child that is always there, and all in a node group of AKS.
func (c *Created) Has(id armid.ID) bool {
	text := strings.ToLower(id.String())
	if c.ids.Has(text) || c.nodeGroups.Has(strings.ToLower(armid.Format(id.Subscription, id.Group, armid.ResourceGroup))) {
		return true
	}
	if kind := strings.ToLower(string(id.Type)); c.open.HasAny(named{kind: kind}, named{kind: kind, name: path.Base(text)}) {
		return true
	}
	parent, err := armid.Parse(armid.Above(text))
	comesWithParent := strings.Count(string(id.Type), "/") > 1 && (!facts.IsSent(id.Type) || strings.EqualFold(id.Name, "default") && !id.Type.Is(armid.Subnet))
	return err == nil && comesWithParent && c.Has(parent)
}
