package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
)

// Filling fills the variables that are known, as Flux does, and leaves the others as they are.
type Filling struct {
	Values Variables
	// IsUnset reports whether a variable without a value is known to have none, so that its default applies. It may be nil.
	IsUnset func(name string) bool
	// Unescapes makes "$" of "$$".
	Unescapes bool
}

var (
	expression = regexp.MustCompile(`\$\$|\$\{(?:[^{}\n]|\$\{[^{}\n]*\})*\}`)
	usedName   = regexp.MustCompile(`\$\{#?(\w+)`)
)

// Fill keeps every line where it is. A text that would outgrow a document's limit keeps its other variables.
func (f Filling) Fill(text []byte) []byte {
	if f.Values == nil || bytes.IndexByte(text, '$') < 0 {
		return text
	}
	room := MaxDocumentSize
	return expression.ReplaceAllFunc(text, func(written []byte) []byte {
		if string(written) == "$$" && f.Unescapes {
			return written[:1]
		}
		if string(written) == "$$" || room < 0 || !f.knowsAll(written) {
			return written
		}
		value, err := envsubst.Eval(string(written), f.Values)
		if err != nil {
			return written
		}
		room -= len(value)
		return []byte(strings.ReplaceAll(value, "\n", ""))
	})
}

// Unset returns the variables of a text that are known to have no value, and have no default.
func (f Filling) Unset(text []byte) []string {
	var names []string
	for _, written := range expression.FindAll(text, -1) {
		if name := usedName.FindSubmatch(written); name != nil && f.knowsAll(written) {
			_, isSet := f.Values(string(name[1]))
			if _, err := envsubst.Eval(string(written), f.Values); err != nil && !isSet {
				names = append(names, string(name[1]))
			}
		}
	}
	return names
}

func (f Filling) knowsAll(written []byte) bool {
	for _, match := range usedName.FindAllSubmatch(written, -1) {
		name := string(match[1])
		if _, isSet := f.Values(name); !isSet && (f.IsUnset == nil || !f.IsUnset(name)) {
			return false
		}
	}
	return true
}
