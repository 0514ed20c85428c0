package graph

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// resolveDependents finds the stored ASO objects that lead to a stand-in by name, as they will be once it is stored.
// A policy has admitted them on the word that their owner would be checked, and a stand-in may lie outside it.
func (r Resolver) resolveDependents(ctx context.Context, subject *Subject) error {
	standIn, isASO := subject.Object.(*object.ASO)
	allowsSharing := slices.ContainsFunc(subject.Policies, func(p *object.Policy) bool { return len(p.References) > 0 })
	if !isASO || !allowsSharing || !standIn.MayBeStandIn() {
		return nil
	}
	inner := Resolver{Source: With(r.Source, standIn), Gates: r.Gates, Memo: &Memo{}}
	seen := sets.New(object.KeyOf(standIn))
	for open := []object.Object{standIn}; len(open) > 0; open = open[1:] {
		dependents, err := r.Source.Linked(ctx, object.AnyASOKind, object.KeyOf(open[0]))
		if err != nil {
			return err
		}
		for _, obj := range dependents {
			if seen.Has(object.KeyOf(obj)) {
				continue
			}
			seen.Insert(object.KeyOf(obj))
			dependent, err := inner.Resolve(ctx, obj)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			subject.Dependents = append(subject.Dependents, dependent)
			open = append(open, obj)
		}
	}
	return nil
}
