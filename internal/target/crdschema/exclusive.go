package crdschema

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// Clash is a mapping with several fields of which ASO takes one.
type Clash struct {
	Path  *fieldpath.Path
	Names []string
	// IsRefused is set if ASO's webhook refuses it. Otherwise ASO drops all but one without a word.
	IsRefused bool
}

// Clashes finds them in content that need not be prepared. Only built-in schemas know of any.
func (s *Schema) Clashes(content map[string]any) []Clash {
	clashes := s.appendClashes(nil, content, nil)
	slices.SortStableFunc(clashes, func(a, b Clash) int { return fieldpath.Compare(a.Path, b.Path) })
	return clashes
}

func (s *Schema) appendClashes(clashes []Clash, value any, path *fieldpath.Path) []Clash {
	items, _ := value.([]any)
	for i := 0; i < len(items) && s.Items != nil; i++ {
		clashes = s.Items.appendClashes(clashes, items[i], path.Index(i))
	}
	fields, _ := value.(map[string]any)
	if set := namesSet(fields, s.OneOf); len(set) > 1 {
		clashes = append(clashes, Clash{Path: path, Names: set})
	}
	for _, pair := range s.ValueOrConfig {
		if set := namesSet(fields, pair); len(set) > 1 {
			clashes = append(clashes, Clash{Path: path, Names: set, IsRefused: true})
		}
	}
	for name, field := range fields {
		if child := s.child(name); child != nil && child.mayClash {
			clashes = child.appendClashes(clashes, field, path.Then(s.stepTo(name)))
		}
	}
	return clashes
}

func namesSet(fields map[string]any, names []string) []string {
	var set []string
	for _, name := range names {
		if fields[name] != nil {
			set = append(set, name)
		}
	}
	return set
}
