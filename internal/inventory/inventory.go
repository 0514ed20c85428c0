// Package inventory lists the Azure resources that an object creates, refers to or is owned by. It never invents
// an ID: where one cannot be known, it says why.
package inventory

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/idfields"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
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
	Path *field.Path
	// ID is empty exactly if Err says why it is not known.
	ID  armid.ID
	Err error
}

// NotAssignedError reports an ID that a server picks, and has not picked yet.
type NotAssignedError struct {
	// By is the server: Azure, CAPZ, ASO or Kubernetes.
	By string
}

func (e *NotAssignedError) Error() string { return "not assigned yet by " + e.By }

// ErrEmptyName reports a name that is written, but empty.
var ErrEmptyName = errors.New("the name is given, but empty")

// Of lists the resources of an object, each once for each relation.
func Of(subject *resolve.Subject) []Resource {
	l := list{Subject: subject, seen: map[string]bool{}}
	if owner := subject.Owner; owner.State != resolve.OwnerNotExpected {
		id, err := armid.TemplateOf(armid.ResourceGroup).Fill(owner.Subscription, owner.Group)
		if owner.State == resolve.OwnerMissing {
			err = missing(object.ResourceGroupKind.Kind, owner.Value)
		} else if owner.Err != nil {
			err = owner.Err
		}
		l.add(OwnedBy, rule.Annotation(owner.Annotation), armid.ResourceGroup, id, err)
	}
	for _, named := range ByName(subject) {
		id, err := l.fill(named)
		l.add(named.Relation, named.Path, named.Type, id, err)
	}
	l.instances()
	if machine, ok := object.MachineOf(subject.Object); ok {
		l.galleryImage(&machine)
		l.roleAssignment(&machine)
	}
	l.idFields()
	for _, resource := range subject.Resources {
		l.aso(resource)
	}
	return l.resources
}

type list struct {
	*resolve.Subject
	resources []Resource
	seen      map[string]bool
}

func (l *list) add(relation Relation, path *field.Path, t armid.Type, id armid.ID, err error) {
	if err != nil {
		l.resources = append(l.resources, Resource{Relation: relation, Type: t, Path: path, Err: err})
	} else if key := string(relation) + strings.ToLower(id.String()); !l.seen[key] {
		l.seen[key] = true
		if !id.Type.Is(t) {
			t = id.Type
		}
		l.resources = append(l.resources, Resource{Relation: relation, Type: t, Path: path, ID: id})
	}
}

func missing(kind, name string) error { return fmt.Errorf("the %s %q is not in the input", kind, name) }

func parseProviderID(text string) (armid.ID, error) {
	return armid.Parse(armid.TidySlashes(strings.TrimPrefix(text, idfields.ProviderIDPrefix)))
}

// fill falls back on the providerID that the controller has written.
func (l *list) fill(named Named) (armid.ID, error) {
	cluster := l.Cluster()
	id, err := armid.TemplateOf(named.Type).Fill(append([]string{cluster.Placement().Subscription, named.Group}, named.Names...)...)
	var unfilled *armid.UnfilledError
	if !errors.As(err, &unfilled) {
		return id, err
	}
	var providerID string
	switch obj := l.Object.(type) {
	case *infrav1.AzureMachine:
		providerID = ptr.Deref(obj.Spec.ProviderID, "")
	case *infrav1exp.AzureMachinePool:
		providerID = obj.Spec.ProviderID
	}
	switch assigned, assignedErr := parseProviderID(providerID); {
	case assignedErr == nil && assigned.Type.Is(named.Type):
		return assigned, nil
	case assignedErr == nil && assigned.Group != "":
		return armid.TemplateOf(named.Type).Fill(append([]string{assigned.Subscription, assigned.Group}, named.Names...)...)
	case cluster.SelfManaged == nil && cluster.AKS == nil:
		return id, errors.New("its cluster is not in the input")
	case unfilled.Placeholder == "name" && l.Object.GetName() == "":
		return id, &NotAssignedError{By: "Kubernetes"}
	}
	return id, err
}

