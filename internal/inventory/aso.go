package inventory

import (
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
	if isARMResource := r.Table == nil || r.Table.Type != ""; isARMResource && !isTemplate {
		relation := Creates
		if r.Annotations[object.ReconcilePolicyAnnotation] == "skip" {
			relation = References
		}
		path := r.Path
		if path == nil {
			path = namePath
		}
		id, err := asoID(r)
		l.add(relation, path, typeOf(r.Table), id, err)
	}

	switch {
	case isTemplate && r.Owner.ARMID == "", r.OwnerState == resolve.OwnerNotExpected:
	case r.OwnerState == resolve.OwnerInvalid:
		l.add(OwnedBy, r.OwnerPath(), "", armid.ID{}, errFaultyOwner)
	default:
		l.reference(OwnedBy, r.OwnerPath(), r.Owner, r.Parent)
	}

	for _, ref := range r.References() {
		isByWellKnownName := ref.ResourceReference == v1alpha1.ResourceReference{}
		if ref.Field != "roleDefinitionReference" && !isByWellKnownName && (!isTemplate || ref.ARMID != "") {
			l.reference(References, ref.Path, ref.ResourceReference, r.Targets[ref.ResourceReference])
		}
	}
}

func (l *list) reference(relation Relation, path *field.Path, ref v1alpha1.ResourceReference, target *resolve.Resource) {
	id, err := referencedID(ref, target)
	l.add(relation, path, typeOf(asokinds.Lookup(ref.GroupKind())), id, err)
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
	case ref.Kind == "":
		return armid.ID{}, fmt.Errorf("the kind of %q is not known", ref.Name)
	case target == nil:
		return armid.ID{}, missing(ref.Kind, ref.Name)
	}
	return asoID(target)
}

// asoID takes the ID that ASO has assigned, or else builds it from the chain of owners.
func asoID(r *resolve.Resource) (armid.ID, error) {
	if id, err := armid.Parse(r.AssignedID()); err == nil {
		return id, nil
	}
	if r.Table == nil || r.Table.Type == "" {
		return armid.ID{}, fmt.Errorf("armguard knows no ARM type for %s", object.KindOf(r))
	}
	name, err := azureName(r)
	if err != nil {
		return armid.ID{}, err
	}
	switch r.Table.Scope {
	case asokinds.InSubscription:
		if r.CredentialSubscription == "" {
			return armid.ID{}, fmt.Errorf("the subscription is not known without the Secret %q", r.CredentialName())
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
