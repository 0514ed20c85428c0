package plan

import (
	"cmp"
	"slices"
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/inventory"
)

// resource is an Azure resource that an object stands for.
type resource struct {
	id        string
	kind      armid.Type
	definedIn *Object
	// path is the field that names it.
	path *fieldpath.Path
	aso  *graph.Resource
	// ifOwn is the condition, such as "if CAPZ created this group", of a resource that CAPZ manages only if it made it.
	ifOwn string
	// isForeign is set if CAPZ is known to have found it in Azure, and so does not manage it.
	isForeign bool
	// nodeGroup is the ID of the group that AKS deletes with a cluster.
	nodeGroup string
	// aliasOf is the ID of the subscription that ASO cancels with an alias.
	aliasOf string
	// machines counts those that it is, or holds. It is 0 if that is not known.
	machines int64
	// grant is set for a role assignment.
	grant *grant
	// isStandIn marks a placeholder for all the resources of an object that is not among the input.
	isStandIn bool
}

// resourcesOf returns an object's resources, with the main one first.
func (r *revision) resourcesOf(o *Object) []*resource {
	if o.isListed {
		return o.resources
	}
	o.isListed = true
	o.resources = r.list(o)
	for _, res := range o.resources {
		res.definedIn = o
		res.id = o.withoutRandom(res.id)
	}
	return o.resources
}

func (r *revision) list(o *Object) []*resource {
	if object.IsTemplate(o.key().Kind) || object.IsExternallyManaged(o.Object) {
		return nil
	}
	switch obj := o.Object.(type) {
	case *object.ASO, *object.ASOManaged:
		resources := make([]*resource, len(o.Resources()))
		for i, aso := range o.Resources() {
			resources[i] = resourceOfASO(aso)
		}
		return resources
	case *object.Cluster:
		if o.Provider() != object.OtherProvider && o.Cluster().DefinedIn() == nil && o.Graph.Get(obj.Infrastructure) == nil {
			return []*resource{standIn(armid.ResourceGroup, obj)}
		}
		return nil
	case *object.MachineGroup:
		return r.listMachines(o, obj)
	}
	resources := listNamed(o, o.Node)
	if pool := r.machinePoolOf(o); pool != nil && len(resources) > 0 {
		resources[0].machines = replicasOf(pool)
	}
	return resources
}

// anchorOf returns what stands for an object as a whole: its cluster's group, its main resource, or one without an ID.
func (r *revision) anchorOf(o *Object) *resource {
	if o.key().Kind == object.ClusterKind {
		if part := r.find(o, o.Cluster().DefiningKey()); part != nil {
			anchor := *r.anchorOf(part)
			anchor.definedIn = o
			return &anchor
		}
	}
	if cluster, isCluster := o.Object.(*infrav1.AzureCluster); isCluster {
		subscription := cmp.Or(o.Cluster().Placement().Subscription, unknownSubscription)
		id := armid.Format(subscription, cmp.Or(cluster.Spec.ResourceGroup, unknownGroup), armid.ResourceGroup)
		return &resource{id: o.withoutRandom(id), kind: armid.ResourceGroup, definedIn: o}
	}
	if resources := r.resourcesOf(o); len(resources) > 0 {
		return resources[0]
	}
	return &resource{definedIn: o}
}

func standIn(kind armid.Type, obj object.Object) *resource {
	name := "{of " + object.KindOf(obj).Kind + " " + obj.GetName() + "}"
	if kind == armid.ResourceGroup {
		return &resource{id: armid.Format(unknownSubscription, name, kind), kind: kind, isStandIn: true}
	}
	return &resource{id: armid.Format(unknownSubscription, unknownGroup, kind, name, name), kind: kind, isStandIn: true}
}

