package check

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// identity is what makes two findings the same across an update. List positions are left out, so that reordering
// introduces nothing.
type identity struct {
	rule, field, value string
	resource           object.Key
}

func identityOf(f *rule.Finding) identity {
	return identity{rule: f.Rule, field: f.Path.Unindexed(), value: f.Value, resource: f.Resource}
}

// downgrade turns an error into a warning and records why. The first reason stays.
func downgrade(f *rule.Finding, reason rule.Leniency, note string) {
	if f.Severity == rule.Error {
		f.Severity = rule.Warning
		f.Leniency = reason
		f.Note = note
	}
}

// findStored returns the findings of the object before an update.
func (e *Engine) findStored(ctx context.Context, request Request) ([]*rule.Finding, error) {
	stored, err := e.find(ctx, Request{New: request.Old, Old: request.Old, Policies: request.Policies})
	joinsCluster := request.New.Graph.IsLive && len(request.Old.Clusters()) == 0 && len(request.New.Clusters()) > 0
	if err != nil || !joinsCluster {
		return stored, err
	}
	// Cluster API labels an object after it was admitted, and that shows conflicts which were there all along. Under
	// a policy, though, the label may be what leads outside.
	joined := request.Old.In(request.Old.Parents(), request.New.Clusters()...)
	inCluster, err := e.find(ctx, Request{New: joined, Old: joined})
	violations := slices.DeleteFunc(stored, func(f *rule.Finding) bool { return f.Policy == "" })
	return append(violations, inCluster...), err
}

// downgradeStored downgrades each error that the stored object has too. It counts them, so a second copy of an old
// error is a new one. With marksWarnings, it says of a warning too that it is old.
func downgradeStored(findings, stored []*rule.Finding, marksWarnings bool) {
	type graded struct {
		identity
		severity rule.Severity
	}
	remaining := map[graded]int{}
	for _, f := range stored {
		remaining[graded{identity: identityOf(f), severity: f.Severity}]++
	}
	for _, f := range findings {
		id := graded{identity: identityOf(f), severity: f.Severity}
		if f.Leniency == rule.Variable {
			id.severity = rule.Error // It has been downgraded already.
		}
		if remaining[id] > 0 && (f.Severity == rule.Error || marksWarnings) {
			remaining[id]--
			f.Severity = rule.Warning
			f.Leniency = rule.Stored
			f.Note = "not new in this update"
		}
	}
}

// excuse applies waivers and the circumstances of the request to all findings but a policy's.
func (e *Engine) excuse(ctx context.Context, findings []*rule.Finding, request Request) error {
	if len(findings) == 0 {
		return nil
	}
	inherited, err := e.inheritanceOf(ctx, request.New)
	if err != nil {
		return err
	}
	ofObject := waiversOf(slices.Concat([]object.Object{request.New.Object}, inherited.Topology, sourcesOf(request.New))...)
	ofSource := waiversOf(inherited.Source)
	for _, f := range findings {
		r := e.byID[f.Rule]
		if r.OfPolicy {
			downgradeUndetermined(f, request)
			continue
		}
		waived := ofObject[r.ID]
		if waived == "" && inherited.has(f) {
			waived = ofSource[r.ID]
		}
		if waived != "" {
			f.Severity = rule.Warning
			f.Leniency = rule.Waived
			f.Note = fmt.Sprintf("waived: %.200q", waived)
		} else if inherited.excuses(f, request.Occasion) {
			downgrade(f, rule.Inherited, fmt.Sprintf("this comes from %s, which was admitted", object.KeyOf(inherited.Source)))
		} else if reason, note := circumstance(f, r, request); reason != "" {
			downgrade(f, reason, note)
		}
	}
	return nil
}

