package azurepolicy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy/expression"
	"github.com/capz-armguard/armguard/internal/base/memo"
)

// parameters are those that a definition or an initiative gets. Each is worked out on first use, since an initiative has many that
// only its deployments read.
type parameters struct {
	assignment *Assignment
	declared   *Definition
	given      map[string]Parameter
	// initiative is set if the given values are expressions of its parameters.
	initiative *parameters

	values memo.Table[string, any]
}

func (p *parameters) value(name string) any {
	return p.values.Get(name, func() any {
		given, declared := named(p.given, name).Value, named(p.declared.Parameters, name).DefaultValue
		switch {
		case given != nil && p.initiative != nil:
			return p.initiative.parseAndEvaluate(given)
		case given != nil:
			return literal(given, p.assignment.Header)
		case declared != nil:
			return literal(declared, p.declared.Header)
		}
		return &Unknown{Cause: Invalid, What: fmt.Sprintf("%s: the parameter %.100q of %s has no value", p.assignment.Source, name, p.declared.Name)}
	})
}

func named(all map[string]Parameter, name string) Parameter {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if strings.EqualFold(key, name) {
			return all[key]
		}
	}
	return Parameter{}
}

// Withheld stands for a value that is left out of a document.
const Withheld = "(hidden)"

// literal returns a value of a document, with an unknown for each string that may not mean itself.
func literal(value any, in Header) any {
	return mapStrings(value, func(text string) any {
		if text == Withheld {
			return &Unknown{Cause: InAzure, What: fmt.Sprintf("a value in %s that the snapshot leaves out, since it may be secret", in.Source)}
		}
		if in.ID == "" && isVariable(text) {
			return &Unknown{Cause: InAzure, What: fmt.Sprintf("the value of %.100q in %s", text, in.Source)}
		}
		if parsed, err := expression.Parse(text); err == nil && len(parsed.Calls) > 0 {
			return &Unknown{Cause: Undocumented, What: fmt.Sprintf("whether the value %.100q in %s is an expression", text, in.Source)}
		}
		return text
	})
}

func (p *parameters) parseAndEvaluate(value any) any {
	// An initiative that is written to be deployed by a template has one more bracket, and one in a library may have variables.
	value = mapStrings(value, func(text string) any {
		switch {
		case p.declared.ID != "":
		case strings.HasPrefix(text, "[[") && strings.Contains(strings.ToLower(text), "parameters("):
			return text[1:]
		case isVariable(text):
			return literal(text, p.declared.Header)
		}
		return text
	})
	parsed, err := expression.Parse(value)
	if err != nil {
		return &Unknown{Cause: Invalid, What: fmt.Sprintf("%s: %v", p.declared.Source, err)}
	}
	return p.evaluate(parsed)
}

// evaluate is for what Azure works out when the assignment is made, and so without a request.
func (p *parameters) evaluate(x *expression.Expression) any {
	budget := expression.Budget(maxSteps)
	value, err := x.Evaluate(p, &budget)
	if err != nil {
		return &Unknown{Cause: Invalid, What: fmt.Sprintf("%s: with the parameters of %s, %v", p.declared.Source, p.assignment.Name, err)}
	}
	return value
}

// Call implements expression.Context.
func (p *parameters) Call(function string, arguments []any) (any, error) {
	if function != "parameters" {
		return nil, expression.ErrNoSuchFunction
	}
	name, err := nameAmong(arguments)
	if err != nil {
		return nil, err
	}
	return p.value(name), nil
}
