// Package asoref validates the shapes in which Azure Service Operator (ASO) names an owner or another resource.
package asoref

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// Reference has every field that any of the shapes can have.
type Reference struct {
	Group string
	Kind  string
	Name  string
	ARMID string
}

// Violation is one thing that is wrong with a reference.
type Violation struct {
	// Field is empty if the reference is wrong as a whole, and Value is what the field holds.
	Field string
	Value string
	// Missing is set if something is left out, as opposed to written wrongly.
	Missing bool
	Problem string
	Remedy  string
}

// Validate checks a reference that has either an ARM ID, or all of group, kind and name.
func (r Reference) Validate() []Violation {
	const either = "give either armId, or group, kind and name"
	byName := r.Group != "" || r.Kind != "" || r.Name != ""
	switch {
	case r.ARMID != "" && byName:
		return []Violation{{Problem: "armId excludes group, kind and name", Remedy: either}}
	case r.ARMID != "":
		return r.validateARMID()
	case !byName:
		return []Violation{{Missing: true, Problem: "it names nothing", Remedy: either}}
	case armid.LooksLikeID(r.Name):
		return r.validateName()
	}
	if missing := r.missingParts(); len(missing) > 0 {
		return []Violation{{Missing: true, Problem: "it lacks " + strings.Join(missing, " and "), Remedy: either}}
	}

	violations := r.validateName()
	if len(validation.IsDNS1123Subdomain(r.Group)) > 0 {
		violations = append(violations, Violation{
			Field:   "group",
			Value:   r.Group,
			Problem: fmt.Sprintf("%.100q is not an API group", r.Group),
			Remedy:  "write it like network.azure.com, without a version",
		})
	}
	return violations
}

// ValidateKnownOwner checks an owner whose kind is implied. It has either a name or an ARM ID.
func (r Reference) ValidateKnownOwner() []Violation {
	switch {
	case r.Name != "" && r.ARMID != "":
		return []Violation{{Problem: "name and armId exclude each other", Remedy: "keep one"}}
	case r.ARMID != "":
		return r.validateARMID()
	case r.Name == "":
		return []Violation{{Missing: true, Problem: "it names nothing", Remedy: "give either name or armId"}}
	}
	return r.validateName()
}

// ValidateKubernetesOwner checks an owner that must be an object in Kubernetes.
func (r Reference) ValidateKubernetesOwner() []Violation {
	switch {
	case r.ARMID != "":
		return []Violation{{Field: "armId", Value: r.ARMID, Problem: "this kind needs its owner in Kubernetes", Remedy: "give that object's name instead"}}
	case r.Name == "" || armid.LooksLikeID(r.Name):
		return []Violation{{Field: "name", Missing: true, Problem: "this owner must be an object in Kubernetes", Remedy: "give that object's name"}}
	}
	return r.validateName()
}

func (r Reference) missingParts() []string {
	var missing []string
	if r.Group == "" {
		missing = append(missing, "group")
	}
	if r.Kind == "" {
		missing = append(missing, "kind")
	}
	if r.Name == "" {
		missing = append(missing, "name")
	}
	return missing
}

func (r Reference) validateARMID() []Violation {
	_, err := armid.Parse(r.ARMID)
	if err == nil {
		return nil
	}
	return []Violation{{
		Field:   "armId",
		Value:   r.ARMID,
		Problem: fmt.Sprintf("%.300q is not a usable ARM ID: %v", r.ARMID, err),
		Remedy:  "give the whole ID, or name a Kubernetes object instead",
	}}
}

func (r Reference) validateName() []Violation {
	violation := Violation{Field: "name", Value: r.Name}
	switch {
	case armid.LooksLikeID(r.Name):
		violation.Problem = "name holds an ARM ID"
		violation.Remedy = "move it to armId, with no other field beside it"
	case len(validation.IsDNS1123Subdomain(r.Name)) > 0:
		violation.Problem = fmt.Sprintf("%.200q cannot be the name of a Kubernetes object", r.Name)
		violation.Remedy = "use the object's metadata.name, not its name in Azure"
	default:
		return nil
	}
	return []Violation{violation}
}