// circumstance returns the first reason, if any, why an error should not refuse the request.
func circumstance(f *rule.Finding, r *rule.Rule, request Request) (reason rule.Leniency, note string) {
	subject := request.New
	old := request.Old
	mayBePatched := subject.Use() == graph.UsedByClusterClass || subject.Use() == graph.UseNotKnown && f.MayBePlaceholder
	switch {
	case old != nil && (old.Object.GetDeletionTimestamp() != nil || isDeletedForMove(subject.Object)):
		return rule.Deleting, "the object is being deleted"
	case old == nil && (subject.Paused() || request.New.GeneratedFrom != nil && request.New.GeneratedFrom.Topology.Cluster.Paused):
		// This is how clusterctl move replays objects whose Azure resources exist already.
		return rule.Paused, "the Cluster is paused"
	case r.BeyondCAPZ && object.IsExternallyManaged(subject.Object) && slices.ContainsFunc(builtByCAPZ, f.Path.Within):
		return rule.External, "the cluster is externally managed, so CAPZ does not build this"
	case mayBePatched && r.BeyondCAPZ && !f.ByCAPZ:
		// CAPZ's own checks apply to the template itself, before any patch.
		return rule.Template, "a ClusterClass patch may replace this value"
	case subject.Graph.IsLive && request.Occasion == Write && mayBePending(f, request):
		// Tools that try a whole change with a dry run could otherwise never apply it.
		return rule.Pending, "the other object's edit may be on its way"
	case request.WarnOnly:
		return rule.WarnMode, "an error, but armguard is in warn mode"
	}
	return "", ""
}

func mayBePending(f *rule.Finding, request Request) bool {
	restsOnOther := slices.ContainsFunc(f.Related, func(r rule.Related) bool {
		isOfSameTopology := request.New.GeneratedFrom != nil && request.New.GeneratedFrom.Topology.Has(r.Object)
		return r.MayChange && r.Object != request.New.Object && !isOfSameTopology
	})
	return restsOnOther && !f.ByCAPZ && (request.Old != nil || f.IsOftenPending)
}

// mistakesAmong returns those of the earlier revision's findings that suggest it was refused. A rule that is waived or
// switched off is wrong about the object, and one that is raised to an error is no more certain for that.
func (e *Engine) mistakesAmong(stored []*rule.Finding, request Request) []rule.Finding {
	waived := waiversOf(slices.Concat([]object.Object{request.New.Object, request.Old.Object}, sourcesOf(request.New), sourcesOf(request.Old))...)
	var mistakes []rule.Finding
	for _, f := range stored {
		mistake := *f
		if !e.byID[f.Rule].OfPolicy {
			level := e.settings.Levels[f.Rule]
			if level == Off || waived[f.Rule] != "" {
				continue
			}
			mistake.WarnIf(level == rule.Warning)
		}
		mistakes = append(mistakes, mistake)
	}
	return mistakes
}

// withoutCorrections drops a mere doubt about a change, if the change is to a field that had an error.
func withoutCorrections(findings []*rule.Finding, mistakes []rule.Finding) []*rule.Finding {
	var wrong fieldpath.Tree[struct{}]
	for _, f := range mistakes {
		if f.Severity == rule.Error && f.Policy == "" && f.Path != nil {
			wrong.Add(f.Path, struct{}{})
		}
	}
	return slices.DeleteFunc(findings, func(f *rule.Finding) bool {
		return f.IfCreated && f.Severity == rule.Warning && wrong.Overlaps(f.Path)
	})
}

// downgradeUncreated lets a resource be corrected whose earlier revision Azure has probably refused: one with an error,
// or with any finding in the field that changes.
func downgradeUncreated(findings []*rule.Finding, mistakes []rule.Finding) {
	failed := sets.New[object.Key]()
	doubted := sets.New[identity]()
	for _, f := range mistakes {
		if f.Severity == rule.Error && f.Policy == "" {
			failed.Insert(f.Resource)
		} else if !f.OfCoverage && f.Policy == "" {
			doubted.Insert(identity{field: f.Path.Unindexed(), resource: f.Resource})
		}
	}
	for _, f := range findings {
		if f.IfCreated && (failed.Has(f.Resource) || doubted.Has(identity{field: f.Path.Unindexed(), resource: f.Resource})) {
			downgrade(f, rule.Uncreated, "the earlier revision has a mistake, so Azure may never have created it")
		}
	}
}

// builtByCAPZ are the fields that only the cluster's own controller acts on. Its machines still read the others.
var builtByCAPZ = []*fieldpath.Path{
	fieldpath.New("spec", "networkSpec"),
	fieldpath.New("spec", "bastionSpec"),
	fieldpath.New("spec", "identityRef"),
	fieldpath.New("spec", "resources"),
}

// isDeletedForMove is true once clusterctl has announced a deletion. That update replaces all annotations, owners
// and waivers included.
func isDeletedForMove(obj object.Object) bool {
	_, announced := obj.GetAnnotations()[object.DeleteForMoveAnnotation]
	return announced && len(obj.GetAnnotations()) == 1
}