// listNamed lists what CAPZ makes for a node, which is the object's own or a machine of it.
func listNamed(o *Object, node *graph.Node) []*resource {
	var resources []*resource
	placement := node.Cluster().Placement()
	subscription := cmp.Or(placement.Subscription, unknownSubscription)
	for _, named := range inventory.ByName(node) {
		res := &resource{id: idOfNamed(subscription, named), kind: named.Type, path: named.Path}
		isRepeat := slices.ContainsFunc(resources, func(other *resource) bool { return strings.EqualFold(other.id, res.id) })
		if named.Relation != inventory.Creates || named.Use == inventory.NodeGroup || isRepeat {
			continue
		}
		res.ifOwn, res.isForeign = ownership(o, named)
		resources = append(resources, res)
		if named.Type == armid.AKSCluster {
			res.nodeGroup = armid.Format(subscription, cmp.Or(placement.NodeGroup, unknownGroup), armid.ResourceGroup)
			// The main resource comes first.
			last := len(resources) - 1
			resources[0], resources[last] = resources[last], resources[0]
		}
	}
	machine, isMachine := object.MachineOf(node.Object)
	hasRole := isMachine && machine.Identity == infrav1.VMIdentitySystemAssigned
	if hasRole && len(resources) > 0 {
		resources = append(resources, roleOfMachine(o, &machine, subscription, resources[0].id))
	}
	return resources
}

// ownership says whether CAPZ manages a group or a network. It does unless it found it in Azure, which only the ASO
// object that it has made for it shows.
func ownership(o *Object, named inventory.Named) (ifOwn string, isForeign bool) {
	key := object.Key{Namespace: o.Object.GetNamespace()}
	cluster := o.Cluster()
	switch {
	case named.Type == armid.ResourceGroup:
		key.Kind = object.ResourceGroupKind
		key.Name = object.KubernetesName(named.Group)
		ifOwn = "if CAPZ created this group"
	case named.Type == armid.VirtualNetwork, named.Type == armid.Subnet:
		key.Kind = object.VirtualNetworkKind
		key.Name = object.KubernetesName(named.Names[0])
		if cluster.NetworkMayExist() || cluster.NamesNetworkInOwner() {
			ifOwn = ifOwnNetwork
		}
	case named.Use == inventory.WithNetwork && (cluster.NetworkMayExist() || cluster.NamesNetworkInOwner()):
		return ifOwnNetwork, false
	default:
		return "", false
	}
	made, exists := o.Graph.Get(key).(*object.ASO)
	if !exists {
		return ifOwn, false
	}
	return "", !made.IsMadeByCAPZ() || made.OwnPolicy() != object.ManagePolicy
}

const ifOwnNetwork = "if CAPZ created the network"

func resourceOfASO(aso *graph.Resource) *resource {
	res := &resource{id: idOfASO(aso), path: aso.Path, aso: aso}
	if aso.Table != nil {
		res.kind = aso.Table.Type
	}
	switch object.KindOf(aso) {
	case object.ManagedClusterKind:
		if group := aso.Placement().NodeGroup; group != "" {
			res.nodeGroup = armid.Format(cmp.Or(aso.Subscription(), unknownSubscription), group, armid.ResourceGroup)
		}
	case object.RoleAssignmentKind:
		res.grant = grantOfASO(aso)
	case object.AliasKind:
		res.aliasOf = subscriptionOfAlias(aso)
	}
	return res
}

// policyOf is ASO's reconcile policy for an object of the resource's revision.
func policyOf(res *resource) string {
	policy := res.aso.OwnPolicy()
	namespace := res.definedIn.Graph.Get(object.Key{Kind: object.NamespaceKind, Name: res.aso.Namespace})
	if policy == "" && namespace != nil {
		policy = namespace.GetAnnotations()[object.ReconcilePolicyAnnotation]
	}
	return policyOrDefault(policy)
}

// policyOrDefault reads the annotation as ASO does: an unknown value means "manage".
func policyOrDefault(policy string) string {
	if policy != object.SkipPolicy && policy != object.DetachPolicy {
		return object.ManagePolicy
	}
	return policy
}
