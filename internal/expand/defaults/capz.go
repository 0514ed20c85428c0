// Package defaults fills in, in memory, what armguard's and CAPZ's mutating webhooks would, so that an object is
// validated the same from a file as at admission.
package defaults

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// CAPZ applies those of CAPZ's defaults that a rule reads and that depend on no other object. It leaves out random
// ones (SSH keys, role names) and does not move deprecated fields, so that findings keep the paths that people wrote.
// Applying it twice changes nothing.
func CAPZ(obj object.Object) {
	switch obj := obj.(type) {
	case *infrav1.AzureCluster:
		azureCluster(obj)
	case *infrav1.AzureClusterTemplate:
		azureClusterTemplate(obj)
	case *infrav1.AzureManagedControlPlane:
		aksControlPlane(obj)
	case *infrav1.AzureManagedControlPlaneTemplate:
		aksClass(&obj.Spec.Template.Spec.AzureManagedControlPlaneClassSpec, obj.Name)
	case *infrav1exp.AzureMachinePool:
		fill(&obj.Spec.Template.OSDisk.OSType, infrav1.LinuxOS)
		fill(&obj.Spec.Template.OSDisk.CachingType, "None")
	case *infrav1.AzureManagedMachinePool:
		agentPool(&obj.Spec.AzureManagedMachinePoolClassSpec, obj.Name)
	case *infrav1.AzureManagedMachinePoolTemplate:
		agentPool(&obj.Spec.Template.Spec.AzureManagedMachinePoolClassSpec, obj.Name)
	}
}

// MutatedByCAPZ reports whether CAPZ has a mutating webhook for a kind.
func MutatedByCAPZ(kind schema.GroupKind) bool {
	return slices.Contains([]schema.GroupKind{
		object.AzureClusterKind, object.AzureClusterTemplateKind,
		object.AzureMachineKind, object.AzureMachineTemplateKind, object.AzureMachinePoolKind,
		object.AKSControlPlaneKind, object.AKSControlPlaneTemplateKind, object.AKSPoolKind, object.AKSPoolTemplateKind,
	}, kind)
}

func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

func fillPointer[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}

func fillList[T any](field *[]T, value T) {
	if len(*field) == 0 {
		*field = []T{value}
	}
}
