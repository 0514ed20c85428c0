package appset

import (
	"errors"
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
)

func (r *run) list(g generator) ([]parameters, error) {
	var list struct {
		Elements     []map[string]any
		ElementsYaml string
	}
	if problem := g.decode(&list); problem != nil {
		return nil, problem
	}
	var found []parameters
	for i, element := range list.Elements {
		at := g.path().Child("elements").Index(i)
		if !r.isGo {
			var isText bool
			if element, isText = textsOf(element); !isText {
				return nil, failure(at, "without goTemplate, Argo CD takes only text for the values of an element")
			}
		}
		found = append(found, parameters{values: element, Origin: Origin{Key: keyOf(at)}})
	}

	var more []map[string]any
	at := g.path().Child("elementsYaml")
	switch err := readYAML([]byte(list.ElementsYaml), &more); {
	case errors.Is(err, safetemplate.ErrOverBudget):
		return nil, err
	case err != nil:
		return nil, failure(at, "its elementsYaml is no list of mappings")
	}
	for i, element := range more {
		found = append(found, parameters{values: element, Origin: Origin{Key: keyOf(at.Index(i))}})
	}
	for _, each := range found {
		if err := r.budget.Weigh(each.values); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// textsOf returns an element as the default templates take it. Only "values" may be a mapping, and it must be one.
func textsOf(element map[string]any) (texts map[string]any, isText bool) {
	texts = map[string]any{}
	for key, value := range element {
		inner, isMapping := value.(map[string]any)
		if isMapping != (key == "values") {
			return nil, false
		}
		if !isMapping {
			texts[key] = value
		}
		for name, text := range inner {
			texts["values."+name] = text
		}
	}
	for _, value := range texts {
		if _, isText := value.(string); !isText {
			return nil, false
		}
	}
	return texts, true
}

func keyOf(at fmt.Stringer) string { return strings.TrimPrefix(at.String(), "spec.") }
