package resolve

import (
	"context"
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/object"
)

// Cluster is what is known of one cluster. Any part may be nil.
type Cluster struct {
	CAPI        *object.Cluster
	SelfManaged *infrav1.AzureCluster
	AKS         *infrav1.AzureManagedControlPlane
}

// Placement is where in Azure a cluster lives. An empty value is not known.
type Placement struct {
	Subscription string
	Group        string
	NetworkGroup string
	// NodeGroup holds the cluster's machines.
	NodeGroup string
	Location  string
}

// Placement returns where the cluster lives, as its defaulted spec says.
func (c Cluster) Placement() Placement {
	switch {
	case c.SelfManaged != nil:
		spec := &c.SelfManaged.Spec
		return Placement{
			Subscription: knownSubscription(spec.SubscriptionID),
			Group:        spec.ResourceGroup,
			NetworkGroup: spec.NetworkSpec.Vnet.ResourceGroup,
			NodeGroup:    spec.ResourceGroup,
			Location:     spec.Location,
		}
	case c.AKS != nil:
		spec := &c.AKS.Spec
		return Placement{
			Subscription: knownSubscription(spec.SubscriptionID),
			Group:        spec.ResourceGroupName,
			NetworkGroup: spec.VirtualNetwork.ResourceGroup,
			NodeGroup:    spec.NodeResourceGroupName,
			Location:     spec.Location,
		}
	}
	return Placement{}
}

// Holder names the object that gives the cluster's placement.
func (c Cluster) Holder() object.Key {
	switch {
	case c.SelfManaged != nil:
		return object.KeyOf(c.SelfManaged)
	case c.AKS != nil:
		return object.KeyOf(c.AKS)
	}
	return object.Key{}
}

func (c Cluster) incomplete() bool {
	return c.CAPI == nil || c.SelfManaged == nil && c.AKS == nil
}

// knownSubscription drops a malformed value, which is one fault on the cluster and not one on each of its machines.
func knownSubscription(written string) string {
	if id := strings.TrimSuffix(written, "\n"); armid.IsGUID(id) {
		return id
	}
	return ""
}

func (l *lookup) expand(ctx context.Context, capi *object.Cluster) Cluster {
	cluster := Cluster{CAPI: capi}
	if capi.Infrastructure.Kind == object.AzureClusterKind {
		cluster.SelfManaged = get[*infrav1.AzureCluster](ctx, l, capi.Infrastructure)
	} else if capi.ControlPlane.Kind == object.AKSControlPlaneKind {
		cluster.AKS = get[*infrav1.AzureManagedControlPlane](ctx, l, capi.ControlPlane)
	}
	return cluster
}

func (l *lookup) clusterNamed(ctx context.Context, namespace, name string) *object.Cluster {
	return get[*object.Cluster](ctx, l, object.Key{Kind: object.ClusterKind, Namespace: namespace, Name: name})
}

func (l *lookup) markedCluster(ctx context.Context, obj object.Object) *object.Cluster {
	return l.clusterNamed(ctx, obj.GetNamespace(), markedClusterName(obj))
}

// clusterPointingAt finds the Cluster of an infrastructure or control plane object. The topology controller
// creates those before the Cluster points at them, but labels them.
func (l *lookup) clusterPointingAt(ctx context.Context, obj object.Object) *object.Cluster {
	if clusters := linked[*object.Cluster](ctx, l, object.ClusterKind, object.KeyOf(obj)); len(clusters) == 1 {
		return clusters[0]
	}
	return l.markedCluster(ctx, obj)
}

func (l *lookup) clusterOfMachines(ctx context.Context, machines *object.MachineGroup) *object.Cluster {
	if machines.ClusterName == "" {
		return l.clusterPointingAt(ctx, machines)
	}
	return l.clusterNamed(ctx, machines.Namespace, machines.ClusterName)
}
