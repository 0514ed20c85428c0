// Package safetemplate runs users' Go templates within a budget of time and memory.
//
// text/template has no limits and cannot be interrupted. So every loop, call and output of a parsed template is made
// to pay for its work first. The budget counts work and not seconds, so a template gets the same answer on any machine.
package safetemplate

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Dialect says which functions a template has, and what a missing key means.
type Dialect int

const (
	// Sprig is that of ClusterClass patches: sprig's hermetic functions, and a missing key is no error.
	Sprig Dialect = iota
	// Strict is that of Cluster API's name templates: only Go's own functions, and a missing key is an error.
	Strict
)

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	dialect   Dialect
	extension Extension
	trees     map[string]*parse.Tree
	// functions and words are what the template calls, and the fields and texts that it has.
	functions, words sets.Set[string]
	hasLogic         bool
}

const rootName = "template"

// Extension is what a program adds to the dialect Sprig.
type Extension struct {
	// Functions pay for their arguments and their result, so their work must be in proportion to those.
	Functions map[string]any
	// Options must be ones that text/template knows.
	Options []string
}

// Parse reads a template.
func Parse(text string, dialect Dialect) (*Template, error) {
	return parseIn(text, dialect, Extension{})
}

// Parse reads a template that may use the extension.
func (e Extension) Parse(text string) (*Template, error) { return parseIn(text, Sprig, e) }

func parseIn(text string, dialect Dialect, extension Extension) (*Template, error) {
	known := []map[string]any{builtinNames, extension.Functions}
	if dialect == Sprig {
		known = append(known, sprigFunctions())
	}
	trees, err := parse.Parse(rootName, text, "", "", known...)
	if err != nil {
		return nil, err
	}
	t := &Template{dialect: dialect, extension: extension, trees: trees, functions: sets.New[string](), words: sets.New[string]()}
	for _, tree := range trees {
		t.instrumentTree(tree)
	}
	return t, nil
}

// Mentions reports whether the template has a field, or a quoted text, of that name.
func (t *Template) Mentions(name string) bool { return t.words.Has(name) }

// HasLogic is false for a template that only prints values as they are.
func (t *Template) HasLogic() bool { return t.hasLogic }

// ChangesData reports whether the template may write to the maps that it is given.
func (t *Template) ChangesData() bool { return t.functions.HasAny(mutators...) }

// Execute returns the template's output. Its error is ErrOverBudget, an *UnpredictableError, that of the budget's
// context, or the template's own.
func (t *Template) Execute(budget *Budget, data map[string]any) (string, error) {
	runner := template.New(rootName).Funcs(budget.functions(t)).Option(t.extension.Options...)
	if t.dialect == Strict {
		runner.Option("missingkey=error")
	}
	for _, name := range slices.Sorted(maps.Keys(t.trees)) {
		if _, err := runner.AddParseTree(name, t.trees[name]); err != nil {
			return "", err
		}
	}
	var output strings.Builder
	err := runner.Execute(&output, data)
	var unpredictable *UnpredictableError
	switch {
	case budget.err != nil:
		return "", budget.err
	case errors.As(err, &unpredictable):
		return "", unpredictable
	}
	return output.String(), err
}
