package graph

import (
	"cmp"
	"slices"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Node is an object in its graph, whether it is written, stored or generated. It is all that a rule may read.
type Node struct {
	Graph *Graph
	// Object has its defaults. Undefaulted is the object without those that depend on others, or nil if there are none.
	Object, Undefaulted object.Object
	// Text is never nil. Position is the node's place in the input.
	Text     *Text
	Position int
	// Topology is set for a Cluster whose topology has been rendered, and GeneratedFrom for each object that comes of it.
	Topology      *Topology
	GeneratedFrom *Generated
	// Memo holds the answers to the node's queries.
	Memo memo.Memo

	view *view
}

// Node returns a node for an object that the graph has, or that nothing refers to.
func (g *Graph) Node(obj object.Object) *Node { return g.adopt(&Node{Object: obj}, false) }

// Arriving returns a node for an object that is being written. What the node's own queries find is that revision, and
// not the stored one.
func (g *Graph) Arriving(obj object.Object) *Node { return g.adopt(&Node{Object: obj}, true) }

// Patched returns a node for a template that the patches of a topology have been applied to, so that none of its values
// is a placeholder. The topology is the Cluster and its class.
func (g *Graph) Patched(template object.Object, topology []object.Object) *Node {
	n := g.Node(template)
	memo.Get(&n.Memo, useQuestion, func() Use { return UsedAsWritten })
	memo.Get(&n.Memo, lineageQuestion, func() *Lineage { return &Lineage{Topology: topology} })
	return n
}

func (g *Graph) adopt(n *Node, isArriving bool) *Node {
	n.Graph, n.Text, n.view = g, cmp.Or(n.Text, noText), g.view
	if _, embeds := n.Object.(*object.ASOManaged); embeds || isArriving {
		n.view = newView(g, n.Object, isArriving)
	}
	return n
}

// Key names the object.
func (n *Node) Key() object.Key { return object.KeyOf(n.Object) }

// IsArriving reports whether the object is on its way into a cluster.
func (n *Node) IsArriving() bool { return n.view.isArriving }

// Resources are the ASO objects that the object embeds, or the object itself if it is one.
func (n *Node) Resources() []*Resource {
	switch n.Object.(type) {
	case *object.ASO, *object.ASOManaged:
	default:
		return nil
	}
	return memo.Get(&n.Memo, "resources", func() (resources []*Resource) {
		for _, obj := range object.ASOIn(n.Object) {
			resources = append(resources, n.view.resourceOf(obj))
		}
		return resources
	})
}

// ResourceOf returns any ASO object as the node sees it.
func (n *Node) ResourceOf(obj *object.ASO) *Resource { return n.view.resourceOf(obj) }

// Resource returns the ASO object that a reference of this object names, or nil.
func (n *Node) Resource(ref v1alpha1.ResourceReference) *Resource {
	return n.view.resource(object.Key{Kind: ref.GroupKind(), Namespace: n.Object.GetNamespace(), Name: ref.Name})
}

// IsIncomplete reports whether an object that should exist sooner or later was not found.
func (n *Node) IsIncomplete() bool {
	lacksOwner := func(r *Resource) bool { return r.OwnerState() == OwnerMissing }
	return n.membership().lacksCluster || slices.ContainsFunc(n.Clusters(), (*Cluster).isIncomplete) ||
		n.Owner().State == OwnerMissing || slices.ContainsFunc(n.Resources(), lacksOwner) ||
		n.identityKey().Name != "" && n.Identity() == nil
}
