package memo

import "sync"

// Once is a Table for work that does I/O. It keeps the error too, and a goroutine that asks while another is at work waits
// for that answer. So the work must not ask for its own key.
type Once[K comparable, V any] struct {
	table Table[K, func() (V, error)]
}

// Get returns the answer for a key.
func (o *Once[K, V]) Get(key K, work func() (V, error)) (V, error) {
	return o.table.Get(key, func() func() (V, error) { return sync.OnceValues(work) })()
}

// Has reports whether a key has been asked for.
func (o *Once[K, V]) Has(key K) bool {
	o.table.lock.Lock()
	defer o.table.lock.Unlock()
	return o.table.answers[key] != nil
}
