package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// job is the work on one Rendering.
type job struct {
	Rendering
	// left is how many more times it may be rendered.
	left int
	// alone holds the result of changing only one site.
	alone map[*site][]map[string]any
}

// edit replaces length bytes of a site's file.
type edit struct {
	site          *site
	start, length int
	text          string
}

func (j *job) render(edits []edit) []map[string]any {
	if j.left == 0 {
		return nil
	}
	j.left--
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	texts, done := map[string][]byte{}, map[*file]int{}
	for _, e := range edits {
		f := e.site.file
		texts[f.name] = append(texts[f.name], f.content[done[f]:e.start]...)
		texts[f.name] = append(texts[f.name], e.text...)
		done[f] = e.start + e.length
	}
	for f, offset := range done {
		texts[f.name] = append(texts[f.name], f.content[offset:]...)
	}
	return j.Again(texts)
}

// A mark has only digits, so that a number stays one.
const markFormat = "97%05d79"

var markPattern = regexp.MustCompile(`97(\d{5})79`)

// mark puts a mark before the candidates of some searches, and settles those in which nothing but marks is new.
func (j *job) mark(searches []*search) {
	var edits []edit
	var marked []*site
	isMarked := map[*site]bool{}
	for _, s := range searches {
		for _, candidate := range s.candidates {
			if !isMarked[candidate] {
				isMarked[candidate] = true
				edits = append(edits, edit{site: candidate, start: candidate.start, text: fmt.Sprintf(markFormat, len(marked))})
				marked = append(marked, candidate)
			}
		}
	}
	if len(edits) == 0 {
		return
	}
	contents := j.render(edits)
	for _, s := range searches {
		value, isThere := s.valueIn(contents)
		unmarked := strings.Trim(markPattern.ReplaceAllString(value, ""), `"'`)
		if !isThere || !strings.EqualFold(unmarked, s.value) {
			continue
		}
		for _, match := range markPattern.FindAllStringSubmatch(value, -1) {
			if index, _ := strconv.Atoi(match[1]); index < len(marked) {
				s.sources = append(s.sources, marked[index])
			}
		}
	}
}

// maxTries is how many candidates of one search are changed one at a time.
const maxTries = 8

// tryEach is for a value that does not carry a mark, such as a boolean, or one that is encoded on its way.
func (j *job) tryEach(s *search) {
	opposite := map[string]string{"true": "false", "false": "true"}
	for _, candidate := range s.candidates[:min(len(s.candidates), maxTries)] {
		if candidate.isTemplated() {
			continue
		}
		if _, isTried := j.alone[candidate]; !isTried {
			change := edit{site: candidate, start: candidate.start, length: len(candidate.text), text: candidate.text + "1"}
			if text, isBoolean := opposite[candidate.text]; isBoolean {
				change.text = text
			}
			j.alone[candidate] = j.render([]edit{change})
		}
		if value, isThere := s.valueIn(j.alone[candidate]); isThere && value != s.value {
			s.sources = []*site{candidate}
			return
		}
	}
}
