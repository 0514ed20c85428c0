package plan

import (
	"cmp"
	"sync"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// revision finds the objects of one side, and their resources.
type revision struct {
	objects []*Object
	// byKey prefers an object that stays to a namesake that goes, and byEntrance one that goes: a Namespace is deleted if
	// one of the deployers that share it prunes it, but only in their cluster.
	byKey      map[scopedKey]*Object
	byEntrance map[entranceKey]*Object
	// clusters has each Cluster under the keys of its infrastructure and its control plane.
	clusters map[scopedKey]*Object
	// byPlace has every resource under its place. Only a plan that deletes something needs it.
	byPlace func() map[string][]*resource
}

type scopedKey struct {
	scope string
	object.Key
}

type entranceKey struct {
	entrance string
	scopedKey
}

func newRevision(objects []*Object) *revision {
	r := &revision{objects: objects, byKey: make(map[scopedKey]*Object, len(objects)), byEntrance: map[entranceKey]*Object{}, clusters: map[scopedKey]*Object{}}
	for _, o := range objects {
		o.revision = r
		key := scopedKey{scope: o.Scope, Key: o.key()}
		goes := o.isLeftOut() && o.Fate.Outcome != Left
		if r.byKey[key] == nil || !goes {
			r.byKey[key] = o
		}
		if near := (entranceKey{entrance: o.Entrance, scopedKey: key}); o.Entrance != "" && (r.byEntrance[near] == nil || goes) {
			r.byEntrance[near] = o
		}
		if cluster, isCluster := o.Object.(*object.Cluster); isCluster {
			r.clusters[scopedKey{scope: o.Scope, Key: cluster.Infrastructure}] = o
			r.clusters[scopedKey{scope: o.Scope, Key: cluster.ControlPlane}] = o
		}
	}
	r.byPlace = sync.OnceValue(func() map[string][]*resource {
		places := map[string][]*resource{}
		r.eachResource(func(res *resource) { places[res.place()] = append(places[res.place()], res) })
		return places
	})
	return r
}

func (r *revision) has(o *Object) bool { return o.revision == r }

func (r *revision) eachResource(visit func(*resource)) {
	for _, o := range r.objects {
		for _, res := range r.resourcesOf(o) {
			visit(res)
		}
	}
}

// find returns the object with a key in the management cluster of from, or nil.
func (r *revision) find(from *Object, key object.Key) *Object {
	scoped := scopedKey{scope: from.Scope, Key: key}
	return cmp.Or(r.byEntrance[entranceKey{entrance: from.Entrance, scopedKey: scoped}], r.byKey[scoped], r.byKey[scopedKey{Key: key}])
}

// clusterOf returns the Cluster that an object is deleted with, or nil.
func (r *revision) clusterOf(o *Object) *Object {
	if cluster := r.clusterPointingAt(o); cluster != nil {
		return cluster
	}
	if group, isGroup := o.Object.(*object.MachineGroup); isGroup {
		return r.find(o, object.Key{Kind: object.ClusterKind, Namespace: group.Namespace, Name: group.ClusterName})
	}
	// A label does not make an ASO object the Cluster's own.
	if _, isASO := o.Object.(*object.ASO); isASO {
		return nil
	}
	if o.Cluster().CAPI == nil || o.key().Kind == object.ClusterKind {
		return nil
	}
	return r.find(o, object.KeyOf(o.Cluster().CAPI))
}

func (r *revision) clusterPointingAt(o *Object) *Object {
	return cmp.Or(r.clusters[scopedKey{scope: o.Scope, Key: o.key()}], r.clusters[scopedKey{Key: o.key()}])
}

// machinePoolOf returns the MachinePool of a pool, or nil.
func (r *revision) machinePoolOf(o *Object) *Object {
	if len(o.Parents()) == 0 || object.KindOf(o.Parents()[0]) != object.MachinePoolKind {
		return nil
	}
	return r.find(o, object.KeyOf(o.Parents()[0]))
}

// same returns the resources that may be the given one in Azure.
func (r *revision) same(other *resource) []*resource {
	var found []*resource
	for _, res := range r.byPlace()[other.place()] {
		if res.mayShareSubscription(other) {
			found = append(found, res)
		}
	}
	return found
}
