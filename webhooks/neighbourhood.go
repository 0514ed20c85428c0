package webhooks

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/audit"
	"github.com/capz-armguard/armguard/internal/plan"
)

// neighbourhood is the objects that a plan for one request needs.
type neighbourhood struct {
	resolver graph.Resolver
	objects  []*plan.Object
	byKey    map[object.Key]*plan.Object
	// err is that of the first look-up that failed.
	err error
}

func (n *neighbourhood) get(ctx context.Context, key object.Key) object.Object {
	if key.Name == "" {
		return nil
	}
	obj, err := n.resolver.Source.Get(ctx, key)
	n.err = cmp.Or(n.err, err)
	return obj
}

func (n *neighbourhood) locate(ctx context.Context, obj object.Object) *graph.Subject {
	subject, err := n.resolver.Locate(ctx, obj)
	n.err = cmp.Or(n.err, err)
	return subject
}

func (n *neighbourhood) addKey(ctx context.Context, key object.Key) {
	if n.byKey[key] != nil {
		return
	}
	if obj := n.get(ctx, key); obj != nil {
		n.add(ctx, obj)
	}
}

// add also adds the objects that one is made of, those that it is part of, and its owners. It keeps an object of the
// same key that is there already.
func (n *neighbourhood) add(ctx context.Context, obj object.Object) *plan.Object {
	if known := n.byKey[object.KeyOf(obj)]; known != nil {
		return known
	}
	subject := n.locate(ctx, obj)
	added := &plan.Object{Subject: subject, Lookup: func(key object.Key) object.Object { return n.get(ctx, key) }}
	n.objects = append(n.objects, added)
	n.byKey[object.KeyOf(obj)] = added
	for _, key := range slices.Concat(audit.Parts(obj), wholesOf(subject)) {
		n.addKey(ctx, key)
	}
	for _, r := range subject.Resources {
		if r.Parent != nil {
			n.add(ctx, r.Parent.Home())
		}
	}
	return added
}

// addWorkersOf adds one deployment and one pool of each protected Cluster that is removed, which is enough to show that
// it has machines.
func (n *neighbourhood) addWorkersOf(ctx context.Context, isRemoved func(*plan.Object) bool) {
	for _, cluster := range slices.Clone(n.objects) {
		if object.KindOf(cluster.Object) != object.ClusterKind || !object.IsProtected(cluster.Object) || !isRemoved(cluster) {
			continue
		}
		for _, kind := range []schema.GroupKind{object.MachineDeploymentKind, object.MachinePoolKind} {
			workers, err := n.resolver.Source.Linked(ctx, kind, object.KeyOf(cluster.Object))
			n.err = cmp.Or(n.err, err)
			if len(workers) > 0 {
				n.add(ctx, workers[0])
			}
		}
	}
}

// wholesOf returns the keys of the objects whose deletion takes the subject with it.
func wholesOf(subject *graph.Subject) []object.Key {
	obj := subject.Object
	if object.IsTemplate(object.KindOf(obj)) || object.KindOf(obj) == object.ClusterKind {
		return nil
	}
	var keys []object.Key
	for _, parent := range subject.Parents {
		keys = append(keys, object.KeyOf(parent))
	}
	if group, isGroup := obj.(*object.MachineGroup); isGroup && group.ClusterName != "" {
		keys = append(keys, object.Key{Kind: object.ClusterKind, Namespace: group.Namespace, Name: group.ClusterName})
	}
	if cluster := subject.Cluster().CAPI; cluster != nil {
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

// isTornDown reports whether the subject's Cluster, pool, holder or owner is being deleted.
func (n *neighbourhood) isTornDown(ctx context.Context, subject *graph.Subject) bool {
	keys := wholesOf(subject)
	if _, isASO := subject.Object.(*object.ASO); isASO {
		// A label alone does not make an ASO object part of a Cluster.
		keys = slices.DeleteFunc(keys, func(key object.Key) bool { return key.Kind == object.ClusterKind && !subject.IsCopy() })
		chain, _ := subject.Resources[0].Chain()
		for _, owner := range chain[1:] {
			keys = append(keys, object.KeyOf(owner))
		}
	}
	return slices.ContainsFunc(keys, func(key object.Key) bool {
		whole := n.get(ctx, key)
		return whole != nil && whole.GetDeletionTimestamp() != nil
	})
}
