package trace

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/progress"
)

// rounds takes all jobs through the same steps at once, the cheapest first.
type rounds struct {
	ctx    context.Context
	meter  *progress.Meter
	repeat func(above Edits) Repetition
	jobs   []*job
}

func (r *rounds) run() {
	r.mark(r.propose((*job).markOwn))
	r.each(len(r.jobs), func(i int) { r.jobs[i].widen() })
	r.mark(r.propose((*job).markAllButNames))
	r.mark(r.propose((*job).markAll))
	for attempts := r.propose((*job).markNext); len(attempts) > 0; attempts = r.propose((*job).markNext) {
		r.mark(attempts)
	}
	for attempts := r.propose((*job).changeNext); len(attempts) > 0; attempts = r.propose((*job).changeNext) {
		r.change(attempts)
	}
}

func (r *rounds) each(count int, work func(i int)) {
	// It fails only once ctx has ended, which Trace sees.
	_ = r.meter.Each(r.ctx, "Tracing findings", count, func(i int) error {
		work(i)
		return nil
	})
}

func (r *rounds) propose(next func(*job) *attempt) []*attempt {
	attempts := make([]*attempt, len(r.jobs))
	r.each(len(r.jobs), func(i int) { attempts[i] = next(r.jobs[i]) })
	return slices.DeleteFunc(attempts, func(a *attempt) bool { return a == nil })
}

// mark renders what lies above once, with the marks of all attempts. Each mark says whose it is.
func (r *rounds) mark(attempts []*attempt) {
	sites := sitesAbove(attempts)
	above := marks{}.with(sites)
	again := r.repeat(above.edits(sites))
	isWorthIt := make([]bool, len(attempts))
	r.each(len(attempts), func(i int) {
		a := attempts[i]
		isWorthIt[i] = a.narrow(again, above) && a.isNew()
		a.record()
	})
	var left []*attempt
	for i, a := range attempts {
		if isWorthIt[i] {
			left = append(left, a)
		}
	}
	r.settle(left, sharedSites(left), func(a *attempt) outcome { return a.renderMarked(again, above) })
}

// change renders what lies above once for all sites that each concern one job, and once more for each other site: a
// changed value does not say whose change it is.
func (r *rounds) change(attempts []*attempt) {
	type batch struct {
		isAbove bool
		shared  *site
	}
	shared := sharedSites(attempts)
	for _, together := range groupBy(attempts, func(a *attempt) batch {
		b := batch{isAbove: a.job.isAbove(a.sites[0])}
		if b.isAbove && shared.Has(a.sites[0]) {
			b.shared = a.sites[0]
		}
		return b
	}) {
		again := r.repeat(changes(sitesAbove(together)))
		r.settle(together, shared, func(a *attempt) outcome { return a.renderChanged(again) })
	}
}

func sitesAbove(attempts []*attempt) []*site {
	var sites []*site
	seen := sets.New[*site]()
	for _, a := range attempts {
		for _, s := range a.sites {
			if a.job.isAbove(s) && !seen.Has(s) {
				seen.Insert(s)
				sites = append(sites, s)
			}
		}
	}
	return sites
}

// groupBy keeps the order of the attempts.
func groupBy[K comparable](attempts []*attempt, keyOf func(*attempt) K) [][]*attempt {
	var groups [][]*attempt
	indexOf := map[K]int{}
	for _, a := range attempts {
		key := keyOf(a)
		if _, isKnown := indexOf[key]; !isKnown {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], a)
	}
	return groups
}
