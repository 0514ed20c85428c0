package check

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// This file has the conditions on the circumstances of a write.

// isDeleting is also true once clusterctl has announced a deletion. That update replaces all annotations, owners and
// waivers included.
func (t *trial) isDeleting(*Decision) bool {
	annotations := t.New.Object.GetAnnotations()
	_, isAnnounced := annotations[object.DeleteForMoveAnnotation]
	return t.Old != nil && (t.Old.Object.GetDeletionTimestamp() != nil || isAnnounced && len(annotations) == 1)
}

// isReplayed is true of how clusterctl move creates objects whose Azure resources exist already.
func (t *trial) isReplayed(*Decision) bool {
	return t.Old == nil && (t.New.Paused() || t.New.GeneratedFrom != nil && t.New.GeneratedFrom.Topology.Cluster.Paused)
}

// builtByCAPZ are the fields that only the cluster's own controller acts on. Its machines still read the others.
var builtByCAPZ = []*fieldpath.Path{
	fieldpath.New("spec", "networkSpec"),
	fieldpath.New("spec", "bastionSpec"),
	fieldpath.New("spec", "identityRef"),
	fieldpath.New("spec", "resources"),
}

func (t *trial) isExternal(d *Decision) bool {
	return object.IsExternallyManaged(t.New.Object) && slices.ContainsFunc(builtByCAPZ, d.Path.Within)
}

func (t *trial) isAdmission() bool { return t.New.Graph.IsLive && t.Operation == Write }

func (t *trial) awaitsEdit(d *Decision) bool {
	restsOnOther := slices.ContainsFunc(d.because, func(evidence rule.Evidence) bool {
		other, from := evidence.Place().Object, t.New.GeneratedFrom
		return evidence.MayChange && other != t.New.Object && (from == nil || !from.Topology.Has(other))
	})
	return t.isAdmission() && restsOnOther && (t.Old != nil || d.Assumption == rule.OtherStays)
}

// awaitsArrival lets a write that reaches nothing in Azure come before a Secret or an owner: a dry run, or that of a
// Cluster. The policy still holds back the real write, and what is made of the Cluster.
func (t *trial) awaitsArrival(d *Decision) string {
	switch {
	case d.Assumption != rule.NothingArrives || !t.isAdmission():
	case t.New.GeneratedFrom != nil:
		return "Cluster API cannot make the object until that is known"
	case t.DryRun:
		return "a dry run passes, but the write will be refused unless that is known by then"
	}
	return ""
}
