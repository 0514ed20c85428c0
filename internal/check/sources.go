package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// moveToSources puts each finding on a topology where a person would fix it.
func moveToSources(verdict Verdict) {
	seen := map[string]int{}
	for _, f := range verdict.Findings {
		if verdict.GeneratedFrom != nil {
			f.Source = sourceOf(f, verdict.GeneratedFrom)
			f.Rendered = &rule.Rendered{Kind: object.KindOf(verdict.Object).Kind, Path: f.Path}
		}
		if f.Source == nil {
			continue
		}
		cluster := verdict.Object
		if verdict.GeneratedFrom != nil {
			cluster = verdict.GeneratedFrom.Topology.Cluster
		}
		if f.Source.Patch != nil {
			f.See(f.Source.Patch.Object, f.Source.Patch.Path, "the patch that reads it")
		}
		if object.KindOf(f.Source.Object) == object.ClusterKind {
			f.Source.Object = cluster
		} else if !f.OfCoverage {
			f.See(cluster, topologyPath, "for this Cluster")
		}
		hasOwnCause := f.Cause != ""
		moveTo(f, f.Source.Place, hasOwnCause)
		// Two findings of one object are never the same, even where they come from the same place.
		seen[f.Cause]++
		if !hasOwnCause && verdict.GeneratedFrom != nil && seen[f.Cause] > 1 {
			f.Cause += fmt.Sprint(" ", seen[f.Cause])
		}
	}
}

// sourceOf prefers a variable of the Cluster behind any field that the finding rests on.
func sourceOf(f *rule.Finding, made *graph.Generated) *graph.Origin {
	source := made.OriginOf(f.Path)
	if object.KindOf(source.Object) == object.ClusterKind {
		return &source
	}
	for _, related := range f.Related {
		part := made.Topology.NodeOf(related.Object)
		if part == nil || related.Path == nil {
			continue
		}
		if other := part.GeneratedFrom.OriginOf(related.Path); object.KindOf(other.Object) == object.ClusterKind && other.Patch != nil {
			other.Shared = &source.Place
			f.See(source.Object, source.Path, "the value that does not fit it")
			return &other
		}
	}
	return &source
}

// moveTo gives the finding a cause that all findings from that place share, so that they are reported once.
func moveTo(f *rule.Finding, place graph.Place, keepsCause bool) {
	f.Home, f.Path = place.Object, place.Path
	if keepsCause {
		return
	}
	f.Cause = causeAt(f, place)
	key := object.KeyOf(place.Object)
	var field, value string
	if f.Rendered != nil {
		field = f.Rendered.Kind + " " + f.Rendered.Path.Unindexed()
	}
	if key.Kind == object.ClusterKind && !f.Concealed {
		value = f.Value
	}
	f.Fingerprint = digest(f.Rule, key.Kind.Group, key.String(), place.Name, field, f.Policy, value)
}

func causeAt(f *rule.Finding, place graph.Place) string {
	what := f.Value
	if f.Rendered != nil {
		what = f.Rendered.String()
	}
	return fmt.Sprint(object.KeyOf(place.Object), " ", place.Path, " ", what, " ", f.Policy)
}

// blameClasses moves to the class a finding that every one of its Clusters has, if each gives only part of the value.
func blameClasses(verdicts []Verdict) []Verdict {
	type suspicion struct{ rule, cause string }
	ofClass := map[*object.ClusterClass]int{}
	having := map[suspicion]sets.Set[*graph.Topology]{}
	for _, verdict := range verdicts {
		rendering := verdict.EnclosingTopology()
		if verdict.Topology != nil {
			ofClass[rendering.Class]++
		}
		for _, f := range verdict.Findings {
			if mayBeShared(f) {
				key := suspicion{rule: f.Rule, cause: causeAt(f, *f.Source.Shared)}
				if having[key] == nil {
					having[key] = sets.New[*graph.Topology]()
				}
				having[key].Insert(rendering)
			}
		}
	}
	if len(having) == 0 {
		return verdicts
	}

	verdicts = slices.Clone(verdicts)
	for i, verdict := range verdicts {
		verdicts[i].Findings = slices.Clone(verdict.Findings)
		for j, f := range verdict.Findings {
			if !mayBeShared(f) {
				continue
			}
			count := having[suspicion{rule: f.Rule, cause: causeAt(f, *f.Source.Shared)}].Len()
			if count > 1 && count == ofClass[verdict.EnclosingTopology().Class] {
				verdicts[i].Findings[j] = movedToClass(*f)
			}
		}
	}
	return verdicts
}

func mayBeShared(f *rule.Finding) bool {
	return f.Source != nil && f.Source.Shared != nil && f.Policy == "" && !f.OfCoverage
}

func movedToClass(f rule.Finding) *rule.Finding {
	shared := *f.Source.Shared
	f.Related = slices.DeleteFunc(slices.Clone(f.Related), func(r rule.Related) bool { return r.Object == shared.Object && r.Path.Equal(shared.Path) })
	f.See(f.Home, f.Path, "with this variable")
	moveTo(&f, shared, false)
	return &f
}

// withoutRepeatsOfSources drops a finding on what is rendered if its source has the same by itself.
func withoutRepeatsOfSources(verdicts []Verdict) []Verdict {
	if !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.GeneratedFrom != nil && len(v.Findings) > 0 }) {
		return verdicts
	}
	type place struct {
		object      object.Key
		rule, field string
		severity    rule.Severity
	}
	placeOf := func(v Verdict, f *rule.Finding) place {
		return place{object: object.KeyOf(v.HomeOf(f)), rule: f.Rule, field: f.Path.String(), severity: f.Severity}
	}
	own := sets.New[place]()
	for _, verdict := range verdicts {
		for _, f := range verdict.Findings {
			if verdict.GeneratedFrom == nil {
				own.Insert(placeOf(verdict, f))
			}
		}
	}
	verdicts = slices.Clone(verdicts)
	for i, verdict := range verdicts {
		if verdict.GeneratedFrom != nil {
			verdicts[i].Findings = slices.DeleteFunc(slices.Clone(verdict.Findings), func(f *rule.Finding) bool { return own.Has(placeOf(verdict, f)) })
		}
	}
	return verdicts
}
