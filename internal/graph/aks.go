package graph

import (
	"context"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// AKS is the objects that one AKS cluster is written in. Either Managed or Resource is set.
type AKS struct {
	Managed  *infrav1.AzureManagedControlPlane
	Resource *Resource
	// CAPI is nil if the Cluster is not known, or the ManagedCluster has none.
	CAPI *object.Cluster
	// Cluster is set beside Managed.
	Cluster Cluster
	// Pools are those that are known, up to maxPools.
	Pools []AgentPool
	// Memo keeps the model that is made from these.
	Memo Memo
}

// AgentPool is the objects that one pool is written in. Either Managed or Resource is set.
type AgentPool struct {
	Managed  *infrav1.AzureManagedMachinePool
	Resource *Resource
	// Parent is nil if the MachinePool is not known, or the pool has none.
	Parent *object.MachineGroup
	// Of is the pool's cluster. It is nil if that is not known, and in a cluster's own list of pools.
	Of *AKS
}

// maxPools is a little more than AKS allows in a cluster. It bounds the work for each of them.
const maxPools = 128

// resolveAKS finds the clusters and pools that take any value from the subject.
func (l *lookup) resolveAKS(ctx context.Context, subject *Subject) {
	switch obj := subject.Object.(type) {
	case *infrav1.AzureManagedControlPlane, *object.Cluster:
		if cluster := subject.Cluster(); cluster.AKS != nil {
			subject.AKS = append(subject.AKS, l.managedAKS(ctx, cluster))
		} else if cluster.ASO != nil {
			subject.AKS = append(subject.AKS, l.forEntries().asoAKS(ctx, cluster.ASO.ASO, cluster.CAPI))
		}
	case *infrav1.AzureManagedMachinePool:
		subject.AgentPools = append(subject.AgentPools, l.managedPool(ctx, obj, onlyParent(subject), subject.Cluster()))
	case *object.MachineGroup:
		l.resolvePoolOf(ctx, subject, obj)
	}
	for _, r := range subject.Resources {
		switch object.KindOf(r) {
		case object.ManagedClusterKind:
			subject.AKS = append(subject.AKS, l.forEntries().asoAKS(ctx, r.ASO, subject.Cluster().CAPI))
		case object.AgentPoolKind:
			subject.AgentPools = append(subject.AgentPools, l.forEntries().asoPool(ctx, r.ASO, onlyParent(subject)))
		}
	}
}

func onlyParent(subject *Subject) *object.MachineGroup {
	if len(subject.Parents) != 1 {
		return nil
	}
	return subject.Parents[0]
}

func (l *lookup) resolvePoolOf(ctx context.Context, subject *Subject, parent *object.MachineGroup) {
	switch parent.Infrastructure.Kind {
	case object.AKSPoolKind:
		if pool := get[*infrav1.AzureManagedMachinePool](ctx, l, parent.Infrastructure); pool != nil {
			subject.AgentPools = append(subject.AgentPools, l.managedPool(ctx, pool, parent, subject.Cluster()))
		}
	case object.ASOPoolKind:
		if pool := get[*object.Bundle](ctx, l, parent.Infrastructure).Main(); pool != nil {
			subject.AgentPools = append(subject.AgentPools, l.forEntries().asoPool(ctx, pool, parent))
		}
	}
}

func (l *lookup) managedPool(ctx context.Context, pool *infrav1.AzureManagedMachinePool, parent *object.MachineGroup, cluster Cluster) AgentPool {
	found := AgentPool{Managed: pool, Parent: parent}
	if cluster.AKS != nil {
		found.Of = Remember(l.memo, aksQuestion{of: cluster.AKS}, func() *AKS { return l.managedAKS(ctx, cluster) })
	}
	return found
}

type aksQuestion struct{ of object.Object }

func (l *lookup) managedAKS(ctx context.Context, cluster Cluster) *AKS {
	found := &AKS{Managed: cluster.AKS, CAPI: cluster.CAPI, Cluster: cluster}
	if cluster.CAPI == nil {
		return found
	}
	looked := 0
	for parent := range linked[*object.MachineGroup](ctx, l, object.MachinePoolKind, object.KeyOf(cluster.CAPI)) {
		looked++
		if looked > maxPools {
			break
		}
		if parent.Infrastructure.Kind != object.AKSPoolKind || parent.DeletionTimestamp != nil {
			continue
		}
		if pool := get[*infrav1.AzureManagedMachinePool](ctx, l, parent.Infrastructure); pool != nil {
			found.Pools = append(found.Pools, AgentPool{Managed: pool, Parent: parent})
		}
	}
	return found
}

func (l *lookup) asoPool(ctx context.Context, pool *object.ASO, parent *object.MachineGroup) AgentPool {
	found := AgentPool{Resource: l.withNetwork(ctx, pool)}
	if pool.IsMain() {
		found.Parent = parent
	}
	owner := found.Resource.Parent
	if owner == nil {
		return found
	}
	found.Of = Remember(l.memo, aksQuestion{of: owner.ASO}, func() *AKS {
		var capi *object.Cluster
		if owner.IsMain() {
			capi = l.clusterPointingAt(ctx, owner.Holder)
		}
		return l.shareable().asoAKS(ctx, owner.ASO, capi)
	})
	return found
}

func (l *lookup) asoAKS(ctx context.Context, cluster *object.ASO, capi *object.Cluster) *AKS {
	found := &AKS{Resource: l.withNetwork(ctx, cluster)}
	if cluster.IsMain() {
		found.CAPI = capi
	}
	members := l.family(ctx, object.ChildrenKey(object.AgentPoolKind, cluster)).Members
	for _, member := range members[:min(len(members), maxPools)] {
		pool := AgentPool{Resource: l.withNetwork(ctx, member.ASO)}
		if member.IsMain() {
			pool.Parent = firstLinked[*object.MachineGroup](ctx, l, object.KeyOf(member.Holder), object.MachinePoolKind)
		}
		found.Pools = append(found.Pools, pool)
	}
	return found
}

// withNetwork links an object, and gives each subnet that it names its siblings and what it refers to.
func (l *lookup) withNetwork(ctx context.Context, obj *object.ASO) *Resource {
	r := l.resources[object.KeyOf(obj)]
	if r == nil || r.ASO != obj {
		r = l.link(ctx, obj, 0)
	}
	if r.Targets != nil {
		return r
	}
	l.resolveTargets(ctx, r)
	l.resolveApplied(ctx, r)
	for _, target := range r.Targets {
		if target == nil || object.KindOf(target) != object.SubnetKind || target.Targets != nil {
			continue
		}
		l.resolveTargets(ctx, target)
		if key := object.FamilyKey(target.ASO); key.Name != "" {
			target.Siblings = l.family(ctx, key)
		}
	}
	return r
}
