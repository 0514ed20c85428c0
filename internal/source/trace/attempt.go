package trace

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// attempt is one more rendering for some searches of a job, with a mark on some sites or another value for one.
type attempt struct {
	job      *job
	searches []*search
	sites    []*site
}

// outcome is what an attempt has shown.
type outcome struct {
	// sources has those of each search, as indexes of the attempt's sites.
	sources [][]int
	// idle is true of a candidate that was not seen to reach any object.
	idle func(*site) bool
}

// attemptKey is the same for the same sites, in any order.
type attemptKey [sha256.Size]byte

func (a *attempt) key() attemptKey {
	keys := make([]string, len(a.sites))
	for i, s := range a.sites {
		keys[i] = fmt.Sprintf("%p", s)
	}
	slices.Sort(keys)
	return sha256.Sum256([]byte(strings.Join(keys, "")))
}

// isNew reports whether marking its sites can tell one of its searches anything.
func (a *attempt) isNew() bool {
	key := a.key()
	return len(a.sites) > 0 && slices.ContainsFunc(a.searches, func(s *search) bool { return !slices.Contains(s.marked, key) })
}

func (a *attempt) record() {
	key := a.key()
	for _, s := range a.searches {
		s.marked = append(s.marked, key)
	}
}

func (a *attempt) ownSites() []*site {
	return slices.DeleteFunc(slices.Clone(a.sites), func(s *site) bool { return !a.job.own.Has(s.file) })
}

// narrow drops the sites above whose marks do not reach the job's inputs, such as the values of other deployers. It
// returns false if the marks have broken what lies above.
func (a *attempt) narrow(again Repetition, above marks) bool {
	j := a.job
	inputs, areWhole := again.Inputs(j.index)
	if !areWhole {
		return false
	}
	for _, input := range inputs {
		j.reaching.Insert(above.in(input)...)
	}
	isElsewhere := func(s *site) bool {
		_, isMarked := above.numberOf(s)
		return isMarked && !j.own.Has(s.file) && !j.reaching.Has(s)
	}
	a.sites = slices.DeleteFunc(a.sites, isElsewhere)
	for _, s := range a.searches {
		s.candidates = slices.DeleteFunc(s.candidates, isElsewhere)
	}
	return true
}

// renderMarked finds the sources of the searches in whose value nothing but marks is new.
func (a *attempt) renderMarked(again Repetition, above marks) outcome {
	all := above.with(a.sites)
	output := again.Render(a.job.index, all.edits(a.ownSites()))
	indexOf := make(map[*site]int, len(a.sites))
	for i, s := range a.sites {
		indexOf[s] = i
	}
	found := outcome{sources: make([][]int, len(a.searches))}
	for i, s := range a.searches {
		value, isThere := s.valueIn(output.Contents)
		unmarked := strings.Trim(Unmarked(value), `"'`)
		if !isThere || !strings.EqualFold(unmarked, s.value) {
			continue
		}
		for _, source := range all.in(value) {
			if index, isOurs := indexOf[source]; isOurs {
				found.sources[i] = append(found.sources[i], index)
			}
		}
	}
	idle := sets.New(a.sites...)
	for _, text := range output.Texts {
		idle.Delete(all.in(string(text))...)
	}
	found.idle = idle.Has
	return found
}

// renderChanged takes the one site for the source of each value that changes with it.
func (a *attempt) renderChanged(again Repetition) outcome {
	output := again.Render(a.job.index, changes(a.ownSites()))
	changed := a.sites[0]
	found := outcome{sources: make([][]int, len(a.searches))}
	// The others have not been tried, but one that is written for an object of another name serves that.
	found.idle = func(s *site) bool {
		return s != changed && (s.document.name == "" || changed.document.name == "" || s.document.name == changed.document.name)
	}
	for i, s := range a.searches {
		if value, isThere := s.valueIn(output.Contents); isThere && value != s.value {
			found.sources[i] = []int{0}
		}
	}
	return found
}

// sourcesOf returns those that an outcome has for a search, by its index.
func (a *attempt) sourcesOf(found outcome, search int) []*site {
	var sources []*site
	for _, index := range found.sources[search] {
		sources = append(sources, a.sites[index])
	}
	return sources
}

func (a *attempt) take(found outcome) {
	for i, s := range a.searches {
		if sources := a.sourcesOf(found, i); sources != nil {
			s.sources = sources
		}
	}
}
