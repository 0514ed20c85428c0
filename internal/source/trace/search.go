package trace

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/doc/scalar"
)

// search is the work on one question.
type search struct {
	Question
	index int
	// written is the question's path as far as the object has it.
	written *fieldpath.Path
	// leaf is the scalar that is traced: that field, or one inside it. It is nil if there is none.
	leaf       *fieldpath.Path
	key, value string
	// folded is the value in lower case.
	folded string
	// candidates come likeliest first, and sources are those that are known to reach the leaf.
	candidates, sources []*site
	// commonCause is a source that is wrong whatever the others are.
	commonCause *site
	// mentions are the lines of the inputs that have the value, and so may be what sets it.
	mentions string
	// marked holds the key of each set of sites that has been marked for it.
	marked []attemptKey
	// wasAlone is set once its candidates have been marked without those of other searches.
	wasAlone bool
}

func newSearch(index int, q Question) *search {
	s := &search{Question: q, index: index, written: writtenPart(q.Content, q.Path)}
	s.leaf = s.written
	if _, isScalar := scalarText(s.written.ValueIn(q.Content)); !isScalar {
		s.leaf = firstScalar(q.Content, s.written)
		s.OfKey = true
	}
	if s.leaf == nil {
		return s
	}
	s.key = s.leaf.Last().Name
	s.value, _ = scalarText(s.leaf.ValueIn(q.Content))
	s.folded = strings.ToLower(s.value)
	return s
}

// noteMentions leaves the value itself out of each line, so that searches for different values can be compared.
func (s *search) noteMentions(inputs []string) {
	if s.OfKey {
		return // Whatever sets the value, the key is still where it was found.
	}
	var mentions strings.Builder
	for _, input := range inputs {
		if !strings.Contains(input, s.value) {
			continue
		}
		for line := range strings.Lines(input) {
			if around := strings.Split(line, s.value); isCutBetweenWords(around) {
				mentions.WriteString(strings.Join(around, "\x00"))
			}
		}
	}
	s.mentions = mentions.String()
}

var (
	wordAtEnd   = regexp.MustCompile(`\w$`)
	wordAtStart = regexp.MustCompile(`^\w`)
)

// isCutBetweenWords reports whether one of the cuts that gave the pieces has no letter or digit on either side.
func isCutBetweenWords(pieces []string) bool {
	for i := 1; i < len(pieces); i++ {
		if !wordAtEnd.MatchString(pieces[i-1]) && !wordAtStart.MatchString(pieces[i]) {
			return true
		}
	}
	return false
}

// suffices reports whether a site, if it is a source, is the whole answer.
func (s *search) suffices(candidate *site) bool {
	if s.OfKey && s.key != "" {
		return candidate.key == s.key
	}
	return candidate.text == s.value
}

// isWhole is true once there is nothing left to look for.
func (s *search) isWhole() bool { return slices.ContainsFunc(s.sources, s.suffices) }

// hasRoomFor reports whether a site's text is in the part of the value that the sources so far do not account for.
func (s *search) hasRoomFor(candidate *site) bool {
	rest := s.folded
	for _, source := range s.sources {
		rest = strings.Replace(rest, source.folded, "\x00", 1)
	}
	return s.sources == nil || strings.Contains(rest, candidate.folded)
}

// writtenPart returns as much of a path as the content has.
func writtenPart(content map[string]any, path *fieldpath.Path) *fieldpath.Path {
	var written *fieldpath.Path
	for _, step := range path.Steps() {
		var isThere bool
		switch parent := written.ValueIn(content).(type) {
		case map[string]any:
			_, isThere = parent[step.Name]
		case []any:
			isThere = step.Kind == fieldpath.ListItem && step.Index < len(parent)
		}
		if !isThere {
			break
		}
		written = written.Then(step)
	}
	return written
}

// steering are the keys whose values say what is rendered, so that a mark on one would break the rendering.
var steering = []string{"apiVersion", "kind", "op", "path", "chart"}

