package schema

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/rule"
)

// walk is one pass over an object. It makes a field.Path only for a finding, since most values have none.
type walk struct {
	trail []step
	found []*rule.Finding
}

// step leads to a list's item, a map's entry or a field.
type step struct {
	name            string
	index           int
	isItem, isEntry bool
}

func newWalk() *walk { return &walk{trail: make([]step, 0, 8)} }

func item(index int) step { return step{index: index, isItem: true} }

func (s *Schema) stepTo(name string) step {
	return step{name: name, isEntry: s.AdditionalProperties != nil}
}

// in does some work one step further down.
func (w *walk) in(next step, work func()) {
	w.trail = append(w.trail, next)
	work()
	w.trail = w.trail[:len(w.trail)-1]
}

func (w *walk) fault(id string, value any, format string, args ...any) *rule.Finding {
	var path *field.Path
	for _, s := range w.trail {
		switch {
		case s.isItem:
			path = path.Index(s.index)
		case s.isEntry:
			path = path.Key(s.name)
		default:
			path = path.Child(s.name)
		}
	}
	finding := &rule.Finding{Rule: id, Severity: rule.Error, Path: path, Value: fmt.Sprint(value), Problem: fmt.Sprintf(format, args...)}
	w.found = append(w.found, finding)
	return finding
}
