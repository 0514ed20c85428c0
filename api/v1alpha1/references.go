package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/arm/asoref"
)

// ResourceReference names an Azure resource by its ARM ID, or by the ASO object in the same namespace that stands
// for it. It has either ARMID, or all of Group, Kind and Name.
type ResourceReference struct {
	// Group is the API group of the ASO object.
	Group string `json:"group,omitempty"`
	// Kind is the kind of the ASO object.
	Kind string `json:"kind,omitempty"`
	// Name is the Kubernetes name of the ASO object.
	Name string `json:"name,omitempty"`
	// ARMID is the ID of the resource in Azure.
	ARMID string `json:"armId,omitempty"`
}

// KnownResourceReference names an owner whose kind follows from what it owns. It has either Name or ARMID.
type KnownResourceReference struct {
	// Name is the Kubernetes name of the owner.
	Name string `json:"name,omitempty"`
	// ARMID is the ID of the owner in Azure.
	ARMID string `json:"armId,omitempty"`
}

// ArbitraryOwnerReference names an owner of any kind. It has either ARMID, or all of Group, Kind and Name.
type ArbitraryOwnerReference ResourceReference

// KubernetesOwnerReference names an owner that must be an object in Kubernetes.
type KubernetesOwnerReference struct {
	// Name is the Kubernetes name of the owner.
	Name string `json:"name"`
}

// GroupKind returns the kind of the ASO object, which is empty in a reference by ARM ID.
func (r ResourceReference) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: r.Group, Kind: r.Kind}
}

// Validate returns every error in the reference at path. Each one's detail is a problem and a remedy, joined by "; ".
func (r ResourceReference) Validate(path *field.Path) field.ErrorList {
	return fieldErrors(path, r, asoref.Reference(r).Validate())
}

// Validate returns every error in the owner at path, as ResourceReference.Validate does.
func (r KnownResourceReference) Validate(path *field.Path) field.ErrorList {
	return fieldErrors(path, r, asoref.Reference{Name: r.Name, ARMID: r.ARMID}.ValidateKnownOwner())
}

// AsResourceReference returns the general form, for an owner of the given kind.
func (r KnownResourceReference) AsResourceReference(kind schema.GroupKind) ResourceReference {
	if r.Name == "" {
		return ResourceReference{ARMID: r.ARMID}
	}
	return ResourceReference{Group: kind.Group, Kind: kind.Kind, Name: r.Name, ARMID: r.ARMID}
}

// Validate returns every error in the owner at path, as ResourceReference.Validate does.
func (r ArbitraryOwnerReference) Validate(path *field.Path) field.ErrorList {
	return r.AsResourceReference().Validate(path)
}

// AsResourceReference returns the general form.
func (r ArbitraryOwnerReference) AsResourceReference() ResourceReference { return ResourceReference(r) }

// Validate returns every error in the owner at path, as ResourceReference.Validate does.
func (r KubernetesOwnerReference) Validate(path *field.Path) field.ErrorList {
	return fieldErrors(path, r, asoref.Reference{Name: r.Name}.ValidateKubernetesOwner())
}

// AsResourceReference returns the general form, for an owner of the given kind.
func (r KubernetesOwnerReference) AsResourceReference(kind schema.GroupKind) ResourceReference {
	return KnownResourceReference{Name: r.Name}.AsResourceReference(kind)
}

func fieldErrors[Shape any](parent *field.Path, whole Shape, violations []asoref.Violation) field.ErrorList {
	var errs field.ErrorList
	for _, v := range violations {
		path := parent
		if v.Field != "" {
			path = parent.Child(v.Field)
		}
		detail := v.Problem + "; " + v.Remedy
		switch {
		case v.Missing:
			errs = append(errs, field.Required(path, detail))
		case v.Field == "":
			errs = append(errs, field.Invalid(path, whole, detail))
		default:
			errs = append(errs, field.Invalid(path, v.Value, detail))
		}
	}
	return errs
}
