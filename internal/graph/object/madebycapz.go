package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// The kinds of ASO object that others may name as their owner, among those that CAPZ makes for a cluster.
var (
	VirtualNetworkKind = schema.GroupKind{Group: "network.azure.com", Kind: "VirtualNetwork"}
	SubnetKind         = schema.GroupKind{Group: "network.azure.com", Kind: "VirtualNetworksSubnet"}
	ManagedClusterKind = schema.GroupKind{Group: "containerservice.azure.com", Kind: "ManagedCluster"}
	FleetMemberKind    = schema.GroupKind{Group: "containerservice.azure.com", Kind: "FleetsMember"}
)

// StandInKinds are those through which CAPZ reaches what a cluster shares with others.
var StandInKinds = []schema.GroupKind{ResourceGroupKind, VirtualNetworkKind, SubnetKind, FleetMemberKind}

// IsExternallyManaged reports whether CAPZ's controller leaves a cluster's infrastructure to someone else.
func IsExternallyManaged(obj Object) bool {
	_, isMarked := obj.GetAnnotations()[clusterv1.ManagedByAnnotation]
	return isMarked && (KindOf(obj) == AzureClusterKind || KindOf(obj) == ASOClusterKind)
}

// madeByCAPZ returns the keys of the groups, network, NAT gateways and AKS cluster that CAPZ makes as ASO objects for obj.
func madeByCAPZ(obj Object) []Key {
	var keys []Key
	add := func(kind schema.GroupKind, azureName string) {
		key := Key{Kind: kind, Namespace: obj.GetNamespace(), Name: KubernetesName(azureName)}
		if len(keys) == 0 || keys[len(keys)-1] != key {
			keys = append(keys, key)
		}
	}
	if cluster, ok := obj.(*infrav1.AzureCluster); ok && !IsExternallyManaged(cluster) {
		network := &cluster.Spec.NetworkSpec
		add(ResourceGroupKind, cluster.Spec.ResourceGroup)
		add(ResourceGroupKind, network.Vnet.ResourceGroup)
		add(VirtualNetworkKind, network.Vnet.Name)
		for _, subnet := range network.Subnets {
			add(SubnetKind, network.Vnet.Name+"-"+subnet.Name)
			add(NATGatewayKind, subnet.NatGateway.Name)
		}
	}
	if plane, ok := obj.(*infrav1.AzureManagedControlPlane); ok {
		network := &plane.Spec.VirtualNetwork
		add(ResourceGroupKind, plane.Spec.ResourceGroupName)
		add(ResourceGroupKind, network.ResourceGroup)
		add(VirtualNetworkKind, network.Name)
		add(SubnetKind, network.Name+"-"+network.Subnet.Name)
		add(ManagedClusterKind, plane.Name)
	}
	return keys
}

// KubernetesName is the name that CAPZ gives the ASO object for a resource.
func KubernetesName(azureName string) string {
	words := strings.FieldsFunc(strings.ToLower(azureName), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-'
	})
	return strings.Trim(strings.Join(words, "-"), "-")
}

// IsGenerated reports whether a stored object says that a controller has made it from another.
func IsGenerated(obj Object) bool {
	kind := KindOf(obj)
	_, isClone := obj.GetAnnotations()[clusterv1.TemplateClonedFromNameAnnotation]
	return isClone || isOwnedByCAPZ(obj) || IsOwnedByTopology(obj) && kind != ClusterKind
}

func isOwnedByCAPZ(obj Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group == CAPZGroup
	})
}
