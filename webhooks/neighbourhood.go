package webhooks

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

// neighbourhood is the objects that a plan for one request needs.
type neighbourhood struct {
	graph   *graph.Graph
	objects []*plan.Object
	byKey   map[object.Key]*plan.Object
}

func (n *neighbourhood) addKey(key object.Key) {
	if n.byKey[key] != nil {
		return
	}
	if obj := n.graph.Get(key); obj != nil {
		n.add(obj)
	}
}

// add also adds the objects that one is made of, those that it is part of, and its owners. It keeps an object of the
// same key that is there already.
func (n *neighbourhood) add(obj object.Object) {
	if n.byKey[object.KeyOf(obj)] == nil {
		n.addNode(n.graph.Node(obj))
	}
}

func (n *neighbourhood) addNode(node *graph.Node) *plan.Object {
	obj, added := node.Object, &plan.Object{Node: node}
	n.objects = append(n.objects, added)
	n.byKey[object.KeyOf(obj)] = added
	for _, key := range slices.Concat(audit.Parts(obj), wholesOf(node)) {
		n.addKey(key)
	}
	for _, r := range node.Resources() {
		if r.Parent() != nil {
			n.add(r.Parent().DefinedIn())
		}
	}
	return added
}

// addWorkersOf adds one deployment and one pool of each protected Cluster that is removed, which is enough to show that
// it has machines.
func (n *neighbourhood) addWorkersOf(isRemoved func(*plan.Object) bool) {
	for _, cluster := range slices.Clone(n.objects) {
		if object.KindOf(cluster.Object) != object.ClusterKind || !object.IsProtected(cluster.Object) || !isRemoved(cluster) {
			continue
		}
		for _, kind := range []schema.GroupKind{object.MachineDeploymentKind, object.MachinePoolKind} {
			if workers := n.graph.Linked(kind, cluster.Key()); len(workers) > 0 {
				n.add(workers[0])
			}
		}
	}
}

// wholesOf returns the keys of the objects whose deletion takes the node with it.
func wholesOf(node *graph.Node) []object.Key {
	obj := node.Object
	if object.IsTemplate(object.KindOf(obj)) || object.KindOf(obj) == object.ClusterKind {
		return nil
	}
	var keys []object.Key
	for _, parent := range node.Parents() {
		keys = append(keys, object.KeyOf(parent))
	}
	if group, isGroup := obj.(*object.MachineGroup); isGroup && group.ClusterName != "" {
		keys = append(keys, object.Key{Kind: object.ClusterKind, Namespace: group.Namespace, Name: group.ClusterName})
	}
	if cluster := node.Cluster().CAPI; cluster != nil {
		keys = append(keys, object.KeyOf(cluster))
	}
	for _, owner := range obj.GetOwnerReferences() {
		// A Machine is neither read nor needed.
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
		if slices.Contains(object.ProtectableKinds, kind.GroupKind()) {
			keys = append(keys, object.Key{Kind: kind.GroupKind(), Namespace: obj.GetNamespace(), Name: owner.Name})
		}
	}
	return keys
}

// isTornDown reports whether the node's Cluster, pool, owner or what embeds it is being deleted.
func (n *neighbourhood) isTornDown(node *graph.Node) bool {
	keys := wholesOf(node)
	if _, isASO := node.Object.(*object.ASO); isASO {
		// A label alone does not make an ASO object part of a Cluster.
		keys = slices.DeleteFunc(keys, func(key object.Key) bool { return key.Kind == object.ClusterKind && !node.IsCopy() })
		chain, _ := node.Resources()[0].Chain()
		for _, owner := range chain[1:] {
			keys = append(keys, object.KeyOf(owner))
		}
	}
	return slices.ContainsFunc(keys, func(key object.Key) bool {
		whole := n.graph.Get(key)
		return whole != nil && whole.GetDeletionTimestamp() != nil
	})
}
