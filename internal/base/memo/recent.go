package memo

import (
	"sync"

	"k8s.io/utils/lru"
)

// Recent is a map for keys that users choose. When it is full, it forgets the one that was used least recently.
type Recent[K comparable, V any] struct {
	lock  sync.Mutex
	cache *lru.Cache
}

// NewRecent returns one that holds so many keys.
func NewRecent[K comparable, V any](size int) *Recent[K, V] {
	return &Recent[K, V]{cache: lru.New(size)}
}

// Add sets the value of a key.
func (r *Recent[K, V]) Add(key K, value V) { r.cache.Add(key, value) }

// Get returns the value of a key, if it has one.
func (r *Recent[K, V]) Get(key K) (V, bool) {
	item, found := r.cache.Get(key)
	value, _ := item.(V)
	return value, found
}

// GetOrAdd gives all callers the same value. They wait while it is created, so that must be quick.
func (r *Recent[K, V]) GetOrAdd(key K, create func() V) V {
	r.lock.Lock()
	defer r.lock.Unlock()
	value, found := r.Get(key)
	if !found {
		value = create()
		r.Add(key, value)
	}
	return value
}
