package controllers

import (
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// readers records which objects each cluster's report depends on, so that a change requeues only those clusters.
type readers struct {
	// changes counts the calls of affectedBy.
	changes atomic.Uint64

	// The lists are not sets, which would take four times the memory: nearly every key has one reader.
	lock     sync.Mutex
	keys     map[types.NamespacedName][]object.KeyHash
	clusters map[object.KeyHash][]types.NamespacedName
}

// set replaces the keys that a cluster's report depends on, and reports whether any is new.
func (r *readers) set(cluster types.NamespacedName, read sets.Set[object.Key]) bool {
	keys := make(sets.Set[object.KeyHash], len(read))
	for key := range read {
		keys.Insert(key.Hash())
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.keys == nil {
		r.keys = map[types.NamespacedName][]object.KeyHash{}
		r.clusters = map[object.KeyHash][]types.NamespacedName{}
	}
	before := sets.New(r.keys[cluster]...)
	for key := range before.Difference(keys) {
		r.clusters[key] = slices.DeleteFunc(r.clusters[key], func(reader types.NamespacedName) bool { return reader == cluster })
		if len(r.clusters[key]) == 0 {
			delete(r.clusters, key)
		}
	}
	added := keys.Difference(before)
	for key := range added {
		r.clusters[key] = append(r.clusters[key], cluster)
	}
	if read == nil {
		delete(r.keys, cluster)
	} else {
		r.keys[cluster] = keys.UnsortedList()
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
			affected.Insert(r.clusters[key.Hash()]...)
		}
	}
	return affected.UnsortedList()
}