// likelihood ranks the candidates for a value's source.
type likelihood int

const (
	// partInSetting is a value or a variable that the text may be made from.
	partInSetting likelihood = iota + 1
	// writtenByTemplate is a template, or a part of the text, under the field's key.
	writtenByTemplate
	sameText
	partInSettingWithSameKey
	sameTextAndKey
)

func (s *search) findCandidates(files, settings []*file) {
	if s.leaf == nil {
		return
	}
	s.candidates = nil
	rank := map[*site]likelihood{}
	add := func(candidate *site, how likelihood) {
		steersRendering := candidate.key != s.key && slices.Contains(steering, candidate.key)
		if !candidate.hasValue() || steersRendering {
			return
		}
		if rank[candidate] == 0 {
			s.candidates = append(s.candidates, candidate)
		}
		rank[candidate] = max(rank[candidate], how)
	}
	// A later file is likelier, since a patch is read after its base.
	for _, f := range slices.Backward(files) {
		for _, equal := range f.byText[s.value] {
			if equal.key == s.key || equal.key == "value" {
				add(equal, sameTextAndKey)
			} else if !equal.isName() {
				add(equal, sameText)
			}
		}
		for _, writer := range slices.Concat(f.byKey[s.key], f.byKey["value"]) {
			if s.mayWrite(writer) {
				add(writer, writtenByTemplate)
			}
		}
	}
	for _, f := range slices.Backward(settings) {
		for _, setting := range f.sites {
			switch {
			case !s.isPart(setting):
			case strings.EqualFold(setting.key, s.key):
				add(setting, partInSettingWithSameKey)
			default:
				add(setting, partInSetting)
			}
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b *site) int { return cmp.Compare(rank[b], rank[a]) })
	// The only candidate, with the same key and text, needs no rendering to confirm it.
	if len(s.candidates) == 1 && s.candidates[0].key == s.key && s.candidates[0].text == s.value && s.mentions == "" {
		s.sources = s.candidates
	}
}

// mayWrite is true of a template, and of a text under the same key that the value may be made from.
func (s *search) mayWrite(writer *site) bool {
	if s.key == "" {
		return writer.isTemplated() && !isControl(writer.text)
	}
	return writer.isTemplated() || writer.key == s.key && s.isPart(writer)
}

// isControl is for a line that is all template, such as a condition. A mark before it would break the YAML.
func isControl(text string) bool { return strings.HasPrefix(text, "{{") }

// isPart reports whether the value may be made from a site's text, or from most of it.
func (s *search) isPart(candidate *site) bool {
	text, value := candidate.folded, s.folded
	if len(text) < 2 || len(value) < 2 {
		return text == value
	}
	return strings.Contains(value, text) || strings.Contains(text, value) && len(value) > len(text)/2
}

func (s *search) valueIn(contents []map[string]any) (value string, isThere bool) {
	if contents[s.index] == nil || !writtenPart(contents[s.index], s.leaf).Equal(s.leaf) {
		return "", false
	}
	return scalarText(s.leaf.ValueIn(contents[s.index]))
}

// scalarText returns a value as it may be written, if it is no mapping or list.
func scalarText(value any) (text string, isScalar bool) {
	switch value.(type) {
	case map[string]any, []any:
		return "", false
	case nil:
		return "", true
	}
	return scalar.Text(value), true
}

// firstScalar returns the shallowest value below a path that is not empty, or nil.
func firstScalar(content map[string]any, path *fieldpath.Path) *fieldpath.Path {
	for queue := []*fieldpath.Path{path}; len(queue) > 0; queue = queue[1:] {
		switch value := queue[0].ValueIn(content).(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				if name != "apiVersion" && name != "kind" && name != "metadata" {
					queue = append(queue, queue[0].Child(name))
				}
			}
		case []any:
			for i := range value {
				queue = append(queue, queue[0].Index(i))
			}
		default:
			if value != nil && value != "" {
				return queue[0]
			}
		}
	}
	return nil
}
