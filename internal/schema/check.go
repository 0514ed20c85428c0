package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
)

// Check validates prepared content: required fields, choices, ranges, patterns and unique list entries.
func (s *Schema) Check(content map[string]any) []*rule.Finding {
	w := newWalk()
	s.check(content, w)
	return w.found
}

func (s *Schema) check(value any, w *walk) {
	switch value := value.(type) {
	case map[string]any:
		s.checkFields(value, w)
	case []any:
		s.checkItems(value, w)
	case string:
		s.checkText(value, w)
	case int64:
		if allowed, ok := within(value, s.Minimum, s.Maximum); !ok {
			w.fault(ValueRule, value, "%d is out of range", value).Fix("use %s", allowed)
		}
	}
}

func (s *Schema) checkFields(fields map[string]any, w *walk) {
	for _, name := range s.Required {
		if fields[name] == nil {
			w.in(step{name: name}, func() {
				w.fault(RequiredRule, "", "the required field %q is missing", name).Fix("%s", s.Properties[name].setRemedy())
			})
		}
	}
	for name, value := range fields {
		if child := s.child(name); child != nil && (len(w.trail) > 0 || name != "status") {
			w.in(s.stepTo(name), func() { child.check(value, w) })
		}
	}
}

func (s *Schema) setRemedy() string {
	if len(s.Enum) > 0 {
		return "set it to one of " + strings.Join(s.Enum, ", ")
	}
	return "set it"
}

func (s *Schema) checkItems(items []any, w *walk) {
	if allowed, ok := within(int64(len(items)), s.MinItems, s.MaxItems); !ok {
		w.fault(ValueRule, len(items), "the list has %d entries", len(items)).Fix("give it %s", allowed)
	}
	seen := map[string]bool{}
	for i, value := range items {
		w.in(item(i), func() {
			s.Items.check(value, w)
			if identity, unique := s.identity(value); unique {
				if seen[identity] {
					w.fault(ValueRule, identity, "the list has %.100q twice", identity).Fix("remove or rename one")
				}
				seen[identity] = true
			}
		})
	}
}

// identity returns what must be unique about a list's item, if anything.
func (s *Schema) identity(item any) (string, bool) {
	if s.ListType == "set" && item != nil {
		return fmt.Sprint(item), true
	}
	fields, _ := item.(map[string]any)
	var parts []string
	for _, key := range s.ListMapKeys {
		if fields[key] == nil {
			return "", false
		}
		parts = append(parts, fmt.Sprint(fields[key]))
	}
	return strings.Join(parts, " "), len(parts) > 0
}

func (s *Schema) checkText(text string, w *walk) {
	length := utf8.RuneCountInString(text)
	allowed, lengthFits := within(int64(length), s.MinLength, s.MaxLength)
	switch {
	case text == "" && (!lengthFits || len(s.Enum) > 0):
		w.fault(RequiredRule, "", "the field needs a value").Fix("%s", s.setRemedy())
	case len(s.Enum) > 0 && !slices.Contains(s.Enum, text):
		w.fault(ValueRule, text, "%.100q is not one of %s", text, strings.Join(s.Enum, ", ")).
			Fix("%s", suggest.DidYouMean(text, s.Enum, "choose one of those"))
	case !lengthFits:
		w.fault(ValueRule, text, "the value has %d characters", length).Fix("give it %s", allowed).Conceal()
	case s.pattern != nil && !s.pattern.MatchString(text):
		w.fault(ValueRule, text, "the value has the wrong form").Fix("make it match %s", s.Pattern).Conceal()
	}
}

// within reports whether n is inside the bounds, and otherwise says what is.
func within(n int64, least, most *int64) (allowed string, ok bool) {
	switch {
	case (least == nil || n >= *least) && (most == nil || n <= *most):
		return "", true
	case least == nil:
		return fmt.Sprintf("at most %d", *most), false
	case most == nil:
		return fmt.Sprintf("at least %d", *least), false
	}
	return fmt.Sprintf("%d to %d", *least, *most), false
}
