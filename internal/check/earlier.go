package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/topology"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// This file has the conditions that rest on the earlier revision.

// stored returns the findings of the object before an update.
func (t *trial) stored() []*Decision {
	if t.Operation != Write || t.Old == nil {
		return nil
	}
	return memo.Get(&t.memo, "stored", func() []*Decision {
		stored := t.engine.find(t.ctx, Request{New: t.Old, Old: t.Old, Policies: t.Policies})
		// A rule that has failed twice has still not checked the update.
		stored = slices.DeleteFunc(stored, func(d *Decision) bool { return d.Remedy == CrashRemedy })
		if !t.New.Graph.IsLive || len(t.Old.Clusters()) > 0 || len(t.New.Clusters()) == 0 {
			return stored
		}
		// Cluster API labels an object after it was admitted, and that shows conflicts which were there all along. Under
		// a policy, though, the label may be what leads outside.
		joined := t.Old.In(t.Old.Parents(), t.New.Clusters()...)
		violations := slices.DeleteFunc(stored, func(d *Decision) bool { return d.Policy == "" })
		return append(violations, t.engine.find(t.ctx, Request{New: joined, Old: joined})...)
	})
}

// claimStored reports whether the stored object has the finding too. Each of its findings answers for one, so a second
// copy of an old error is a new one. In files a warning can fail a run, so there it matters of those too.
func (t *trial) claimStored(d *Decision) bool {
	if !d.Refuses() && t.New.Graph.IsLive {
		return false
	}
	type graded struct {
		identity
		severity rule.Severity
	}
	unclaimed := memo.Get(&t.memo, "unclaimed", func() map[graded]int {
		counts := map[graded]int{}
		for _, old := range t.stored() {
			counts[graded{identity: old.identity(), severity: old.Severity}]++
		}
		return counts
	})
	id := graded{identity: d.identity(), severity: d.Severity}
	unclaimed[id]--
	return unclaimed[id] >= 0
}

// mistakes are what suggests that the earlier revision was refused. A rule that is waived or switched off is wrong about
// the object, and one that is raised to an error is no more certain for that.
type mistakes struct {
	// hasError is set if there is any error, a policy's included. The rest leaves those out.
	hasError bool
	// wrong are the fields with an error, and failed the resources with one.
	wrong  fieldpath.Tree[struct{}]
	failed sets.Set[object.Key]
	// doubted are the fields with a warning.
	doubted sets.Set[identity]
}

func (t *trial) mistakes() *mistakes {
	return memo.Get(&t.memo, "mistakes", func() *mistakes {
		m := &mistakes{failed: sets.New[object.Key](), doubted: sets.New[identity]()}
		if len(t.stored()) == 0 {
			return m
		}
		waived := waiversOf(slices.Concat([]object.Object{t.New.Object, t.Old.Object}, topologySources(t.New), topologySources(t.Old))...)
		for _, old := range t.stored() {
			isError := old.Refuses() && old.Finding.Severity == rule.Error
			switch {
			case old.MayBeExcused() && (old.Severity == Off || waived[old.Rule.ID] != ""):
				continue
			case old.Policy != "":
			case isError:
				m.failed.Insert(old.Resource())
				if old.Path != nil {
					m.wrong.Add(old.Path, struct{}{})
				}
			case !old.Rule.OfCoverage:
				m.doubted.Insert(old.field())
			}
			m.hasError = m.hasError || isError
		}
		return m
	})
}

func (d *Decision) field() identity {
	return identity{field: d.Path.Unindexed(), resource: d.Resource()}
}

func (t *trial) doubtsCorrection(d *Decision) bool {
	return d.Assumption == rule.WasCreated && d.Severity == rule.Warning && t.mistakes().wrong.Overlaps(d.Path)
}

// uncreated lets a resource be corrected whose earlier revision has an error, or any finding in the field that changes.
// So it does a variable whose earlier value gave an object that was refused.
func (t *trial) uncreated(d *Decision) string {
	switch {
	case d.Assumption == rule.WasCreated && (t.mistakes().failed.Has(d.Resource()) || t.mistakes().doubted.Has(d.field())):
		return "the earlier revision has a mistake, so Azure may never have created it"
	case d.Rule.Reads == rule.TheChange && t.New.GeneratedFrom != nil && !t.New.Graph.IsLive && t.mistakes().hasError:
		return "the earlier revision has a mistake, so Cluster API may never have made this object"
	}
	return ""
}

// withoutUnmadeEdits keeps, of the findings on a change between two renderings, those on an edit that Cluster API will
// make. It replaces a copied template, goes through versions in steps, and starts from the object that it has stored.
func (t *trial) withoutUnmadeEdits(found []*Decision) []*Decision {
	from := t.New.GeneratedFrom
	if from == nil || t.Operation != Write || t.Old == nil {
		return found
	}
	if from.Topology.UpgradesInSteps {
		found = slices.DeleteFunc(found, func(d *Decision) bool {
			return d.Rule.Reads == rule.TheChange && from.OriginOf(d.Path).Path.Equal(topology.VersionPath)
		})
	}
	actual := Request{New: t.New, Policies: t.Policies}
	switch {
	case from.Role.IsCloned():
	case t.New.Graph.IsLive:
		actual.Old = t.Applied
	default:
		return found
	}
	inField := func(d *Decision) identity {
		return identity{rule: d.Rule.ID, field: d.Path.Unindexed(), resource: d.Resource()}
	}
	confirmed := sets.New[identity]()
	for _, d := range t.engine.find(t.ctx, actual) {
		confirmed.Insert(inField(d))
	}
	return slices.DeleteFunc(found, func(d *Decision) bool { return d.Policy == "" && !confirmed.Has(inField(d)) })
}
