package load

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/source/render"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
)

// addOperators gives each scope the CRDs that the input installs there. Where a pattern may or may not be for a scope, it
// adds to what is installed, but is no proof that ASO's CRDs are limited.
func (s *Set) addOperators(scopes []Scope, groupOf func(*render.Root) render.Group, isVariant func(name string) bool) {
	if len(s.operators) == 0 {
		return
	}
	byScope := map[string][]render.Operator{}
	var common, variants, others []render.Operator
	for _, operator := range s.operators {
		switch group := groupOf(operator.Root); {
		case group.IsApart:
			byScope[group.Key] = append(byScope[group.Key], operator)
			others = append(others, operator)
		case isVariant(group.Name):
			byScope[group.Key] = append(byScope[group.Key], operator)
			variants = append(variants, operator)
		default:
			common = append(common, operator)
		}
	}
	scopes[0].Operator = joinOperators(slices.Concat(common, variants), others)
	for i := range scopes[1:] {
		scope := &scopes[i+1]
		if groupOf(scope.Entries[scope.Shared].Root).IsApart {
			scope.Operator = joinOperators(byScope[scope.Key], common)
		} else {
			scope.Operator = joinOperators(slices.Concat(byScope[scope.Key], common), nil)
		}
	}
}

// joinOperators returns nil without an operator that is certainly there.
func joinOperators(certain, possible []render.Operator) *graph.Operator {
	if len(certain) == 0 {
		return nil
	}
	joined := &graph.Operator{In: certain[0].In}
	for _, operator := range slices.Concat(certain, possible) {
		if operator.Pattern == "" {
			operator.Pattern = "*"
		}
		joined.Pattern = append(joined.Pattern, crdpattern.Parse(operator.Pattern)...)
		joined.IsOfCAPZ = joined.IsOfCAPZ || operator.IsOfCAPZ
	}
	return joined
}
