// Package memo keeps answers, so that what many rules or objects ask is worked out once.
//
// Memo and Table hold no lock during the work, so it may ask further questions. Two goroutines that ask at the same moment
// may both do it, and then both get the first answer.
package memo

import (
	"sync"
	"sync/atomic"
)

// Memo holds the few answers about one thing. Its zero value is empty, and it must not be copied after use.
type Memo struct {
	latest atomic.Pointer[answer]
}

type answer struct {
	question, value any
	earlier         *answer
}

// Get returns the answer to a question, which is any comparable name for it.
func Get[T any](m *Memo, question any, work func() T) T {
	if known := m.latest.Load().find(question); known != nil {
		return known.value.(T)
	}
	value := work()
	for own := (&answer{question: question, value: value}); ; {
		own.earlier = m.latest.Load()
		if known := own.earlier.find(question); known != nil {
			return known.value.(T)
		}
		if m.latest.CompareAndSwap(own.earlier, own) {
			return value
		}
	}
}

// Clear drops the answers, which are then worked out again.
func (m *Memo) Clear() { m.latest.Store(nil) }

func (a *answer) find(question any) *answer {
	for a != nil && a.question != question {
		a = a.earlier
	}
	return a
}

// Table holds the answers to one question about many things. Its zero value is empty, and it must not be copied after use.
type Table[K comparable, V any] struct {
	lock    sync.Mutex
	answers map[K]V
}

// Get returns the answer for a key.
func (t *Table[K, V]) Get(key K, work func() V) V {
	t.lock.Lock()
	value, isKnown := t.answers[key]
	t.lock.Unlock()
	if isKnown {
		return value
	}
	value = work()
	t.lock.Lock()
	defer t.lock.Unlock()
	if first, isKnown := t.answers[key]; isKnown {
		return first
	}
	if t.answers == nil {
		t.answers = map[K]V{}
	}
	t.answers[key] = value
	return value
}
