package aks

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// View is the clusters and pools that take any value from one object.
type View struct {
	Clusters []*Cluster
	Pools    []*Pool
}

// Of returns the models that a subject has a part in. CAPZ's copy of an object has none, since its source is checked.
func Of(subject *graph.Subject) View {
	var view View
	if subject.IsCopy() {
		return view
	}
	for _, parts := range subject.AKS {
		cluster := clusterOf(parts)
		view.Clusters = append(view.Clusters, cluster)
		for _, pool := range cluster.Pools {
			if pool.IsProfile {
				view.Pools = append(view.Pools, pool)
			}
		}
	}
	for _, parts := range subject.AgentPools {
		view.Pools = append(view.Pools, poolInCluster(parts))
	}
	switch obj := subject.Object.(type) {
	case *infrav1.AzureManagedControlPlaneTemplate:
		view.Clusters = append(view.Clusters, fromControlPlane(obj, graph.Cluster{}))
	case *infrav1.AzureManagedMachinePoolTemplate:
		view.Pools = append(view.Pools, fromManagedPool(obj, nil, &Cluster{API: Managed}))
	case *object.Cluster:
		if len(view.Clusters) == 0 && slices.Contains(controlPlaneKinds, obj.ControlPlane.Kind) {
			view.Clusters = append(view.Clusters, fromRangesAlone(obj))
		}
	}
	return view
}

// MayConcern is a quick test of whether a subject has any part in an AKS cluster.
func MayConcern(subject *graph.Subject) bool {
	switch obj := subject.Object.(type) {
	case *object.Bundle, *infrav1.AzureManagedControlPlaneTemplate, *infrav1.AzureManagedMachinePoolTemplate:
		return true
	case *object.Cluster:
		return slices.Contains(controlPlaneKinds, obj.ControlPlane.Kind)
	}
	return len(subject.AKS) > 0 || len(subject.AgentPools) > 0
}

var controlPlaneKinds = []schema.GroupKind{object.AKSControlPlaneKind, object.ASOControlPlaneKind}

// Widened adds the clusters of the pools, and the other pools of the clusters.
func (v View) Widened() View {
	wide := View{Clusters: slices.Clone(v.Clusters), Pools: slices.Clone(v.Pools)}
	for _, cluster := range v.Clusters {
		for _, pool := range cluster.Pools {
			if !slices.ContainsFunc(v.Pools, pool.IsSame) {
				wide.Pools = append(wide.Pools, pool)
			}
		}
	}
	if len(v.Clusters) == 0 && len(v.Pools) > 0 && v.Pools[0].Cluster.Document != nil {
		wide.Clusters = append(wide.Clusters, v.Pools[0].Cluster)
	}
	return wide
}

// IsSame reports whether both are revisions of one pool.
func (p *Pool) IsSame(other *Pool) bool {
	if p.IsProfile || other.IsProfile {
		return p == other
	}
	return p.key() == other.key()
}

func (p *Pool) key() object.Key {
	if resource := p.Document.Resource; resource != nil {
		return object.KeyOf(resource)
	}
	return object.KeyOf(p.Document.Home)
}

type modelQuestion struct{}

func clusterOf(parts *graph.AKS) *Cluster {
	return graph.Remember(&parts.Memo, modelQuestion{}, func() *Cluster {
		var cluster *Cluster
		if parts.Managed != nil {
			cluster = fromControlPlane(parts.Managed, parts.Cluster)
		} else {
			cluster = fromManagedCluster(parts.Resource, parts.CAPI)
		}
		for _, pool := range parts.Pools {
			cluster.Pools = append(cluster.Pools, poolOf(pool, cluster))
		}
		cluster.Pools = append(cluster.Pools, profilesOf(cluster)...)
		return cluster
	})
}

func poolOf(parts graph.AgentPool, cluster *Cluster) *Pool {
	if parts.Managed != nil {
		return fromManagedPool(parts.Managed, parts.Parent, cluster)
	}
	return fromAgentPool(parts.Resource, parts.Parent, cluster)
}

// poolInCluster gives the pool a copy of its cluster, in which it replaces its stored revision.
func poolInCluster(parts graph.AgentPool) *Pool {
	var cluster Cluster
	if parts.Of != nil {
		cluster = *clusterOf(parts.Of)
	}
	pool := poolOf(parts, &cluster)
	cluster.Pools = slices.Clone(cluster.Pools)
	if i := slices.IndexFunc(cluster.Pools, pool.IsSame); i >= 0 {
		cluster.Pools[i] = pool
	} else {
		cluster.Pools = append(cluster.Pools, pool)
	}
	return pool
}

// DistinctPools leaves out each entry of agentPoolProfiles that also has an agent pool object, so that no pool counts twice.
func (c *Cluster) DistinctPools() []*Pool {
	withObject := sets.New[string]()
	for _, pool := range c.Pools {
		if !pool.IsProfile && pool.Name.IsSet() {
			withObject.Insert(pool.Name.Value)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Pools), func(pool *Pool) bool { return pool.IsProfile && withObject.Has(pool.Name.Value) })
}
