package trace

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// This file spares the overlays of one base, and the releases of one chart, from each being rendered again.

// settle renders the first and the last of the attempts that are alike. The others take over what both have shown, if
// nothing suggests that they could differ, and are otherwise rendered too.
func (r *rounds) settle(attempts []*attempt, shared sets.Set[*site], render func(*attempt) outcome) {
	groups := groupBy(attempts, func(a *attempt) string { return a.shape(shared) })
	var samples []*attempt
	for _, alike := range groups {
		samples = append(samples, alike[0])
		if len(alike) > 1 {
			samples = append(samples, alike[len(alike)-1])
		}
	}
	shown := r.renderEach(samples, render)
	if r.ctx.Err() != nil {
		return
	}

	var rest []*attempt
	for _, alike := range groups {
		if len(alike) <= 2 {
			continue
		}
		first, last := alike[0], alike[len(alike)-1]
		found := shown[first]
		isGeneral := reflect.DeepEqual(found.sources, shown[last].sources) && !first.hasRival(found) && !last.hasRival(shown[last])
		for _, a := range alike[1 : len(alike)-1] {
			if isGeneral && a.fits(found, first) {
				a.take(found)
			} else {
				rest = append(rest, a)
			}
		}
	}
	r.renderEach(rest, render)
}

func (r *rounds) renderEach(attempts []*attempt, render func(*attempt) outcome) map[*attempt]outcome {
	outcomes := make([]outcome, len(attempts))
	r.each(len(attempts), func(i int) {
		outcomes[i] = render(attempts[i])
		attempts[i].take(outcomes[i])
	})
	shown := make(map[*attempt]outcome, len(attempts))
	for i, a := range attempts {
		shown[a] = outcomes[i]
	}
	return shown
}

// sharedSites returns the candidates that more than one of the attempts has.
func sharedSites(attempts []*attempt) sets.Set[*site] {
	shared := sets.New[*site]()
	if len(attempts) < 2 {
		return shared
	}
	firstUser := map[*site]*attempt{}
	for _, a := range attempts {
		for _, s := range a.searches {
			for _, candidate := range s.candidates {
				if user := firstUser[candidate]; user == nil {
					firstUser[candidate] = a
				} else if user != a {
					shared.Insert(candidate)
				}
			}
		}
	}
	return shared
}

// shape is the same for attempts that ask about the same fields of like objects, and try the same shared sites and
// sites of their own under the same keys. An overlay that repeats its base's value in a patch has another shape.
func (a *attempt) shape(shared sets.Set[*site]) string {
	var shape strings.Builder
	for _, s := range a.searches {
		fmt.Fprintf(&shape, "%s %s %t %q\n", s.Object, s.leaf, s.OfKey, s.mentions)
	}
	for _, s := range a.sites {
		if shared.Has(s) {
			fmt.Fprintf(&shape, "%p\n", s)
		} else {
			fmt.Fprintf(&shape, "%q\n", s.key)
		}
	}
	return shape.String()
}

// hasRival reports whether an idle candidate could take the place of a source in another rendering, as one in the other
// branch of a condition could.
func (a *attempt) hasRival(found outcome) bool {
	for i, s := range a.searches {
		sources := a.sourcesOf(found, i)
		isWhole := slices.ContainsFunc(sources, s.suffices)
		isRival := func(candidate *site) bool {
			switch {
			case !found.idle(candidate):
				return false
			case isWhole || s.suffices(candidate):
				return s.suffices(candidate)
			}
			return candidate.isTemplated() || slices.ContainsFunc(sources, func(source *site) bool { return source.text == candidate.text })
		}
		if sources != nil && slices.ContainsFunc(s.candidates, isRival) {
			return true
		}
	}
	return false
}

// fits reports whether the attempt's sites can play the parts in its values that the sample's play in theirs.
func (a *attempt) fits(found outcome, sample *attempt) bool {
	for i, s := range a.searches {
		for _, index := range found.sources[i] {
			source := a.sites[index]
			if !slices.Contains(s.candidates, source) || s.suffices(source) != sample.searches[i].suffices(sample.sites[index]) {
				return false
			}
		}
	}
	return true
}
