package inventory

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/base/progress"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

var seed = maphash.MakeSeed()

// hashesOf stands for the IDs that a node creates, since a fleet's IDs would take more memory than its manifests. It
// returns nothing for an object that is part of no cluster. An ASO object counts as part of its namespace.
func hashesOf(n *graph.Node) (hashes []uint64) {
	if clusterOf(n) != nil {
		for _, id := range CreatedIDs(n) {
			hashes = append(hashes, maphash.String(seed, id))
		}
	}
	return hashes
}

func clusterOf(node *graph.Node) object.Object {
	cluster := node.Cluster()
	if cluster.CAPI != nil {
		return cluster.CAPI
	}
	if _, isASO := node.Object.(*object.ASO); isASO && !node.IsCopy() {
		namespace := &object.Meta{}
		namespace.Kind = object.NamespaceKind.Kind
		namespace.Name = node.Object.GetNamespace()
		return namespace
	}
	return cluster.DefinedIn()
}

// Shared is the resources that an object creates, and an object of another cluster before it.
type Shared struct {
	// Creator is the earlier object that creates the first of them, and Cluster is its cluster.
	Creator *graph.Node
	Cluster object.Key
	Count   int
	first   uint64
}

// FirstOf returns the first of the resources, as the node or the Creator lists it.
func (s *Shared) FirstOf(node *graph.Node) Resource {
	resources := Of(node)
	return resources[slices.IndexFunc(resources, func(r Resource) bool {
		return r.Relation == Creates && maphash.String(seed, strings.ToLower(r.ID.String())) == s.first
	})]
}

// SharedBy returns what a node of the input creates after another cluster's, or nil.
func SharedBy(n *graph.Node) *Shared {
	// Many rules ask at once, and this is a pass over the whole input.
	return memo.Get(&n.Graph.Memo, "shared resources", func() func() map[int]*Shared {
		return sync.OnceValue(func() map[int]*Shared { return findShared(n.Graph.Nodes) })
	})()[n.Position]
}

func findShared(nodes []*graph.Node) map[int]*Shared {
	hashes := make([][]uint64, len(nodes))
	_ = progress.InParallel(context.Background(), len(nodes), func(i int) error { // Neither the work nor its context can fail.
		hashes[i] = hashesOf(nodes[i])
		return nil
	})
	creators := make(map[uint64]*graph.Node, 2*len(nodes))
	byPosition := map[int]*Shared{}
	for i, n := range nodes {
		var shared []uint64
		for _, id := range hashes[i] {
			if creator := creators[id]; creator == nil {
				creators[id] = n
			} else if areApart(creator, n) {
				shared = append(shared, id)
			}
		}
		if len(shared) > 0 {
			creator := creators[shared[0]]
			byPosition[i] = &Shared{Creator: creator, Cluster: object.KeyOf(clusterOf(creator)), Count: sets.New(shared...).Len(), first: shared[0]}
		}
	}
	return byPosition
}

// areApart leaves the ASO objects of one namespace to the rule aso-duplicate.
func areApart(a, b *graph.Node) bool {
	first := object.KeyOf(clusterOf(a))
	second := object.KeyOf(clusterOf(b))
	if first.Kind == object.NamespaceKind || second.Kind == object.NamespaceKind {
		return a.Object.GetNamespace() != b.Object.GetNamespace()
	}
	return first != second
}
