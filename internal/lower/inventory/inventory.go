// Package inventory lists the Azure resources that an object creates, refers to or is owned by. It never invents
// an ID: where one cannot be known, it says why.
package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/idfields"
)

// Relation is how an object stands to a resource.
type Relation string

// The relations, as `armguard ids` prints them.
const (
	Creates    Relation = "creates"
	References Relation = "references"
	OwnedBy    Relation = "owner"
)

// Resource is one Azure resource, as one field of an object knows it.
type Resource struct {
	Relation Relation
	// Type is empty if not even that is known.
	Type armid.Type
	Path *fieldpath.Path
	// ID is empty exactly if Err says why it is not known.
	ID  armid.ID
	Err error
	// Written is the text that the ID comes from. It tells one unknown ID from another.
	Written string
	Use     Use
	// ByName marks a resource that CAPZ finds by its name, in the cluster's subscription.
	ByName bool
	// ASO is the ASO object that the resource belongs to, if any, and IsSelf marks that object's own resource.
	ASO    *graph.Resource
	IsSelf bool
}

// Use tells apart resources that the relation alone does not.
type Use int

const (
	// Ordinary is every other resource.
	Ordinary Use = iota
	// Holder is a resource group that is listed only because another of the resources is in it.
	Holder
	// Shareable is what CAPZ uses if it exists, or attaches to something that does: a network in a group of its
	// own, the far side of a peering, a fleet's member.
	Shareable
	// WithNetwork is a subnet that a machine joins, or what CAPZ makes beside a network that it has created.
	WithNetwork
	// NodeGroup is the resource group that AKS makes for a cluster's nodes.
	NodeGroup
	// ForChildren is where ASO writes an object's children, whatever it may do for the object itself.
	ForChildren
	// Instance is a pool's machine, which the controller reports.
	Instance
	// RoleScope is where a machine's role is granted.
	RoleScope
	// RoleAssignment is that grant.
	RoleAssignment
)

// Of lists the resources of an object, each once for each relation.
func Of(node *graph.Node) []Resource {
	return (&list{Node: node, ids: idfields.Values(node.Object)}).all()
}

// CreatedIDs returns the IDs, in lower case, that Of lists as created. Some may come twice.
func CreatedIDs(node *graph.Node) []string {
	l := list{Node: node, onlyCreated: true}
	l.all()
	return l.created
}

// AsDeclared is Of for a policy. It takes no ID on trust from any object, and lists each that one claims beside
// the one that follows from its spec. ids are the object's idfields.Values.
func AsDeclared(node *graph.Node, ids []idfields.Value) []Resource {
	if cluster := node.Cluster(); cluster.Owner.State != graph.OwnerNotExpected {
		// The cluster's groups count as they stand, even if its owner is missing.
		node = node.In(node.Parents(), &graph.Cluster{CAPI: cluster.CAPI, SelfManaged: cluster.SelfManaged, AKS: cluster.AKS})
	}
	return (&list{Node: node, ids: ids, asDeclared: true}).all()
}

type list struct {
	*graph.Node
	ids        []idfields.Value
	asDeclared bool
	resources  []Resource
	seen       map[listed]bool
	// With onlyCreated, created is filled in place of resources.
	onlyCreated bool
	created     []string
}

type listed struct {
	relation Relation
	use      Use
	id       string
	aso      *graph.Resource
}

// usedByMachines is what must exist of a cluster that CAPZ does not build.
var usedByMachines = []armid.Type{armid.ResourceGroup, armid.VirtualNetwork, armid.Subnet}

func (l *list) all() []Resource {
	l.seen = map[listed]bool{}
	l.owner()
	// A policy still holds, since the annotation can be taken off.
	isExternal := !l.asDeclared && object.IsExternallyManaged(l.Object)
	for _, named := range ByName(l.Node) {
		if isExternal && !named.Type.In(usedByMachines) {
			continue
		}
		if isExternal && named.Relation == Creates {
			named.Relation = References
		}
		if l.onlyCreated && named.Relation != Creates {
			continue
		}
		resource := Resource{Relation: named.Relation, Type: named.Type, Path: named.Path, Use: named.Use, ByName: true}
		if resource.ID, resource.Err = l.fill(named); resource.Err != nil {
			resource.Written = named.Group + "/" + strings.Join(named.Names, "/")
		}
		l.add(resource)
	}
	l.instances()
	if machine, ok := object.MachineOf(l.Object); ok {
		l.galleryImage(&machine)
		l.roleAssignment(&machine)
	}
	l.idFields()
	l.settings()
	l.patches()
	l.requirements()
	for _, resource := range l.Resources() {
		l.aso(resource)
	}
	return l.resources
}

