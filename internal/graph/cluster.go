package graph

import (
	"fmt"
	"slices"
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/region"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Cluster is what is known of one cluster. Any part may be nil.
type Cluster struct {
	CAPI        *object.Cluster
	SelfManaged *infrav1.AzureCluster
	AKS         *infrav1.AzureManagedControlPlane
	// ASO is the ManagedCluster of an AzureASOManagedControlPlane, and ASOPlane that control plane.
	ASO      *Resource
	ASOPlane *object.ASOManaged
	// Owner is that of SelfManaged or AKS.
	Owner Owner

	// Memo keeps what is worked out from the cluster.
	Memo memo.Memo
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
func (c *Cluster) Placement() Placement {
	placement := c.writtenPlacement()
	if c.Owner.State == OwnerMissing && placement.Group == c.defaultGroup() {
		// The owner may exist where it cannot be seen from here, and then it names the group.
		if placement.NetworkGroup == placement.Group {
			placement.NetworkGroup = ""
		}
		placement.Group, placement.NodeGroup = "", ""
	}
	return placement
}

func (c *Cluster) defaultGroup() string {
	if c.SelfManaged != nil {
		return c.SelfManaged.Name
	}
	return object.LabelledCluster(c.AKS).Name
}

// LacksSubscription reports whether the cluster is known to give no subscription, and so uses CAPZ's own.
func (c *Cluster) LacksSubscription() bool {
	isEmpty := c.SelfManaged != nil && c.SelfManaged.Spec.SubscriptionID == "" || c.AKS != nil && c.AKS.Spec.SubscriptionID == ""
	return isEmpty && c.Owner.State == OwnerNotExpected
}

// NetworkMayExist reports whether the spec hints at a network that CAPZ does not manage. CAPZ ignores most of what
// the spec says about such a network.
func (c *Cluster) NetworkMayExist() bool {
	if c.SelfManaged != nil && c.SelfManaged.Spec.NetworkSpec.Vnet.ID != "" {
		return !c.OwnsNetwork()
	}
	if c.SelfManaged != nil && slices.ContainsFunc(c.SelfManaged.Spec.NetworkSpec.Subnets, func(s infrav1.SubnetSpec) bool { return s.ID != "" }) {
		return true
	}
	placement := c.writtenPlacement()
	return !armid.SameName(placement.NetworkGroup, placement.Group)
}

// NamesNetworkInOwner reports whether the cluster names its network, in a group that exists already. Such a network may
// exist too, and CAPZ then never sends the ranges that it has defaulted.
func (c *Cluster) NamesNetworkInOwner() bool {
	switch {
	case c.Owner.State == OwnerNotExpected:
		return false
	case c.SelfManaged != nil:
		network := &c.SelfManaged.Spec.NetworkSpec.Vnet
		return network.ID == "" && network.Name != c.SelfManaged.Name+"-vnet"
	}
	return c.AKS.Spec.VirtualNetwork.Name != c.AKS.Name
}

// OwnsNetwork reports whether CAPZ takes a self-managed cluster's network to be its own.
func (c *Cluster) OwnsNetwork() bool {
	name := c.SelfManaged.Name
	if c.CAPI != nil {
		name = c.CAPI.Name
	}
	return c.SelfManaged.Spec.NetworkSpec.Vnet.IsManaged(name)
}

func (c *Cluster) writtenPlacement() Placement {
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
	case c.ASO != nil:
		return c.ASO.Placement()
	}
	return Placement{}
}

// Placement returns where a ManagedCluster lives. Its pools say where its network is.
func (r *Resource) Placement() Placement {
	var placement Placement
	placement.Location, _ = r.Spec["location"].(string)
	if id, err := armid.Parse(r.Owner.ARMID); err == nil {
		placement.Subscription = id.Subscription
		placement.Group = id.Group
	} else if r.Parent() != nil {
		placement.Subscription = knownSubscription(r.Parent().CredentialSubscription())
		placement.Group = r.Parent().AzureName()
	}
	placement.NodeGroup, _ = r.Spec["nodeResourceGroup"].(string)
	if placement.NodeGroup == "" && placement.Group != "" && placement.Location != "" {
		placement.NodeGroup = fmt.Sprintf("MC_%s_%s_%s", placement.Group, r.AzureName(), region.Canonical(placement.Location))
	}
	return placement
}

// DefinedIn is the object that gives the cluster's placement, or nil.
func (c *Cluster) DefinedIn() object.Object {
	switch {
	case c.SelfManaged != nil:
		return c.SelfManaged
	case c.AKS != nil:
		return c.AKS
	case c.ASO != nil:
		return c.ASOPlane
	}
	return nil
}

// LocationPath is the field of DefinedIn that gives the region.
func (c *Cluster) LocationPath() *fieldpath.Path {
	if c.ASO != nil {
		return c.ASO.Path.Child("spec", "location")
	}
	return fieldpath.New("spec", "location")
}

// SubscriptionPath is the field of DefinedIn that the subscription follows from.
func (c *Cluster) SubscriptionPath() *fieldpath.Path {
	if c.ASO != nil {
		return c.ASO.OwnerPath()
	}
	return fieldpath.New("spec", "subscriptionID")
}

// DefiningKey is the key of DefinedIn, or empty.
func (c *Cluster) DefiningKey() object.Key {
	if holder := c.DefinedIn(); holder != nil {
		return object.KeyOf(holder)
	}
	return object.Key{}
}

func (c *Cluster) isIncomplete() bool {
	return c.CAPI == nil || c.DefiningKey().Name == "" &&
		(c.CAPI.Infrastructure.Kind == object.AzureClusterKind || c.CAPI.ControlPlane.Kind == object.AKSControlPlaneKind)
}

// knownSubscription drops a malformed value, which is one error on the cluster and not one on each of its machines.
func knownSubscription(written string) string {
	if id := strings.TrimSuffix(written, "\n"); armid.IsGUID(id) {
		return id
	}
	return ""
}
