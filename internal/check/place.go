package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// This file puts each finding where a person would fix it.

// belongsTo reports whether a finding is for the object of a pass. One on a value in another object comes up when that
// is checked. At admission it will not be, so the object that arrives takes the finding if it has a part in it.
func (d *Decision) belongsTo(pass *rule.Pass) bool {
	if d.Rule.ForRequests {
		d.followValue(pass)
		return true
	}
	if d.Object == nil || d.Object == pass.Object {
		d.Object = pass.Object
		return true
	}
	if !pass.IsAlone() {
		return false
	}
	written := d.Place
	i := slices.IndexFunc(d.because, func(evidence rule.Evidence) bool {
		return evidence.Note != "" && evidence.Place().Object == pass.Object
	})
	switch {
	case i >= 0:
		d.at = d.because[i].Value
		d.because = slices.Delete(slices.Clone(d.because), i, i+1)
	case d.At.Document.DefinedIn == pass.Object && d.Refuses():
		// The value was admitted in its own object, and controllers make this one from such.
		d.at, d.Severity = d.At.Document.Root(), rule.Warning
	default:
		return false
	}
	d.Place = d.at.Place()
	d.Problem = fmt.Sprintf("in %s, %s: %s", object.KeyOf(written.Object), written.Path, d.Problem)
	d.because = append(slices.Clip(d.because), rule.Evidence{Value: d.At, Note: "written here", MayChange: true})
	return true
}

// place gives each decision its related fields and its fingerprint, and follows its origin.
func place(verdict Verdict) {
	for _, d := range verdict.Decisions {
		for _, evidence := range d.because {
			if evidence.Note != "" {
				d.Related = append(d.Related, Related{Place: evidence.Place(), Note: evidence.Note})
			}
		}
		d.Fingerprint = fingerprint(d)
	}
	moveToOrigins(verdict)
	for _, d := range verdict.Decisions {
		if d.Rule.ForRequests && d.cause == "" {
			d.cause = causeAt(d, d.Place)
		}
	}
	if group := verdict.Text.Group; group != "" {
		// Dev and prod may have objects of the same names.
		for _, d := range verdict.Decisions {
			d.Fingerprint = digest(d.Fingerprint, group)
		}
	}
}

// fingerprint leaves out a key that may be secret, since a short one could be guessed from its hash. A finding that
// stands for many objects does not depend on which of them comes first.
func fingerprint(d *Decision) string {
	if d.cause != "" {
		return digest(d.Rule.ID, d.cause)
	}
	id, key := d.identity(), object.KeyOf(d.Object)
	if d.At.Sensitive() {
		id.key = ""
	}
	if d.Rule.OnFacts {
		id.resource = object.Key{} // It is no part of these in the baseline's format.
	}
	return digest(id.rule, key.Kind.Group, key.String(), id.resource.String(), d.Path.Unindexed(), id.key)
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// moveToOrigins puts each finding on a topology where a person would fix it.
func moveToOrigins(verdict Verdict) {
	seen := map[string]int{}
	for _, d := range verdict.Decisions {
		holder, cluster := cmp.Or(d.holder, verdict.Node), verdict.Object
		if from := holder.GeneratedFrom; from != nil {
			d.origin, cluster = originOf(d, from), from.Topology.Cluster
			d.Rendered = &Rendered{Kind: holder.Key().Kind.Kind, Path: d.Path}
			if verdict.GeneratedFrom == nil {
				d.origin.Shared = nil // The object is no part of the class.
			}
		}
		if d.origin == nil {
			continue
		}
		if d.origin.Patch != nil {
			d.see(d.origin.Patch.Object, d.origin.Patch.Path, "the patch that reads it")
		}
		written := d.origin.Place
		if object.KindOf(written.Object) == object.ClusterKind {
			written.Object = cluster
		} else if !d.Rule.OfCoverage {
			d.see(cluster, object.TopologyPath, "for this Cluster")
		}
		hasOwnCause := d.cause != ""
		moveTo(d, written, hasOwnCause)
		// Two findings of one object are never the same, even where they come from the same place.
		seen[d.cause]++
		if !hasOwnCause && !d.Rule.ForRequests && verdict.GeneratedFrom != nil && seen[d.cause] > 1 {
			d.cause += fmt.Sprint(" ", seen[d.cause])
		}
	}
}

// originOf prefers a variable of the Cluster behind any field that the finding rests on.
func originOf(d *Decision, from *graph.Generated) *graph.Origin {
	source := from.OriginOf(d.Path)
	if object.KindOf(source.Object) == object.ClusterKind {
		return &source
	}
	for _, related := range d.Related {
		part := from.Topology.NodeOf(related.Object)
		if part == nil || related.Path == nil {
			continue
		}
		if other := part.GeneratedFrom.OriginOf(related.Path); object.KindOf(other.Object) == object.ClusterKind && other.Patch != nil {
			other.Shared = &source.Place
			d.see(source.Object, source.Path, "the value that does not fit it")
			return &other
		}
	}
	return &source
}

// moveTo gives the finding a cause that all findings from that place share, so that they are reported once.
func moveTo(d *Decision, place doc.Place, keepsCause bool) {
	d.Place = place
	if keepsCause {
		return
	}
	d.cause = causeAt(d, place)
	key := object.KeyOf(place.Object)
	var field, value string
	if d.Rendered != nil {
		field = d.Rendered.Kind + " " + d.Rendered.Path.Unindexed()
	}
	if (key.Kind == object.ClusterKind || d.Rule.ForRequests) && !d.IsConcealed {
		value = d.Key
	}
	d.Fingerprint = digest(d.Rule.ID, key.Kind.Group, key.String(), place.Name, field, d.Policy, value)
}

func causeAt(d *Decision, place doc.Place) string {
	what := d.Key
	if d.Rendered != nil && !d.Rule.ForRequests {
		what = d.Rendered.String()
	}
	return fmt.Sprint(object.KeyOf(place.Object), " ", place.Path, " ", what, " ", d.Policy)
}
