package inventory

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

var errFaultyOwner = errors.New("the owner is not valid")

func (l *list) aso(r *resolve.Resource) {
	// A template creates nothing, and its names are for patches to set.
	isTemplate := l.Use == resolve.UsedByClusterClass
	if !isTemplate && (r.Table == nil || r.Table.Type != "" || r.Table.OwnerShape == "") {
		self := Resource{Relation: Creates, Path: r.Path, Type: typeOf(r.Table), Written: r.AzureName(), ASO: r, IsSelf: true}
		if r.Annotations[object.ReconcilePolicyAnnotation] == "skip" {
			self.Relation = References
		}
		if self.Path == nil {
			self.Path = namePath
		}
		if self.ID, self.Err = asoID(r); l.asDeclared {
			self.ID, self.Err = declaredID(r)
		}
		l.add(self)
	}
	if !isTemplate || r.Owner.ARMID != "" {
		l.asoOwner(r)
	}
	l.asoTargets(r, r.Subscription())
}

func (l *list) asoOwner(r *resolve.Resource) {
	switch r.OwnerState {
	case resolve.OwnerNotExpected:
	case resolve.OwnerInvalid:
		written := object.ReadReference(r.OwnerFields())
		l.add(Resource{Relation: OwnedBy, Path: r.OwnerPath(), Err: errFaultyOwner, Written: written.ARMID + written.Name, ASO: r})
	default:
		l.reference(r, OwnedBy, r.OwnerValuePath(), r.Owner, r.Parent)
	}
}

// asoTargets lists what the object reaches besides itself and its owner.
func (l *list) asoTargets(r *resolve.Resource, subscription string) {
	isTemplate := l.Use == resolve.UsedByClusterClass
	for _, ref := range r.References() {
		isByWellKnownName := ref.ResourceReference == v1alpha1.ResourceReference{}
		if ref.Field != RoleDefinitionField && !isByWellKnownName && (!isTemplate || ref.ARMID != "") {
			l.reference(r, References, ref.ValuePath(), ref.ResourceReference, r.Targets[ref.ResourceReference])
		}
	}
	if name, _ := r.Spec["nodeResourceGroup"].(string); name != "" && typeOf(r.Table).Is(armid.AKSCluster) && !isTemplate {
		id, err := armid.TemplateOf(armid.ResourceGroup).Fill(subscription, name)
		l.add(Resource{Relation: Creates, Path: r.Path.Child("spec", "nodeResourceGroup"), Type: armid.ResourceGroup, ID: id, Err: err, Written: name, ASO: r})
	}
	if !l.asDeclared {
		return
	}
	// ASO acts on these, and whoever writes the object can set them.
	for _, name := range []string{object.ResourceIDAnnotation, object.ChildIDOverrideAnnotation} {
		if text := r.Annotations[name]; text != "" {
			id, err := armid.Parse(text)
			l.add(Resource{Relation: Creates, Path: r.Path.Child("metadata", "annotations").Key(name), ID: id, Err: err, Written: text, ASO: r})
		}
	}
}

// requirements lists what an ARMReport asks for. That is only read, so it is none of a fence's business.
func (l *list) requirements() {
	report, isReport := l.Object.(*v1alpha1.ARMReport)
	if !isReport || l.asDeclared {
		return
	}
	for i, ref := range report.Spec.Requires {
		path := object.Reference{ResourceReference: ref, Path: specPath.Child("requires").Index(i)}.ValuePath()
		l.reference(nil, References, path, ref, l.Required[ref])
	}
}

// RoleDefinitionField is the reference of a RoleAssignment that names a permission, not a resource that is used.
const RoleDefinitionField = "roleDefinitionReference"

func (l *list) reference(from *resolve.Resource, relation Relation, path *field.Path, ref v1alpha1.ResourceReference, target *resolve.Resource) {
	id, err := referencedID(ref, target)
	l.add(Resource{Relation: relation, Path: path, Type: typeOf(asokinds.Lookup(ref.GroupKind())), ID: id, Err: err, Written: ref.ARMID + ref.Name, ASO: from})
}

func typeOf(kind *asokinds.Kind) armid.Type {
	if kind == nil {
		return ""
	}
	return kind.Type
}

func referencedID(ref v1alpha1.ResourceReference, target *resolve.Resource) (armid.ID, error) {
	switch {
	case ref.ARMID != "":
		id, err := armid.Parse(ref.ARMID)
		if err != nil {
			err = fmt.Errorf("not a usable ARM ID: %w", err)
		}
		return id, err
	case target == nil:
		return armid.ID{}, &AbsentError{What: fmt.Sprintf("the %s %q", cmp.Or(ref.Kind, "object"), ref.Name)}
	}
	return asoID(target)
}

// asoID takes the ID that ASO has assigned, or else the one that it will.
func asoID(r *resolve.Resource) (armid.ID, error) {
	if id, err := armid.Parse(r.AssignedID()); err == nil {
		return id, nil
	}
	return declaredID(r)
}

// declaredID builds an ID from the object's name and its chain of owners.
func declaredID(r *resolve.Resource) (armid.ID, error) {
	// A name that could lead out of its owner comes first, whatever else is not known.
	if name, _ := r.ExplicitName(); name != "" {
		if _, err := armid.TemplateUnder("", armid.Disk).Fill(name); err != nil {
			return armid.ID{}, err
		}
	}
	if r.Table == nil || r.Table.Type == "" {
		return armid.ID{}, &UnknownTypeError{Kind: object.KindOf(r)}
	}
	name, err := azureName(r)
	if err != nil {
		return armid.ID{}, err
	}
	switch r.Table.Scope {
	case asokinds.InSubscription:
		if r.CredentialSubscription == "" {
			return armid.ID{}, &NoCredentialError{Secret: r.CredentialName()}
		}
		return armid.TemplateOf(r.Table.Type).Fill(r.CredentialSubscription, name)
	case asokinds.InTenant:
		return armid.TemplateUnder("", r.Table.Type).Fill(name)
	}

	parent, err := parentID(r)
	if err != nil {
		return armid.ID{}, err
	}
	return armid.TemplateUnder(parent.String(), r.Table.Type).Fill(name)
}

func parentID(r *resolve.Resource) (armid.ID, error) {
	chain, _ := r.Chain()
	switch {
	case r.OwnerState == resolve.OwnerInvalid:
		return armid.ID{}, errFaultyOwner
	case chain[len(chain)-1].Parent != nil:
		return armid.ID{}, errors.New("the chain of owners has no end")
	case r.Parent != nil && r.Parent.Table != nil && r.Parent.Table.Scope == asokinds.InTenant:
		// What a subscription alias owns lives under the subscription that Azure makes for it.
		return armid.ID{}, &NotAssignedError{By: "Azure"}
	}
	parent, err := referencedID(r.Owner, r.Parent)
	if wanted := r.Table.ParentType(); err == nil && wanted != "" && !parent.Type.Is(wanted) {
		err = errFaultyOwner
	}
	return parent, err
}

func azureName(r *resolve.Resource) (string, error) {
	explicit, written := r.ExplicitName()
	switch {
	case r.Table.FixedName != "" && explicit == "":
		return r.Table.FixedName, nil
	case written && explicit == "":
		return "", ErrEmptyName
	case !written && r.Table.GeneratedName:
		return "", &NotAssignedError{By: "ASO"}
	case r.AzureName() == "":
		return "", &NotAssignedError{By: "Kubernetes"}
	}
	return r.AzureName(), nil
}
