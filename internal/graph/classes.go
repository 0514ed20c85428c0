package graph

import (
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Class is that of a Cluster with a topology, or nil.
func (n *Node) Class() *object.ClusterClass {
	if cluster, isCluster := n.Object.(*object.Cluster); isCluster {
		return Get[*object.ClusterClass](n.Graph, cluster.Class)
	}
	return nil
}

// UsedBy are the classes that refer to a template.
func (n *Node) UsedBy() []*object.ClusterClass {
	return slices.Collect(Linked[*object.ClusterClass](n.Graph, n.Key(), object.ClusterClassKind))
}

// Use says whether an object's values reach Azure as they are written.
type Use int

const (
	// UsedAsWritten is every object but a template that may belong to a ClusterClass.
	UsedAsWritten Use = iota
	// UsedByClusterClass is a template whose values a ClusterClass may patch.
	UsedByClusterClass
	// UseNotKnown is a machine template that nothing points at yet.
	UseNotKnown
)

const useQuestion = "use"

// Use says whether the object's values reach Azure as they are written.
func (n *Node) Use() Use {
	return memo.Get(&n.Memo, useQuestion, func() Use {
		_, isOfMachines := n.Object.(*infrav1.AzureMachineTemplate)
		_, isAuxiliary := n.Object.(*object.Auxiliary)
		switch {
		case n.Text.Unread != nil:
			return UsedAsWritten
		case object.Describe(n.Object).IsOnlyForClass:
			return UsedByClusterClass
		case !isOfMachines && !isAuxiliary, len(n.Parents()) > 0:
			return UsedAsWritten
		case len(n.UsedBy()) > 0, isOfMachines && ownerName(n.Object, object.ClusterClassKind) != "":
			return UsedByClusterClass
		case isAuxiliary, markedClusterName(n.Object) != "":
			return UsedAsWritten
		}
		return UseNotKnown
	})
}

// Provider says whose infrastructure the object is about. One that does not say goes by those that use it, and a
// Cluster without its class by that one's name.
func (n *Node) Provider() object.Provider {
	provider, g := object.ProviderOf(n.Object), n.Graph
	if provider != object.UnknownProvider {
		return provider
	}
	switch obj := n.Object.(type) {
	case *object.Cluster:
		return g.providerOfCluster(obj)
	case *object.MachineGroup:
		return g.providerOfCluster(g.clusterOfMachines(obj))
	case *object.Auxiliary:
		for _, parent := range n.Parents() {
			provider = max(provider, object.ProviderOf(parent))
		}
		for _, class := range n.UsedBy() {
			provider = max(provider, object.ProviderOf(class))
		}
		return max(provider, g.providerOfCluster(g.clusterNamed(obj.Namespace, obj.ClusterName)))
	}
	return provider
}

func (g *Graph) providerOfCluster(cluster *object.Cluster) object.Provider {
	if cluster == nil {
		return object.UnknownProvider
	}
	if provider := object.ProviderOf(cluster); provider != object.UnknownProvider {
		return provider
	}
	if class := Get[*object.ClusterClass](g, cluster.Class); class != nil {
		return object.ProviderOf(class)
	}
	return object.ProviderInName(cluster.Class.Name)
}
