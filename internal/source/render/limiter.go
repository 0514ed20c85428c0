package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Limiter bounds the time of each root. Helm cannot be interrupted, nor kustomize between two files, so a root that takes
// too long is given up and left running. The process's own limit bounds the memory.
type Limiter struct {
	timeout time.Duration
	// slots keep roots from waiting for a processor while their time runs.
	slots chan struct{}

	lock sync.Mutex
	// running holds the name of each root that has not ended, and givenUp counts those that nothing waits for.
	running map[*int]string
	givenUp int
}

// maxGivenUp is how many roots may be left running before no more are started.
const maxGivenUp = 4

// NewLimiter gives each root so much time.
func NewLimiter(timeout time.Duration) *Limiter {
	return &Limiter{timeout: timeout, slots: make(chan struct{}, runtime.GOMAXPROCS(0)), running: map[*int]string{}}
}

// Running returns the names of the roots that are being rendered.
func (l *Limiter) Running() []string {
	l.lock.Lock()
	defer l.lock.Unlock()
	return slices.Compact(slices.Sorted(maps.Values(l.running)))
}

// begin records a root as running. The ticket is for end.
func (l *Limiter) begin(name string) (ticket *int, err error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.givenUp >= maxGivenUp {
		return nil, errors.New("too many others have taken too long")
	}
	ticket = new(int)
	l.running[ticket] = name
	return ticket, nil
}

func (l *Limiter) end(ticket *int) {
	l.lock.Lock()
	defer l.lock.Unlock()
	delete(l.running, ticket)
}

func (l *Limiter) addGivenUp(delta int) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.givenUp += delta
}

func runLimited[T any](ctx context.Context, l *Limiter, name string, work func(context.Context) T) (result T, err error) {
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	ticket, err := l.begin(name)
	if err != nil {
		return result, err
	}

	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	done := make(chan T, 1)
	go func() {
		defer close(done)
		defer l.end(ticket)
		defer func() { _ = recover() }() // The libraries panic on some input, and their message may quote it.
		done <- work(ctx)
	}()
	select {
	case made, isMade := <-done:
		if !isMade {
			return result, errors.New("its tool crashes on it")
		}
		if ctx.Err() == nil {
			return made, nil
		}
	case <-ctx.Done():
		l.addGivenUp(1)
		go func() {
			<-done
			l.addGivenUp(-1)
		}()
	}
	return result, fmt.Errorf("it takes longer than %v, which --render-timeout sets", l.timeout)
}
