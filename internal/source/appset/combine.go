package appset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"

	"github.com/capz-armguard/armguard/internal/source/nested"
)

// This file has the generators that combine others: matrix and merge.

type combination struct {
	Generators []map[string]any
	MergeKeys  []string
}

// childrenOf returns the generators in a matrix or a merge. These may stand in another, but no deeper.
func childrenOf(g generator) (children []generator, mergeKeys []string, problem *Problem) {
	var spec combination
	if problem := g.decode(&spec); problem != nil {
		return nil, nil, problem
	}
	if g.depth > 1 {
		return nil, nil, failure(g.path(), "Argo CD nests matrix and merge only once")
	}
	for i, entry := range spec.Generators {
		at := g.path().Child("generators").Index(i)
		kinds := kindsIn(entry)
		if len(kinds) != 1 {
			problem := failure(at, "each entry of a %s must have exactly one generator", g.kind)
			if len(kinds) > 1 {
				problem.Effect = Mistake // The API server may drop a key that is no generator.
			}
			return nil, nil, problem
		}
		children = append(children, generator{entry: entry, kind: kinds[0], at: at, depth: g.depth + 1})
	}
	return children, spec.MergeKeys, nil
}

func (r *run) matrix(g generator) ([]parameters, error) {
	children, _, problem := childrenOf(g)
	if problem != nil {
		return nil, problem
	}
	if len(children) != 2 {
		return nil, failure(g.path().Child("generators"), "its matrix has %d generators, and must have exactly two", len(children))
	}
	firsts, err := r.generate(children[0], nil)
	if err != nil {
		return nil, err
	}
	var found []parameters
	for _, first := range firsts {
		seconds, err := r.generate(children[1], first.values)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			if key := r.clashOf(first.values, second.values); key != "" {
				return nil, failure(g.path(), "both generators of its matrix give %.100q, with different values", key)
			}
			values, err := r.overridden(second.values, first.values, g)
			if err != nil {
				return nil, err
			}
			if !r.isGo {
				for key, value := range values {
					values[key] = fmt.Sprint(value)
				}
			}
			origin := Origin{Key: first.Key + " by " + second.Key, Files: slices.Concat(first.Files, second.Files)}
			found = append(found, parameters{values: values, Origin: origin})
		}
	}
	return found, nil
}

// clashOf returns a key that has two values. That is no mistake with Go's templates, where the first wins.
func (r *run) clashOf(first, second map[string]any) string {
	if r.isGo {
		return ""
	}
	for _, key := range slices.Sorted(maps.Keys(second)) {
		if value, isShared := first[key]; isShared && r.Plain(fmt.Sprint(value)) != r.Plain(fmt.Sprint(second[key])) {
			return key
		}
	}
	return ""
}

// combinationCost is about the memory that one more set of parameters takes, besides its values.
const combinationCost = 2048

// overridden changes weak, and shares nothing with strong.
func (r *run) overridden(weak, strong map[string]any, g generator) (map[string]any, error) {
	if err := cmp.Or(r.budget.Spend(combinationCost), r.budget.Weigh(strong)); err != nil {
		return nil, err
	}
	if weak == nil {
		weak = map[string]any{}
	}
	if !r.isGo {
		maps.Copy(weak, strong)
		return weak, nil
	}
	if !mergeInto(weak, copyOf(strong).(map[string]any)) {
		return nil, &Problem{Path: g.path(), Text: "the parameters of its generators have types that cannot be merged", Effect: Mistake}
	}
	return weak, nil
}

func mergeInto(weak, strong map[string]any) (isMerged bool) {
	defer func() { _ = recover() }() // The library panics if a mapping of texts is to take another value.
	return mergo.Merge(&weak, strong, mergo.WithOverride) == nil
}

// copyOf keeps the types, which templates can tell apart.
func copyOf(value any) any {
	return nested.Rewrite(value, func(_ string, part any) (any, bool) {
		texts, areTexts := part.(map[string]string)
		return maps.Clone(texts), areTexts
	})
}

func (r *run) merge(g generator) ([]parameters, error) {
	children, keys, problem := childrenOf(g)
	switch {
	case problem != nil:
		return nil, problem
	case len(children) < 2:
		return nil, failure(g.path().Child("generators"), "its merge must have two generators or more")
	case len(keys) == 0:
		return nil, failure(g.path(), "its merge has no mergeKeys")
	}
	found, indexOf, err := r.generateByKeys(children[0], keys)
	if err != nil {
		return nil, err
	}
	gaps := r.gaps
	for _, child := range children[1:] {
		overrides, overrideOf, err := r.generateByKeys(child, keys)
		if err != nil {
			return nil, err
		}
		for key, i := range indexOf {
			j, isOverridden := overrideOf[key]
			if !isOverridden {
				continue
			}
			found[i].Files = slices.Concat(found[i].Files, overrides[j].Files)
			if found[i].values, err = r.overridden(found[i].values, overrides[j].values, g); err != nil {
				return nil, err
			}
		}
	}
	if r.gaps > gaps {
		return nil, nil // What is not known may replace any value.
	}
	return found, nil
}

// generateByKeys also returns the index for each combination of the keys' values. A key is never a path into a mapping.
func (r *run) generateByKeys(g generator, keys []string) ([]parameters, map[string]int, error) {
	found, err := r.generate(g, nil)
	indexOf := make(map[string]int, len(found))
	for i, each := range found {
		values := make([]any, len(keys))
		for j, key := range keys {
			values[j] = each.values[key]
		}
		if err := r.budget.Weigh(values); err != nil {
			return nil, nil, err
		}
		text, _ := json.Marshal(values) // They were read as JSON.
		combined := r.Plain(string(text))
		if earlier, isTaken := indexOf[combined]; isTaken {
			return nil, nil, failure(g.path(), "%s and %s have the same values for the mergeKeys", found[earlier].Key, each.Key)
		}
		indexOf[combined] = i
	}
	return found, indexOf, err
}
