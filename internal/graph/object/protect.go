package object

import (
	"slices"

	"github.com/capz-armguard/armguard/api/v1alpha1"
)

// IsProtected reports whether an object has the label that keeps its Azure resources from being deleted.
func IsProtected(obj Object) bool { return obj.GetLabels()[v1alpha1.ProtectLabel] == "true" }

// HoldsProtected is IsProtected for an object, or any that it embeds.
func HoldsProtected(obj Object) bool {
	return IsProtected(obj) || slices.ContainsFunc(ASOIn(obj), func(aso *ASO) bool { return IsProtected(aso) })
}

// CanBeProtected reports whether the label has an effect on an object.
func CanBeProtected(obj Object) bool {
	switch obj.(type) {
	case *ASO, *MachineGroup:
		return true
	}
	return slices.Contains(ProtectableKinds, KindOf(obj))
}