// instances lists a pool's machines, which Azure names.
func (l *list) instances() {
	var providerIDs []string
	path, t := specPath.Child("providerIDList"), armid.ScaleSetInstance
	switch obj := l.Object.(type) {
	case *infrav1exp.AzureMachinePool:
		if providerIDs = obj.Spec.ProviderIDList; obj.Spec.OrchestrationMode == infrav1.FlexibleOrchestrationMode {
			t = armid.VirtualMachine
		}
	case *infrav1.AzureManagedMachinePool:
		providerIDs = obj.Spec.ProviderIDList
	case *object.Bundle:
		if providerIDs = obj.ProviderIDs; object.KindOf(obj) != object.ASOPoolKind {
			return
		}
	case *infrav1exp.AzureMachinePoolMachine:
		id, err := parseProviderID(obj.Spec.ProviderID)
		if obj.Spec.ProviderID == "" {
			err = &NotAssignedError{By: "Azure"}
		}
		l.add(References, specPath.Child("providerID"), t, id, err)
		return
	default:
		return
	}
	if len(providerIDs) == 0 {
		l.add(Creates, path, t, armid.ID{}, &NotAssignedError{By: "Azure"})
	}
	for i, text := range providerIDs {
		id, err := parseProviderID(text)
		l.add(Creates, path.Index(i), t, id, err)
	}
}

// galleryImage lists an image that is given in parts. Marketplace and community images are no ARM resources.
func (l *list) galleryImage(m *object.Machine) {
	if m.Image == nil {
		return
	}
	add := func(source string, parts ...string) {
		id, err := armid.TemplateOf(armid.GalleryImageVersion).Fill(parts...)
		l.add(References, m.Path.Child("image", source), armid.GalleryImageVersion, id, err)
	}
	if g := m.Image.ComputeGallery; g != nil && (g.SubscriptionID != nil || g.ResourceGroup != nil) {
		add("computeGallery", ptr.Deref(g.SubscriptionID, ""), ptr.Deref(g.ResourceGroup, ""), g.Gallery, g.Name, g.Version)
	}
	if g := m.Image.SharedGallery; g != nil {
		add("sharedGallery", g.SubscriptionID, g.ResourceGroup, g.Gallery, g.Name, g.Version)
	}
}

func (l *list) roleAssignment(m *object.Machine) {
	if m.Identity != infrav1.VMIdentitySystemAssigned || m.IsTemplate {
		return
	}
	name, _ := m.RoleName()
	scope := m.Role().Scope
	if scope == "" {
		scope = "/subscriptions/" + l.Cluster().Placement().Subscription
	}
	id, err := armid.TemplateUnder(strings.TrimSuffix(armid.TidySlashes(scope), "/"), armid.RoleAssignment).Fill(name)
	if name == "" {
		err = &NotAssignedError{By: "CAPZ"}
	} else if scope == "/subscriptions/" {
		err = &armid.UnfilledError{Placeholder: "subscription"}
	}
	l.add(Creates, m.RolePath(), armid.RoleAssignment, id, err)
}

// idFields lists the IDs that reach Azure. A role definition is a permission, not a resource that is used.
func (l *list) idFields() {
	for _, v := range idfields.Values(l.Object) {
		if !v.Route.ReachesAzure() || v.Form != idfields.Resource && v.Form != idfields.Scope {
			continue
		}
		var t armid.Type
		if len(v.Types) == 1 {
			t = v.Types[0]
		}
		if v.ID != nil {
			l.add(References, v.Match.Path, t, *v.ID, nil)
		} else if err := errors.Join(v.Malformed, v.Doubt); err != nil {
			l.add(References, v.Match.Path, t, armid.ID{}, fmt.Errorf("not a usable ARM ID: %w", err))
		}
	}
}
