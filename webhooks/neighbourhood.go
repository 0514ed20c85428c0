package webhooks

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/live/audit"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/plan"
	"github.com/capz-armguard/armguard/internal/model/resolve"
)

// neighbourhood is the objects that a plan for one request needs.
type neighbourhood struct {
	resolver resolve.Resolver
	objects  []*plan.Object
	byKey    map[object.Key]*plan.Object
	errs     []error
}

func (n *neighbourhood) get(ctx context.Context, key object.Key) object.Object {
	if key.Name == "" {
		return nil
	}
	obj, err := n.resolver.Source.Get(ctx, key)
	n.errs = append(n.errs, err)
	return obj
}

func (n *neighbourhood) addKey(ctx context.Context, key object.Key) {
	if n.byKey[key] != nil {
		return
	}
	if obj := n.get(ctx, key); obj != nil {
		n.add(ctx, obj)
	}
}

// add also adds the objects that one is made of, and those that it is part of.
func (n *neighbourhood) add(ctx context.Context, obj object.Object) *plan.Object {
	subject, err := n.resolver.Resolve(ctx, obj)
	n.errs = append(n.errs, err)
	added := &plan.Object{Subject: subject, Lookup: func(key object.Key) object.Object { return n.get(ctx, key) }}
	n.objects = append(n.objects, added)
	n.byKey[object.KeyOf(obj)] = added
	for _, key := range audit.Parts(obj) {
		n.addKey(ctx, key)
	}
	for _, key := range wholesOf(subject) {
		n.addKey(ctx, key)
	}
	return added
}

// addWorkers adds one deployment and one pool, which is enough to show that a Cluster has machines.
func (n *neighbourhood) addWorkers(ctx context.Context, cluster object.Key) {
	for _, kind := range []schema.GroupKind{object.MachineDeploymentKind, object.MachinePoolKind} {
		workers, err := n.resolver.Source.Linked(ctx, kind, cluster)
		n.errs = append(n.errs, err)
		if len(workers) > 0 {
			n.addKey(ctx, object.KeyOf(workers[0]))
		}
	}
}

// wholesOf returns the keys of the objects whose deletion takes the subject with it.
func wholesOf(subject *resolve.Subject) []object.Key {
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
func (n *neighbourhood) isTornDown(ctx context.Context, subject *resolve.Subject) bool {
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
