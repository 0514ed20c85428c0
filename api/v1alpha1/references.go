package v1alpha1

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/armid"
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

// Validate returns every fault of the reference at path. Each error's detail is a problem and a remedy, joined by "; ".
func (r ResourceReference) Validate(path *field.Path) field.ErrorList {
	const either = "give either armId, or group, kind and name"
	byName := r.Group != "" || r.Kind != "" || r.Name != ""
	switch {
	case r.ARMID != "" && byName:
		return field.ErrorList{field.Invalid(path, r, "armId excludes group, kind and name; "+either)}
	case r.ARMID != "":
		return validateARMID(path, r.ARMID)
	case !byName:
		return field.ErrorList{field.Required(path, "it names nothing; "+either)}
	case armid.LooksLikeID(r.Name):
		return validateName(path, r.Name)
	}
	var missing []string
	for _, part := range []struct{ name, value string }{{"group", r.Group}, {"kind", r.Kind}, {"name", r.Name}} {
		if part.value == "" {
			missing = append(missing, part.name)
		}
	}
	if len(missing) > 0 {
		return field.ErrorList{field.Required(path, "it lacks "+strings.Join(missing, " and ")+"; "+either)}
	}
	errs := validateName(path, r.Name)
	if len(validation.IsDNS1123Subdomain(r.Group)) > 0 {
		errs = append(errs, field.Invalid(path.Child("group"), r.Group,
			fmt.Sprintf("%.100q is not an API group; write it like network.azure.com, without a version", r.Group)))
	}
	return errs
}

// Validate returns every fault of the owner at path, as ResourceReference.Validate does.
func (r KnownResourceReference) Validate(path *field.Path) field.ErrorList {
	switch {
	case r.Name != "" && r.ARMID != "":
		return field.ErrorList{field.Invalid(path, r, "name and armId exclude each other; keep one")}
	case r.ARMID != "":
		return validateARMID(path, r.ARMID)
	case r.Name == "":
		return field.ErrorList{field.Required(path, "it names nothing; give either name or armId")}
	}
	return validateName(path, r.Name)
}

// AsResourceReference returns the general form, for an owner of the given kind.
func (r KnownResourceReference) AsResourceReference(kind schema.GroupKind) ResourceReference {
	if r.Name == "" {
		return ResourceReference{ARMID: r.ARMID}
	}
	return ResourceReference{Group: kind.Group, Kind: kind.Kind, Name: r.Name, ARMID: r.ARMID}
}

// Validate returns every fault of the owner at path, as ResourceReference.Validate does.
func (r ArbitraryOwnerReference) Validate(path *field.Path) field.ErrorList {
	return r.AsResourceReference().Validate(path)
}

// AsResourceReference returns the general form.
func (r ArbitraryOwnerReference) AsResourceReference() ResourceReference { return ResourceReference(r) }

// Validate returns every fault of the owner at path, as ResourceReference.Validate does.
func (r KubernetesOwnerReference) Validate(path *field.Path) field.ErrorList {
	if r.Name == "" || armid.LooksLikeID(r.Name) {
		return field.ErrorList{field.Required(path.Child("name"), "this owner must be an object in Kubernetes; give that object's name")}
	}
	return validateName(path, r.Name)
}

// AsResourceReference returns the general form, for an owner of the given kind.
func (r KubernetesOwnerReference) AsResourceReference(kind schema.GroupKind) ResourceReference {
	return KnownResourceReference{Name: r.Name}.AsResourceReference(kind)
}

func validateARMID(path *field.Path, text string) field.ErrorList {
	if _, err := armid.Parse(text); err != nil {
		return field.ErrorList{field.Invalid(path.Child("armId"), text, fmt.Sprintf(
			"%.300q is not a usable ARM ID: %v; give the whole ID, or name a Kubernetes object instead", text, err))}
	}
	return nil
}

func validateName(path *field.Path, name string) field.ErrorList {
	var detail string
	switch {
	case armid.LooksLikeID(name):
		detail = "name holds an ARM ID; move it to armId, with no other field beside it"
	case len(validation.IsDNS1123Subdomain(name)) > 0:
		detail = fmt.Sprintf("%.200q cannot be the name of a Kubernetes object; use the object's metadata.name, not its name in Azure", name)
	default:
		return nil
	}
	return field.ErrorList{field.Invalid(path.Child("name"), name, detail)}
}
