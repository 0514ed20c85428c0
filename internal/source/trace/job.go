package trace

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// job is the work on one Rendering. Its methods that return an attempt return nil if there is nothing to try.
type job struct {
	Rendering
	tracer   *Tracer
	index    int
	searches []*search
	// files are searched for sources. They are the own ones, until widen adds those above.
	files      []*file
	own, above sets.Set[*file]
	// reaching are the sites above whose marks have been seen in the inputs.
	reaching sets.Set[*site]
	// changed are the sites that have had another value.
	changed sets.Set[*site]
	// attempts counts those that have been proposed.
	attempts int
}

func newJob(t *Tracer, index int, rendering Rendering) *job {
	j := &job{
		Rendering: rendering, tracer: t, index: index, files: t.open(rendering.Files),
		reaching: sets.New[*site](), changed: sets.New[*site](),
	}
	j.own = sets.New(j.files...)
	settings := t.open(j.Settings)
	for i, q := range j.Questions {
		s := newSearch(i, q)
		s.noteMentions(j.Inputs)
		s.findCandidates(j.files, settings)
		j.searches = append(j.searches, s)
	}
	return j
}

// markOwn tries for the usual case, that one of the rendering's own files has the whole answer.
func (j *job) markOwn() *attempt {
	searches := j.where(func(s *search) bool { return s.sources == nil && slices.ContainsFunc(s.candidates, s.suffices) })
	return j.marking(searches, func(s *search, candidate *site) bool { return !s.OfKey || s.suffices(candidate) })
}

// widen lets the searches that have no whole answer look into the files above too.
func (j *job) widen() {
	open := j.where(func(s *search) bool { return !s.isWhole() })
	if len(open) == 0 || len(j.Inputs) == 0 {
		return
	}
	above := j.tracer.open(j.FilesAbove())
	j.above = sets.New(above...)
	settings := j.tracer.open(j.Settings)
	if j.FillsVariables {
		settings = append(settings, above...)
	}
	j.files = append(j.files, slices.DeleteFunc(above, j.own.Has)...)
	for _, s := range open {
		s.mentions = "" // The marks above now show what the inputs contribute.
		s.findCandidates(j.files, settings)
	}
}

// markAllButNames spares the names above, since a mark on one keeps a patch from finding its object.
func (j *job) markAllButNames() *attempt {
	searches := j.where(func(s *search) bool { return !s.isWhole() })
	return j.marking(searches, func(_ *search, candidate *site) bool { return !j.isNameAbove(candidate) })
}

// markAll is for the values that such a name may have a part in, as that of a release often has.
func (j *job) markAll() *attempt {
	return j.marking(j.where(func(s *search) bool {
		return !s.isWhole() && slices.ContainsFunc(s.candidates, func(candidate *site) bool { return j.isNameAbove(candidate) && s.hasRoomFor(candidate) })
	}), anyCandidate)
}

// markNext marks for one search alone, since another's marks may have broken the rendering.
func (j *job) markNext() *attempt {
	for _, s := range j.searches {
		if s.sources != nil || s.wasAlone {
			continue
		}
		s.wasAlone = true
		if a := j.marking([]*search{s}, anyCandidate); a != nil {
			return a
		}
	}
	return nil
}

// maxChanges is how many candidates of one search are changed one at a time.
const maxChanges = 8

// changeNext is for a value that does not carry a mark, such as one that is encoded on its way.
func (j *job) changeNext() *attempt {
	if j.isSpent() {
		return nil
	}
	likeliest := func(s *search) []*site { return s.candidates[:min(len(s.candidates), maxChanges)] }
	open := j.where(func(s *search) bool { return s.sources == nil })
	for _, s := range open {
		for _, candidate := range likeliest(s) {
			if candidate.isTemplated() || j.changed.Has(candidate) {
				continue
			}
			j.changed.Insert(candidate)
			j.attempts++
			concerned := slices.DeleteFunc(open, func(other *search) bool { return !slices.Contains(likeliest(other), candidate) })
			return &attempt{job: j, searches: concerned, sites: []*site{candidate}}
		}
	}
	return nil
}

func anyCandidate(*search, *site) bool { return true }

func (j *job) marking(searches []*search, isMarked func(*search, *site) bool) *attempt {
	if j.isSpent() {
		return nil
	}
	a := &attempt{job: j, searches: searches}
	seen := sets.New[*site]()
	for _, s := range searches {
		for _, candidate := range s.candidates {
			if !seen.Has(candidate) && isMarked(s, candidate) {
				seen.Insert(candidate)
				a.sites = append(a.sites, candidate)
			}
		}
	}
	if !a.isNew() {
		return nil
	}
	j.attempts++
	return a
}

func (j *job) isSpent() bool { return j.attempts >= MaxRenderings }

func (j *job) where(test func(*search) bool) []*search {
	return slices.DeleteFunc(slices.Clone(j.searches), func(s *search) bool { return !test(s) })
}

func (j *job) isAbove(s *site) bool { return j.above.Has(s.file) }

func (j *job) isNameAbove(s *site) bool { return j.isAbove(s) && s.isName() }

func (j *job) answers() []Answer {
	answers := make([]Answer, len(j.searches))
	for i, s := range j.searches {
		answers[i] = s.answer(j.tracer.Repository, j.files)
	}
	return answers
}
