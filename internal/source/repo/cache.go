package repo

import (
	"sync"
)

// Cache works out one value for each name. It is safe for concurrent use.
type Cache[T any] struct {
	values sync.Map
}

// Get returns the value for a name, and calls work if there is none yet.
func (c *Cache[T]) Get(name string, work func() (T, error)) (T, error) {
	once, isKnown := c.values.Load(name)
	if !isKnown {
		once, _ = c.values.LoadOrStore(name, sync.OnceValues(work))
	}
	return once.(func() (T, error))()
}
