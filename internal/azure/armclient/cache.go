package armclient

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"k8s.io/utils/lru"
)

// firstRetry is how long a problem is kept at first. Each repeat doubles it, up to the period.
const firstRetry = time.Second

// Answer is what Azure said. Problem is nil exactly if Value is set.
type Answer[T any] struct {
	Value   T
	Problem *Problem
	// Expires is when asking again may give something new.
	Expires time.Time

	backoff time.Duration
}

// slot holds one question's answer. Whoever has the turn asks, and the others then find the answer.
type slot[T any] struct {
	turn   chan struct{}
	answer Answer[T]
}

type question struct {
	holder fingerprint
	path   string
}

// cached returns the answer that this session's credential got for path, and asks if that has expired.
func cached[T any](ctx context.Context, s *Session, slots *recent[question, *slot[T]], path string, keep time.Duration, ask func() (T, *Problem)) Answer[T] {
	entry := slots.GetOrAdd(question{holder: s.holder, path: strings.ToLower(path)}, func() *slot[T] { return &slot[T]{turn: make(chan struct{}, 1)} })
	clock := s.client.clock
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return Answer[T]{Problem: errNoAnswer, Expires: clock.Now().Add(firstRetry)}
	}
	last := entry.answer
	if clock.Now().Before(last.Expires) {
		return last
	}

	var answer Answer[T]
	answer.Value, answer.Problem = ask()
	switch now := clock.Now(); {
	case answer.Problem == nil:
		answer.Expires = now.Add(keep)
	case errors.Is(answer.Problem, errOverBudget), ctx.Err() != nil:
		// The caller ran out of time, which is no news about Azure.
		if !last.Expires.IsZero() {
			answer = last
		}
		answer.Expires = now.Add(firstRetry)
		return answer
	default:
		answer.backoff = min(max(2*last.backoff, firstRetry), s.client.options.Period)
		answer.Expires = now.Add(answer.backoff)
		if answer.Problem.retryAt.After(answer.Expires) {
			answer.Expires = answer.Problem.retryAt
		}
	}
	entry.answer = answer
	return answer
}

// recent is a typed map that forgets what was used least recently.
type recent[K comparable, V any] struct {
	lock  sync.Mutex
	cache *lru.Cache
}

func newRecent[K comparable, V any](size int) *recent[K, V] {
	return &recent[K, V]{cache: lru.New(size)}
}

func (r *recent[K, V]) Add(key K, value V) { r.cache.Add(key, value) }

func (r *recent[K, V]) Get(key K) (V, bool) {
	item, found := r.cache.Get(key)
	value, _ := item.(V)
	return value, found
}

func (r *recent[K, V]) GetOrAdd(key K, create func() V) V {
	r.lock.Lock()
	defer r.lock.Unlock()
	value, found := r.Get(key)
	if !found {
		value = create()
		r.Add(key, value)
	}
	return value
}
