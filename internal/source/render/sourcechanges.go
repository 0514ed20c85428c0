package render

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file finds the changes to a producer's sources that its renderings do not show.

// sourceKind is that of the stand-in for a remote source.
const sourceKind = "Source"

// locations returns how its deployer's sources were found.
func (p *producer) locations() map[wantedSource]location {
	if p.survey == nil {
		return nil
	}
	return p.survey.locationsOf(p.deployer)
}

// opened returns the remote sources that it has asked for, with its bases and dependencies.
func (p *producer) opened() []repo.Opened {
	var all []repo.Opened
	for _, l := range p.locations() {
		all = append(all, l.opened)
	}
	for _, root := range p.roots {
		all = append(all, root.opened...)
	}
	return slices.DeleteFunc(all, func(opened repo.Opened) bool { return opened.Source.URL == "" })
}

// sourcesOn returns the sources that were rendered on one of some footings.
func (p *producer) sourcesOn(footings ...footing) sets.Set[remote.Key] {
	keys := sets.New[remote.Key]()
	for wanted, l := range p.locations() {
		if l.top != "" && slices.Contains(footings, l.footing) {
			keys.Insert(wanted.Key())
		}
	}
	return keys
}

// showsSources reports whether the renderings show what comes of pointing the deployer elsewhere. They do not if the
// files at hand stand for both the old source and the new one.
func (both producerPair) showsSources() bool {
	old, current := both.old, both.current
	wasAtHand, isAtHand := old.sourcesOn(atHand), current.sourcesOn(atHand)
	return len(old.sourcesOn(exact, mapped))+len(current.sourcesOn(exact, mapped)) > 0 &&
		old.sourcesOn(assumed).Equal(current.sourcesOn(assumed)) &&
		(wasAtHand.IsSuperset(isAtHand) || isAtHand.IsSuperset(wasAtHand))
}

// assumedDifferences is for a producer that both revisions have rendered wholly.
func (both producerPair) assumedDifferences() []plan.Field {
	old, current := both.old.assumptions(), both.current.assumptions()
	if both.showsSources() {
		namesSource := func(key string, input inputs.Input) bool {
			return key == inputs.Own || input.Object.GetObjectKind().GroupVersionKind().Group == fluxSources
		}
		maps.DeleteFunc(old, namesSource)
		maps.DeleteFunc(current, namesSource)
	}
	if fields := inputs.Diff(old, current); len(fields) > 0 {
		return fields
	}
	return both.sourceDifferences()
}

// sourceDifferences finds a source that is pinned anew and not at hand in both forms, and another version of one that a
// local copy or the files at hand stand for.
func (both producerPair) sourceDifferences() []plan.Field {
	old, current := inputs.Set{}, inputs.Set{}
	add := func(set inputs.Set, key, place, field, value string) {
		set[key] = inputs.Input{Object: inputs.StandIn(sourceKind, place), Content: map[string]any{field: value}, IsPublic: inputs.IsSetting, IsIncidental: true}
	}
	oldOpened, currentOpened := both.old.opened(), both.current.opened()
	isUnread, standsForAny := sets.New[remote.Key](), sets.New[string]()
	for _, opened := range slices.Concat(oldOpened, currentOpened) {
		if opened.Err != nil {
			isUnread.Insert(opened.Source.Key())
		}
		if opened.IsMapped {
			standsForAny.Insert(opened.Source.Key().URL)
		}
	}
	for key := range both.old.sourcesOn(assumed).Union(both.current.sourcesOn(assumed)) {
		standsForAny.Insert(key.URL)
	}
	for p, set := range map[*producer]inputs.Set{both.old: old, both.current: current} {
		keys := p.sourcesOn(assumed, atHand, exact)
		for _, opened := range p.opened() {
			key := opened.Source.Key()
			if keys.Insert(key); isUnread.Has(key) && opened.Digest != "" {
				add(set, key.URL+"@"+key.Version, key.String(), "digest", opened.Digest)
			}
		}
		for url, versions := range versionsByURL(keys) {
			if standsForAny.Has(url) {
				add(set, url, remote.Key{URL: url}.Place(), "version", strings.Join(sets.List(versions), ", "))
			}
		}
	}
	return inputs.Diff(old, current)
}

func versionsByURL(keys sets.Set[remote.Key]) map[string]sets.Set[string] {
	versions := map[string]sets.Set[string]{}
	for key := range keys {
		versions[key.URL] = versions[key.URL].Union(sets.New(key.Version))
	}
	return versions
}
