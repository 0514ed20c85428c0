// Package defaults fills in, in memory, what armguard's and CAPZ's mutating webhooks would, so that an object is
// judged the same from a file as at admission.
package defaults

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/object"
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
	case *infrav1exp.AzureMachinePool:
		fill(&obj.Spec.Template.OSDisk.OSType, infrav1.LinuxOS)
		fill(&obj.Spec.Template.OSDisk.CachingType, "None")
	case *infrav1.AzureManagedMachinePool:
		if obj.Spec.Name == nil || *obj.Spec.Name == "" {
			name := obj.Name
			obj.Spec.Name = &name
		}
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

func aksControlPlane(plane *infrav1.AzureManagedControlPlane) {
	spec := &plane.Spec
	fill(&spec.ResourceGroupName, plane.Labels[clusterv1.ClusterNameLabel])
	fill(&spec.NodeResourceGroupName, fmt.Sprintf("MC_%s_%s_%s", spec.ResourceGroupName, plane.Name, spec.Location))
	fillPointer(&spec.DNSPrefix, plane.Name)
	if spec.Version != "" && spec.Version[0] != 'v' {
		spec.Version = "v" + spec.Version
	}
	if spec.FleetsMember != nil {
		fill(&spec.FleetsMember.Name, plane.Labels[clusterv1.ClusterNameLabel])
	}

	network, subnet := "10.0.0.0/8", "10.240.0.0/16"
	if spec.NetworkPluginMode != nil && *spec.NetworkPluginMode == infrav1.NetworkPluginModeOverlay {
		network, subnet = "10.224.0.0/12", "10.224.0.0/16"
	}
	fill(&spec.VirtualNetwork.Name, plane.Name)
	fill(&spec.VirtualNetwork.ResourceGroup, spec.ResourceGroupName)
	fill(&spec.VirtualNetwork.CIDRBlock, network)
	fill(&spec.VirtualNetwork.Subnet.Name, plane.Name)
	fill(&spec.VirtualNetwork.Subnet.CIDRBlock, subnet)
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
