package trace

import (
	"regexp"
	"strings"
)

// document is the part of a file between two separators, and what its first lines say about its object.
type document struct {
	kind, name  string
	hasMetadata bool
}

func (d *document) note(s *site) {
	switch {
	case s.key == "kind" && d.kind == "":
		d.kind = s.text
	case s.key == "metadata":
		d.hasMetadata = true
	case s.key == "name" && d.hasMetadata && d.name == "":
		d.name = s.text
	}
}

var placeholder = regexp.MustCompile(`\{\{.*?\}\}|\$\{.*?\}|\$\(.*?\)`)

// fixedParts returns the pieces of a text between its templates and variables.
func fixedParts(text string) []string { return placeholder.Split(text, -1) }

// likeness is how much of an object's name the document has written, or 0 if it is about another object. A tool may
// have added to the name.
func (d *document) likeness(content map[string]any) int {
	metadata, _ := content["metadata"].(map[string]any)
	name, _ := metadata["name"].(string)
	if d.kind != content["kind"] {
		return 0
	}
	length := 0
	for _, part := range fixedParts(d.name) {
		if !strings.Contains(name, part) {
			return 0
		}
		length += len(part)
	}
	return length
}
