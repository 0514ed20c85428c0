package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// A mark has only digits, so that a number stays one.
const markFormat = "97%05d79"

var markPattern = regexp.MustCompile(`97(\d{5})79`)

// Unmarked returns a text without its marks. A renderer uses it where a mark would change what is rendered.
func Unmarked(text string) string { return markPattern.ReplaceAllString(text, "") }

// marks numbers some sites. The zero value has none.
type marks struct {
	// outer has the numbers before first, so that all jobs of a round share those of the sites above.
	outer   *marks
	first   int
	sites   []*site
	numbers map[*site]int
}

// with returns the marks with a number for each site that has none.
func (m marks) with(sites []*site) marks {
	more := marks{outer: &m, first: m.first + len(m.sites), numbers: map[*site]int{}}
	for _, s := range sites {
		if _, isMarked := more.numberOf(s); !isMarked {
			more.numbers[s] = more.first + len(more.sites)
			more.sites = append(more.sites, s)
		}
	}
	return more
}

func (m marks) numberOf(s *site) (number int, isMarked bool) {
	if number, isMarked = m.numbers[s]; isMarked || m.outer == nil {
		return number, isMarked
	}
	return m.outer.numberOf(s)
}

// in returns the sites whose marks are in a text, in that order.
func (m marks) in(text string) []*site {
	var sites []*site
	for _, match := range markPattern.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1]) // It has only digits.
		owner := &m
		for number < owner.first {
			owner = owner.outer
		}
		if i := number - owner.first; i < len(owner.sites) {
			sites = append(sites, owner.sites[i])
		}
	}
	return sites
}

// edits puts the mark before the text of each site.
func (m marks) edits(sites []*site) Edits {
	return rewrite(sites, func(s *site) string {
		number, _ := m.numberOf(s)
		return fmt.Sprintf(markFormat, number) + s.text
	})
}

// changes gives each site another value of the same type.
func changes(sites []*site) Edits {
	return rewrite(sites, func(s *site) string {
		if s.text == "true" || s.text == "false" {
			return strconv.FormatBool(s.text == "false")
		}
		return s.text + "1"
	})
}

func rewrite(sites []*site, textOf func(*site) string) Edits {
	edits, done := Edits{}, map[*file]int{}
	for _, s := range slices.SortedFunc(slices.Values(sites), func(a, b *site) int { return a.start - b.start }) {
		f := s.file
		edits[f.name] = append(edits[f.name], f.content[done[f]:s.start]...)
		edits[f.name] = append(edits[f.name], textOf(s)...)
		done[f] = s.start + len(s.text)
	}
	for f, offset := range done {
		edits[f.name] = append(edits[f.name], f.content[offset:]...)
	}
	return edits
}
