// Package run checks a set of manifests as a management cluster would, without one. It also lists their Azure
// resources, and plans what a change of them does.
package run

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// Result is what one run has found, in the order of the input.
type Result struct {
	Findings []Finding
	// Unlisted are the findings past the limits, which have no position.
	Unlisted   []*rule.Finding
	Unreadable []*manifest.Error
	Objects    int
	Skipped    int
	// Unchecked counts the objects and sources that were not checked, or only in part.
	Unchecked int
}

// Finding is a finding with its place in a file.
type Finding struct {
	*rule.Finding
	Object object.Object
	Spot   manifest.Spot
	// Positions are those of the related fields that are in the input.
	Positions []Position
	// Roots names the renderings that have the finding. Repeats are the findings of all but the first.
	Roots   []string
	Repeats []*rule.Finding
}

// Position is a related field with its place in a file.
type Position struct {
	rule.Related
	Spot manifest.Spot

	entry *load.Entry
}

// Validate checks every object of the set in the light of the others that go to its cluster. It does not change the set.
func Validate(ctx context.Context, rules *check.Engine, set *load.Set, options Options) (*Result, error) {
	if options.Old != nil {
		// As in a plan, an object that nothing applied before is new, even if its file is not.
		options.Old = newSides(options.Old, set).old.Set
	}
	old, err := relateOld(ctx, rules.Gates(), options)
	if err != nil {
		return nil, err
	}
	found := &collection{
		byEntry:   map[*load.Entry][]*rule.Finding{},
		details:   map[*rule.Finding]Finding{},
		unchecked: sets.New[*load.Entry](),
	}
	resolver := graph.Resolver{Gates: rules.Gates(), FollowReferences: options.LookUp != nil}
	scopes := set.Scopes()
	pasts := old.ofEach(scopes)
	for _, scope := range scopes {
		r := relation{scope: scope, options: options, resolver: resolver, earlier: pasts[scope.Key]}
		revisions, verdicts, err := r.evaluate(ctx, rules)
		if err != nil {
			return nil, err
		}
		found.add(scope, revisions, rules.Conclude(verdicts))
	}

	result := &Result{
		Objects:    set.Objects(),
		Skipped:    set.SkippedObjects + set.SkippedOther,
		Unreadable: set.Unreadable,
		Unchecked:  found.unchecked.Len(),
	}
	if options.Old != nil {
		result.Unreadable = slices.Concat(options.Old.Unreadable, set.Unreadable)
	}
	var listed [][]Finding
	listed, result.Unlisted = found.inOrder(set.Entries)
	if err := locate(ctx, set.Entries, listed, options.Progress); err != nil {
		return nil, err
	}
	result.Findings = mergeRepeats(slices.Concat(listed...))
	return result, nil
}

// evaluate returns the revisions that are the scope's own, and a verdict on each.
func (r relation) evaluate(ctx context.Context, rules *check.Engine) ([]check.Revision, []check.Verdict, error) {
	revisions, err := r.relateAndFindShared(ctx)
	if err != nil {
		return nil, nil, err
	}
	fromAzure, err := lookUp(ctx, revisions, r.options)
	if err != nil {
		return nil, nil, err
	}
	own := slices.DeleteFunc(slices.Clone(revisions), r.isShared)
	verdicts := make([]check.Verdict, len(own))
	err = r.options.Progress.Each(ctx, "Validating objects", len(own), func(i int) (err error) {
		request := check.Request{New: own[i], Old: r.earlier.revisionOf(own[i]), FromAzure: fromAzure[own[i].File.Position]}
		if r.options.Stored {
			request.Occasion = check.Audit
		}
		verdicts[i], err = rules.Evaluate(ctx, request)
		return err
	})
	return own, verdicts, err
}

func lookUp(ctx context.Context, revisions []check.Revision, options Options) ([][]*rule.Finding, error) {
	if options.LookUp == nil {
		return make([][]*rule.Finding, len(revisions)), nil
	}
	subjects := make([]*graph.Subject, len(revisions))
	for i, revision := range revisions {
		subjects[i] = revision.Subject
	}
	return options.LookUp(ctx, subjects)
}
