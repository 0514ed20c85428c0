package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
)

// Check validates prepared content: required fields, choices, ranges, patterns and unique list entries.
func (s *Schema) Check(content map[string]any) []*rule.Finding {
	var found findings
	s.check(content, nil, &found)
	return found
}

func (s *Schema) check(value any, path *field.Path, found *findings) {
	switch value := value.(type) {
	case map[string]any:
		s.checkFields(value, path, found)
	case []any:
		s.checkItems(value, path, found)
	case string:
		s.checkText(value, path, found)
	case int64:
		if allowed, ok := within(value, s.Minimum, s.Maximum); !ok {
			found.add(ValueRule, path, value, "%d is out of range", value).Fix("use %s", allowed)
		}
	}
}

func (s *Schema) checkFields(fields map[string]any, path *field.Path, found *findings) {
	for _, name := range s.Required {
		if fields[name] == nil {
			found.add(RequiredRule, path.Child(name), "", "the required field %q is missing", name).Fix("%s", s.Properties[name].setRemedy())
		}
	}
	for name, value := range fields {
		if child := s.child(name); child != nil && (path != nil || name != "status") {
			child.check(value, s.childPath(path, name), found)
		}
	}
}

func (s *Schema) setRemedy() string {
	if len(s.Enum) > 0 {
		return "set it to one of " + strings.Join(s.Enum, ", ")
	}
	return "set it"
}

func (s *Schema) checkItems(items []any, path *field.Path, found *findings) {
	if allowed, ok := within(int64(len(items)), s.MinItems, s.MaxItems); !ok {
		found.add(ValueRule, path, len(items), "the list has %d entries", len(items)).Fix("give it %s", allowed)
	}
	seen := map[string]bool{}
	for i, item := range items {
		s.Items.check(item, path.Index(i), found)
		if identity, unique := s.identity(item); unique {
			if seen[identity] {
				found.add(ValueRule, path.Index(i), identity, "the list has %.100q twice", identity).Fix("remove or rename one")
			}
			seen[identity] = true
		}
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

func (s *Schema) checkText(text string, path *field.Path, found *findings) {
	length := utf8.RuneCountInString(text)
	allowed, lengthFits := within(int64(length), s.MinLength, s.MaxLength)
	switch {
	case text == "" && (!lengthFits || len(s.Enum) > 0):
		found.add(RequiredRule, path, "", "the field needs a value").Fix("%s", s.setRemedy())
	case len(s.Enum) > 0 && !slices.Contains(s.Enum, text):
		found.add(ValueRule, path, text, "%.100q is not one of %s", text, strings.Join(s.Enum, ", ")).
			Fix("%s", suggest.DidYouMean(text, s.Enum, "choose one of those"))
	case !lengthFits:
		found.add(ValueRule, path, text, "the value has %d characters", length).Fix("give it %s", allowed).Conceal()
	case s.pattern != nil && !s.pattern.MatchString(text):
		found.add(ValueRule, path, text, "the value has the wrong form").Fix("make it match %s", s.Pattern).Conceal()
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
