package controllers

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/object"
)

// readers knows which clusters' reports rest on which objects.
type readers struct {
	// changes counts the calls of affectedBy.
	changes atomic.Uint64

	lock     sync.Mutex
	keys     map[types.NamespacedName]sets.Set[object.Key]
	clusters map[object.Key]sets.Set[types.NamespacedName]
}

// set replaces the keys that a cluster's report rests on, and reports whether any is new.
func (r *readers) set(cluster types.NamespacedName, keys sets.Set[object.Key]) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.keys == nil {
		r.keys, r.clusters = map[types.NamespacedName]sets.Set[object.Key]{}, map[object.Key]sets.Set[types.NamespacedName]{}
	}
	for key := range r.keys[cluster].Difference(keys) {
		if r.clusters[key].Delete(cluster).Len() == 0 {
			delete(r.clusters, key)
		}
	}
	added := keys.Difference(r.keys[cluster])
	for key := range added {
		if r.clusters[key] == nil {
			r.clusters[key] = sets.New[types.NamespacedName]()
		}
		r.clusters[key].Insert(cluster)
	}
	if r.keys[cluster] = keys; keys == nil {
		delete(r.keys, cluster)
	}
	return added.Len() > 0
}

// affectedBy returns the clusters that have read an object, or would now find it.
func (r *readers) affectedBy(changed object.Object) []types.NamespacedName {
	r.changes.Add(1)
	r.lock.Lock()
	defer r.lock.Unlock()
	affected := sets.New[types.NamespacedName]()
	if object.KindOf(changed) == object.ClusterKind {
		affected.Insert(types.NamespacedName{Namespace: changed.GetNamespace(), Name: changed.GetName()})
	}
	for _, key := range append([]object.Key{object.KeyOf(changed), object.LabelledCluster(changed)}, object.Links(changed)...) {
		if key.Name != "" {
			affected.Insert(r.clusters[key].UnsortedList()...)
		}
	}
	return affected.UnsortedList()
}
