package crdschema

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// Kubernetes' parser of quantities works out all the digits of an exponent, in time that grows with their square.
// The CRDs bound neither.
const maxQuantityLength = 256

var hugeExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

func isHuge(quantity string) bool {
	return len(quantity) > maxQuantityLength || hugeExponent.MatchString(quantity)
}

func (s *Schema) isQuantity() bool { return s.IntOrString && s.pattern != nil }

// HugeQuantities returns the fields whose text would take too long to parse. Prepare leaves those out.
func (s *Schema) HugeQuantities(content map[string]any) []*fieldpath.Path {
	found := s.appendHuge(nil, content, nil)
	slices.SortFunc(found, fieldpath.Compare)
	return found
}

func (s *Schema) appendHuge(found []*fieldpath.Path, value any, path *fieldpath.Path) []*fieldpath.Path {
	switch value := value.(type) {
	case string:
		if s.isQuantity() && isHuge(value) {
			return append(found, path)
		}
	case []any:
		for i := 0; i < len(value) && s.Items != nil; i++ {
			found = s.Items.appendHuge(found, value[i], path.Index(i))
		}
	case map[string]any:
		for name, field := range value {
			if child := s.child(name); child != nil && child.holdsQuantity {
				found = child.appendHuge(found, field, path.Then(s.stepTo(name)))
			}
		}
	}
	return found
}

// MayHaveQuantity is a quick look at an object's JSON. It is false only if that has no quantity.
func (s *Schema) MayHaveQuantity(data []byte) bool {
	if len(s.quantityNames) == 0 {
		return false
	}
	isEscaped := bytes.Contains(data, []byte(`\u`))
	return isEscaped || slices.ContainsFunc(s.quantityNames, func(name string) bool { return bytes.Contains(data, []byte(name)) })
}

// noteQuantities records that a part of the schema holds quantities. name is empty for an item or a map's value.
func (s *Schema) noteQuantities(name string, part *Schema) {
	if part == nil || !part.holdsQuantity {
		return
	}
	s.holdsQuantity = true
	if len(part.quantityNames) > 0 {
		s.quantityNames = append(s.quantityNames, part.quantityNames...)
	} else if name != "" {
		s.quantityNames = append(s.quantityNames, name)
	}
}
