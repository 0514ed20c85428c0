package appset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// generator is one kind in an entry of a list of generators.
type generator struct {
	entry map[string]any
	kind  string
	// at is the entry's path, and depth counts the generators around it.
	at    *fieldpath.Path
	depth int
}

func (g generator) path() *fieldpath.Path { return g.at.Child(g.kind) }

func (g generator) decode(into any) *Problem { return decode(g.entry[g.kind], into, g.path()) }

// parameters are those of one Application.
type parameters struct {
	values map[string]any
	Origin
}

func kindsIn(entry map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entry)), func(kind string) bool { return kind == "selector" || entry[kind] == nil })
}

// generate runs a generator, after filling into it the outer parameters that a matrix gives it. Its error is a *Problem,
// or else that of the budget.
func (r *run) generate(g generator, outer map[string]any) ([]parameters, error) {
	selects, problem := r.selectorOf(g)
	if problem != nil {
		return nil, problem
	}
	if len(outer) > 0 {
		filled, err := r.fillGenerator(g.kind, g.entry[g.kind], outer, g.path())
		if err != nil {
			return nil, err
		}
		g.entry = map[string]any{g.kind: filled}
	}
	var found []parameters
	var err error
	switch g.kind {
	case "list":
		found, err = r.list(g)
	case "git":
		found, err = r.git(g)
	case "clusters":
		found, err = r.clusters(g)
	case "matrix":
		found, err = r.matrix(g)
	case "merge":
		found, err = r.merge(g)
	default:
		r.note(unknown(g.path(), "armguard cannot run its generator %.40s", g.kind))
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(found, func(each parameters) bool { return !selects(each.values) }), r.budget.Spend(0)
}

// selectorOf reads a selector of parameters. Unlike one of labels, it may have any text for a value.
func (r *run) selectorOf(g generator) (func(values map[string]any) bool, *Problem) {
	if g.entry["selector"] == nil {
		return func(map[string]any) bool { return true }, nil
	}
	at := g.at.Child("selector")
	var selector metav1.LabelSelector
	if problem := decode(g.entry["selector"], &selector, at); problem != nil {
		return nil, problem
	}
	requirements := selector.MatchExpressions
	for key, value := range selector.MatchLabels {
		requirements = append(requirements, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
	}
	if !all(requirements, isValid) {
		return nil, failure(at, "its selector has a key, an operator or a list of values that Argo CD refuses")
	}
	return func(values map[string]any) bool {
		flat := r.flattened(values)
		return all(requirements, func(requirement metav1.LabelSelectorRequirement) bool { return r.meets(flat, requirement) })
	}, nil
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func isValid(requirement metav1.LabelSelectorRequirement) bool {
	if len(validation.IsQualifiedName(requirement.Key)) > 0 {
		return false
	}
	switch requirement.Operator {
	case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn:
		return len(requirement.Values) > 0
	case metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist:
		return len(requirement.Values) == 0
	}
	return false
}

func (r *run) meets(flat map[string]any, requirement metav1.LabelSelectorRequirement) bool {
	value, exists := flat[requirement.Key].(string)
	isListed := exists && slices.ContainsFunc(requirement.Values, func(listed string) bool { return r.Plain(listed) == r.Plain(value) })
	switch requirement.Operator {
	case metav1.LabelSelectorOpIn:
		return isListed
	case metav1.LabelSelectorOpNotIn:
		return !isListed
	case metav1.LabelSelectorOpExists:
		return exists
	}
	return !exists
}

// flattened returns each scalar as text, under its keys and indexes joined by dots. It stops once the budget is spent,
// which the next payment shows.
func (r *run) flattened(values map[string]any) map[string]any {
	flat := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		r.flatten(flat, key, values[key])
	}
	return flat
}

func (r *run) flatten(into map[string]any, name string, value any) (isPaid bool) {
	isPaid = r.budget.Spend(len(name)) == nil
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			isPaid = isPaid && r.flatten(into, name+"."+key, value[key])
		}
	case map[string]string:
		for key, text := range value {
			isPaid = isPaid && r.flatten(into, name+"."+key, text)
		}
	case []any:
		for i, item := range value {
			isPaid = isPaid && r.flatten(into, name+"."+strconv.Itoa(i), item)
		}
	default:
		into[name] = fmt.Sprint(value)
	}
	return isPaid
}

// addValues adds a generator's values, which may use its other parameters but not each other, and pays for the whole.
func (r *run) addValues(to map[string]any, written map[string]string, g generator) error {
	filled := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		var err error
		if filled[key], err = r.fillText(written[key], to, g.path().Child("values").Key(key)); err != nil {
			return err
		}
	}
	r.addTexts(to, "values", filled)
	return r.budget.Weigh(to)
}

// addTexts adds a mapping as the kind of template takes it. Its type shows in Go's: a missing index gives "".
func (r *run) addTexts(to map[string]any, name string, texts map[string]string) {
	switch {
	case !r.isGo:
		for key, text := range texts {
			to[name+"."+key] = text
		}
	case len(texts) > 0:
		to[name] = maps.Clone(texts)
	}
}