func (l *list) add(r Resource) {
	if l.onlyCreated {
		if r.Relation == Creates && r.Err == nil {
			l.created = append(l.created, strings.ToLower(r.ID.String()))
		}
		return
	}
	if r.Err != nil {
		r.ID = armid.ID{}
		l.resources = append(l.resources, r)
		return
	}
	// Only a policy needs every spelling, and every ASO object's own entries.
	key := listed{relation: r.Relation, use: r.Use, id: r.ID.String(), aso: r.ASO}
	if !l.asDeclared {
		key = listed{relation: r.Relation, id: strings.ToLower(key.id)}
	}
	if !l.seen[key] {
		l.seen[key] = true
		if !r.ID.Type.Is(r.Type) {
			r.Type = r.ID.Type
		}
		l.resources = append(l.resources, r)
	}
}

func (l *list) owner() {
	owner := l.Owner()
	if owner.State == graph.OwnerNotExpected {
		return
	}
	resource := Resource{Relation: OwnedBy, Type: armid.ResourceGroup, Path: fieldpath.Annotation(owner.Annotation), Written: owner.Value}
	resource.ID, resource.Err = armid.TemplateOf(armid.ResourceGroup).Fill(owner.Subscription, owner.Group)
	if owner.State == graph.OwnerMissing {
		resource.Err = &AbsentError{What: fmt.Sprintf("the ResourceGroup %q", owner.Value)}
	} else if owner.Err != nil {
		resource.Err = owner.Err
	}
	l.add(resource)
}

func parseProviderID(text string) (armid.ID, error) {
	return armid.Parse(armid.TidySlashes(strings.TrimPrefix(text, idfields.ProviderIDPrefix)))
}

var anyResource = armid.TemplateUnder("", armid.Disk)

// checkNames refuses a name that could lead out of its parent, which counts even while that parent is not known.
func checkNames(names ...string) error {
	for _, name := range names {
		if name == "" {
			continue
		}
		if _, err := anyResource.Fill(name); err != nil {
			return err
		}
	}
	return nil
}

// fill falls back on the providerID that the controller has written.
func (l *list) fill(named Named) (armid.ID, error) {
	cluster := l.Cluster()
	id, err := named.template().Fill(append([]string{cluster.Placement().Subscription, named.Group}, named.Names...)...)
	var unfilled *armid.UnfilledError
	if !errors.As(err, &unfilled) {
		return id, err
	}
	if err := checkNames(named.Names...); err != nil {
		return id, err
	}
	var providerID string
	switch obj := l.Object.(type) {
	case *infrav1.AzureMachine:
		providerID = ptr.Deref(obj.Spec.ProviderID, "")
	case *infrav1exp.AzureMachinePool:
		providerID = obj.Spec.ProviderID
	}
	if l.asDeclared {
		providerID = ""
	}
	switch assigned, assignedErr := parseProviderID(providerID); {
	case assignedErr == nil && assigned.Type.Is(named.Type):
		return assigned, nil
	case assignedErr == nil && assigned.Group != "":
		return named.template().Fill(append([]string{assigned.Subscription, cmp.Or(named.Group, assigned.Group)}, named.Names...)...)
	case cluster.SelfManaged == nil && cluster.AKS == nil:
		return id, &AbsentError{What: "its cluster"}
	case unfilled.Placeholder == "name" && l.Object.GetName() == "":
		return id, &NotAssignedError{By: "Kubernetes"}
	}
	return id, err
}

// idFields lists the IDs that reach Azure. A role definition is a permission, not a resource that is used.
func (l *list) idFields() {
	for _, v := range l.ids {
		if !v.Route.ReachesAzure() || v.Form != idfields.Resource && v.Form != idfields.Scope {
			continue
		}
		resource := Resource{Relation: References, Path: v.Match.Path, Written: v.Match.Text()}
		if len(v.Types) == 1 {
			resource.Type = v.Types[0]
		}
		if v.Form == idfields.Scope {
			resource.Use = RoleScope
		}
		if v.ID != nil {
			resource.ID = *v.ID
		} else if err := errors.Join(v.Malformed, v.Doubt); err != nil {
			resource.Err = fmt.Errorf("not a usable ARM ID: %w", err)
		} else {
			continue // A keyword.
		}
		l.add(resource)
	}
}
