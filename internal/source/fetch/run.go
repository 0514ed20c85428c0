package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

// Revision is one whose sources are to be fetched.
type Revision struct {
	Library *remote.Library
	// Render renders it, which asks the library for each source that can be seen so far.
	Render func() error
}

// State is what has become of a source.
type State string

// Skipped is for a source that is never fetched, such as a range of versions.
const (
	Fetched State = "fetched"
	Cached  State = "cached"
	Skipped State = "skipped"
	Failed  State = "failed"
)

// Outcome is the result for one source.
type Outcome struct {
	Source remote.Source
	State  State
	// Err says why it was skipped or has failed, or why one in the cache could not be confirmed.
	Err error
}

// Run fetches all that some revisions name, and all that those sources name in turn.
type Run struct {
	*Fetcher
	// Timeout is for one source.
	Timeout time.Duration
	// Revisions start with the current one. Its own lock gains the new pins, and with Prunes loses those that are not used.
	Revisions []Revision
	Prunes    bool
	// Started is told of each source before its server is asked, one call at a time.
	Started func(source remote.Source, position, count int)
}

const (
	workers = 4
	// maxRounds ends a chain of sources that each name the next.
	maxRounds = 20
)

// task is one source with one pin. Two revisions may pin it differently.
type task struct {
	Outcome
	pin      remote.Pin
	isCached bool
	// isCurrent is set if the current revision names it.
	isCurrent bool
}

// All returns the outcomes in the order of the lock file. It fails only if a revision cannot be rendered.
func (r Run) All(ctx context.Context) ([]Outcome, error) {
	lock := r.Revisions[0].Library.Locks[0]
	var done []*task
	for round := 0; ; round++ {
		tasks, err := r.findTasks(done)
		if err != nil {
			return nil, err
		}
		if round == maxRounds && len(tasks) > 0 {
			return nil, fmt.Errorf("the sources name each other more than %d deep", maxRounds)
		}
		r.work(ctx, tasks)
		done = append(done, tasks...)
		for _, t := range done {
			// What only the earlier revision names, and has pinned itself, need not stay.
			if _, isPinned := lock[t.pin.Key]; t.pin.Files != "" && t.State != Failed && !isPinned && (t.isCurrent || !r.isPinned(t.Source)) {
				lock[t.pin.Key] = t.pin
			}
		}
		if !slices.ContainsFunc(tasks, func(t *task) bool { return t.State == Fetched }) {
			return r.finish(lock, done), ctx.Err()
		}
	}
}

func (r Run) isPinned(source remote.Source) bool {
	_, isPinned := r.Revisions[0].Library.Pin(source)
	return isPinned
}

// findTasks renders again, since a source that has just arrived may name others.
func (r Run) findTasks(done []*task) ([]*task, error) {
	byKey := map[remote.Key][]*task{}
	for _, t := range done {
		byKey[t.Source.Key()] = append(byKey[t.Source.Key()], t)
	}
	var tasks []*task
	for i, revision := range r.Revisions {
		revision.Library.Forget()
		if err := revision.Render(); err != nil {
			return nil, err
		}
		for _, source := range revision.Library.Asked() {
			pin, _ := revision.Library.Pin(source)
			known := byKey[source.Key()]
			if j := slices.IndexFunc(known, func(t *task) bool { return t.pin.Files == pin.Files && t.Source.IsMoving == source.IsMoving }); j >= 0 {
				known[j].isCurrent = known[j].isCurrent || i == 0
				continue
			}
			_, err := revision.Library.Open(source)
			t := &task{Outcome: Outcome{Source: source}, pin: pin, isCached: err == nil, isCurrent: i == 0}
			byKey[source.Key()] = append(known, t)
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

func (r Run) work(ctx context.Context, all []*task) {
	var tasks []*task
	for _, t := range all {
		if t.Err = t.Source.Check(); t.Err == nil {
			tasks = append(tasks, t)
		} else if t.State = Skipped; errors.Is(t.Err, remote.ErrTransport) {
			t.State = Failed
		}
	}
	var lock sync.Mutex
	started := 0
	workqueue.ParallelizeUntil(ctx, workers, len(tasks), func(i int) {
		lock.Lock()
		started++
		r.Started(tasks[i].Source, started, len(tasks))
		lock.Unlock()
		ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("it takes longer than %s", r.Timeout))
		defer cancel()
		r.do(ctx, tasks[i])
	})
}

func (r Run) do(ctx context.Context, t *task) {
	if t.isCached {
		var changed *ChangedError
		if err := r.Confirm(ctx, t.Source, t.pin); errors.As(err, &changed) && t.isCurrent {
			t.State, t.Err = Failed, err
		} else if t.State = Cached; err != nil {
			t.Err = fmt.Errorf("not confirmed: %w", err)
		}
		return
	}
	switch pin, err := r.Fetch(ctx, t.Source, t.pin); {
	case err == nil:
		t.State, t.pin = Fetched, pin
	case errors.Is(err, remote.ErrMoving):
		t.State, t.Err = Skipped, err
	default:
		t.State, t.Err = Failed, err
	}
}

func (r Run) finish(lock remote.Lock, tasks []*task) []Outcome {
	outcomes := make([]Outcome, len(tasks))
	isUsed := map[remote.Key]bool{}
	for i, t := range tasks {
		outcomes[i] = t.Outcome
		isUsed[t.Source.Key()] = true
	}
	// A source that has failed may name any other.
	if r.Prunes && !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.State == Failed }) {
		maps.DeleteFunc(lock, func(key remote.Key, _ remote.Pin) bool { return !isUsed[key] })
	}
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return a.Source.Key().Compare(b.Source.Key()) })
	return outcomes
}
