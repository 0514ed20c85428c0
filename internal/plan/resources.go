package plan

import (
	"cmp"
	"path"
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower"
	"github.com/capz-armguard/armguard/internal/lower/aks"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/request"
)

// resource is a request of one object, in one revision.
type resource struct {
	*request.Request
	definedIn *Object
	// id is the Address, with "*" for the characters that Cluster API makes up.
	id string
	// isStandIn marks a placeholder for all the requests of an object that is not among the input.
	isStandIn bool
}

// resources returns those of an object. What Azure makes for a pool's or a cluster's nodes comes and goes unsaid.
func (o *Object) resources() []*resource {
	return memo.Get(&o.answers, "resources", func() (resources []*resource) {
		if object.IsTemplate(o.key().Kind) || object.IsExternallyManaged(o.Object) {
			return nil
		}
		if kind := o.lackingType(); kind != "" {
			return []*resource{o.standIn(kind)}
		}
		for _, r := range lower.Requests(o.Node) {
			if r.Use != request.NodeGroup && r.Use != request.Instance {
				resources = append(resources, &resource{Request: r, definedIn: o, id: o.withoutRandom(r.Address())})
			}
		}
		return resources
	})
}

// lackingType is that of the main resource of a Cluster or a MachinePool whose infrastructure is not among the input. It
// keeps them from coming or going unseen, and is empty for any other object.
func (o *Object) lackingType() armid.Type {
	switch obj := o.Object.(type) {
	case *object.Cluster:
		if o.Provider() != object.OtherProvider && o.Cluster().DefinedIn() == nil && o.Graph.Get(obj.Infrastructure) == nil {
			return armid.ResourceGroup
		}
	case *object.MachineGroup:
		switch {
		case o.key().Kind != object.MachinePoolKind || object.ProviderOf(obj) != object.Azure || o.Graph.Get(obj.Infrastructure) != nil:
		case obj.Infrastructure.Kind == object.AzureMachinePoolKind:
			return armid.ScaleSet
		default:
			return armid.AgentPool
		}
	}
	return ""
}

func (o *Object) standIn(kind armid.Type) *resource {
	name := "{of " + o.key().Kind.Kind + " " + o.Name() + "}"
	group := request.UnknownGroup
	if kind == armid.ResourceGroup {
		group = name
	}
	res := o.resourceAt(kind, armid.Format(request.UnknownSubscription, group, kind, name, name))
	res.isStandIn = true
	return res
}

// resourceAt returns a resource for which the object sends nothing.
func (o *Object) resourceAt(kind armid.Type, id string) *resource {
	return &resource{Request: &request.Request{Resource: request.Resource{Type: kind}}, definedIn: o, id: o.withoutRandom(id)}
}

// anchor returns what stands for an object as a whole: its cluster's group, its main resource, or one without an ID.
func (o *Object) anchor() *resource {
	if o.key().Kind == object.ClusterKind {
		if part := o.find(o.Cluster().DefiningKey()); part != nil {
			anchor := *part.anchor()
			anchor.definedIn = o
			return &anchor
		}
	}
	if cluster, isCluster := o.Object.(*infrav1.AzureCluster); isCluster {
		subscription := cmp.Or(o.Cluster().Placement().Subscription, request.UnknownSubscription)
		return o.resourceAt(armid.ResourceGroup, armid.Format(subscription, cmp.Or(cluster.Spec.ResourceGroup, request.UnknownGroup), armid.ResourceGroup))
	}
	resources := o.resources()
	if len(resources) == 0 {
		return o.resourceAt("", "")
	}
	return resources[max(0, slices.IndexFunc(resources, func(res *resource) bool { return res.Type == armid.AKSCluster }))]
}

// asoKey returns that of the resource's ASO object, also if CAPZ makes one that others can name as their owner. Otherwise
// it is empty.
func (r *resource) asoKey() object.Key {
	if r.ASO != nil {
		return object.KeyOf(r.ASO)
	}
	key := object.Key{Namespace: r.definedIn.Object.GetNamespace(), Name: object.KubernetesName(path.Base(r.id))}
	switch r.Type {
	case armid.ResourceGroup:
		key.Kind = object.ResourceGroupKind
	case armid.VirtualNetwork:
		key.Kind = object.VirtualNetworkKind
	case armid.AKSCluster:
		key.Kind = object.ManagedClusterKind
	case armid.Subnet:
		key.Kind = object.SubnetKind
		key.Name = object.KubernetesName(r.parentName() + "-" + path.Base(r.id))
	default:
		return object.Key{}
	}
	return key
}

func (r *resource) parentName() string { return path.Base(armid.Above(r.id)) }

// ownership says whether CAPZ manages a resource. It does unless it has found that group or network in Azure, which only the
// ASO object that it has made for it shows. ifOwn is the condition where that is not known.
func (r *resource) ownership() (ifOwn string, isForeign bool) {
	if r.ASO != nil || r.Sender == "" {
		return "", false
	}
	key := r.asoKey()
	if r.Lifecycle == request.CreateIfMissing {
		ifOwn = "if CAPZ created the network"
	}
	switch r.Type {
	case armid.ResourceGroup:
		ifOwn = "if CAPZ created this group"
	case armid.Subnet:
		key.Kind, key.Name = object.VirtualNetworkKind, object.KubernetesName(r.parentName())
	case armid.VirtualNetwork:
	default:
		return ifOwn, false
	}
	made, exists := r.definedIn.Graph.Get(key).(*object.ASO)
	if !exists {
		return ifOwn, false
	}
	return "", !made.IsMadeByCAPZ() || made.OwnPolicy() != object.ManagePolicy
}

// isWritten is false of a resource that ASO only reads, or that CAPZ has found.
func (r *resource) isWritten() bool {
	_, isForeign := r.ownership()
	return !isForeign && r.Lifecycle != request.ReadOnly
}

// policy is the reconcile policy of an ASO object, as ASO takes it.
func (r *resource) policy() string {
	if aso.LifecycleOf(r.ASO.ReconcilePolicy()) == request.Manage {
		return object.ManagePolicy
	}
	return r.ASO.ReconcilePolicy()
}

// machines counts those that a resource is or holds. It is 0 if that is not known.
func (r *resource) machines() int64 {
	o := r.definedIn
	_, isGroup := o.Object.(*object.MachineGroup)
	switch {
	case r.isStandIn:
	case r.Type == armid.VirtualMachine && isGroup:
		return replicasOf(o)
	case r.Type == armid.AgentPool:
		count, _ := r.Body().Get("properties", "count").Raw().(int64)
		return max(count, 0)
	case r.Type == armid.ScaleSet && o.machinePool() != nil:
		return replicasOf(o.machinePool())
	}
	return 0
}

// rolledMachines counts those that a roll replaces.
func (r *resource) rolledMachines() (count int64) {
	o := r.definedIn
	if _, isGroup := o.Object.(*object.MachineGroup); isGroup {
		return min(replicasOf(o.Old), r.machines())
	}
	if r.Type != armid.AKSCluster {
		return r.machines()
	}
	for _, cluster := range aks.Of(o.Node).Clusters {
		if of := cluster.Document.Of; of == nil || object.KeyOf(of) == r.asoKey() {
			for _, pool := range cluster.DistinctPools() {
				count += pool.Nodes()
			}
		}
	}
	return count
}

// nodeGroup is the ID of the group that AKS deletes with a cluster, or empty.
func (r *resource) nodeGroup() string {
	if r.Type != armid.AKSCluster {
		return ""
	}
	placement := r.definedIn.Cluster().Placement()
	if r.ASO == nil {
		placement.NodeGroup = cmp.Or(placement.NodeGroup, request.UnknownGroup)
	} else {
		placement = r.ASO.Placement()
		placement.Subscription = r.ASO.Subscription()
	}
	if placement.NodeGroup == "" {
		return ""
	}
	return armid.Format(cmp.Or(placement.Subscription, request.UnknownSubscription), placement.NodeGroup, armid.ResourceGroup)
}

// cancelledSubscription is the ID of the one that ASO cancels with an alias, or empty.
func (r *resource) cancelledSubscription() string {
	if r.ASO == nil || r.Type == armid.Subscription || object.KindOf(r.ASO) != object.AliasKind {
		return ""
	}
	return aso.SubscriptionOfAlias(r.ASO)
}
