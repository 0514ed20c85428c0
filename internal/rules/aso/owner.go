package aso

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

func checkOwner(p *rule.Pass, r *graph.Resource) {
	written := r.Spec["owner"]
	owner := func() doc.Value { return specOf(r, "owner") }
	keys := []string{"armId", "group", "kind", "name"}
	switch {
	case written == nil && p.Use() == graph.UsedByClusterClass:
		return // A patch adds it.
	case r.Table == nil, r.Table.OwnerShape == asokinds.AnyOwner:
	case r.Table.OwnerShape != "":
		keys = []string{"armId", "name"}
	case written != nil:
		p.At(owner(), "a %s has no owner", r.Kind).Fix("remove it").Keyed("")
		return
	}
	if written == nil || checkShape(p, owner, written, keys) {
		reportViolations(p, owner, object.ReadReference(r.OwnerFields()), r.OwnerViolations)
	}
}

// wrongOwnerType returns the type of an owner's ARM ID if the resource cannot live under it.
func wrongOwnerType(r *graph.Resource) (armid.Type, bool) {
	id, err := armid.Parse(r.Owner.ARMID)
	if err != nil || r.Table == nil || r.Table.ParentType() == "" {
		return "", false
	}
	return id.Type, !id.Type.Is(r.Table.ParentType())
}

// namesakeOfOwner returns the kind of an object in the files that has a missing owner's name, and may have been meant.
func namesakeOfOwner(p *rule.Pass, r *graph.Resource) string {
	// Many give one name to a group and to all that is in it.
	if !lacksOwner(p, r) || r.Name == r.Owner.Name {
		return ""
	}
	var kinds []string
	for found := range p.Graph.Index.ASOKinds(r.Namespace, r.Owner.Name) {
		if found != r.Owner.GroupKind() {
			kinds = append(kinds, found.Kind)
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	return slices.Min(kinds)
}

func lacksOwner(p *rule.Pass, r *graph.Resource) bool {
	return r.OwnerState() == graph.OwnerMissing && r.Owner.Kind != "" && !r.OwnerComesFromCAPZ() && p.Use() != graph.UsedByClusterClass
}

// mustBeOwnedByControlPlane is true for a cluster's own agent pool, if the files show that cluster's ManagedCluster.
// Any other owner may be applied from elsewhere.
func mustBeOwnedByControlPlane(p *rule.Pass, r *graph.Resource) bool {
	cluster := p.Cluster().CAPI
	if cluster == nil || object.KindOf(p.Object) != object.ASOPoolKind || r.Owner.GroupKind() != object.ManagedClusterKind {
		return false
	}
	plane := p.Graph.First(cluster.ControlPlane)
	return plane != nil && slices.ContainsFunc(object.ASOIn(plane.Object), func(embedded *object.ASO) bool {
		return object.KindOf(embedded) == object.ManagedClusterKind && embedded.Name != r.Owner.Name
	})
}

func checkOwnerType(p *rule.Pass, r *graph.Resource) {
	if given, wrong := wrongOwnerType(r); wrong {
		p.At(specOf(r, "owner", "armId"), "the ID names a %s, which cannot own a %s", given, r.Kind).
			Fix("use the ID of a %s", r.Table.ParentType())
	} else if kind := namesakeOfOwner(p, r); kind != "" {
		p.At(specOf(r, "owner", "name"), "%q is a %s, but the owner must be a %s", r.Owner.Name, kind, r.Owner.Kind).
			Fix("name a %s", r.Owner.Kind).WarnIf(!mustBeOwnedByControlPlane(p, r))
	}
}

func checkOwnerPresent(p *rule.Pass, r *graph.Resource) {
	if lacksOwner(p, r) && namesakeOfOwner(p, r) == "" {
		p.At(specOf(r, "owner", "name"), "no %s %q is known in this namespace", r.Owner.Kind, r.Owner.Name).
			Fix("check the name, or apply the owner too")
	}
}

func checkNoCycle(p *rule.Pass, r *graph.Resource) {
	if chain, isCycle := r.Chain(); isCycle {
		var names []string
		for _, member := range append(chain, r) {
			names = append(names, member.Kind+" "+member.Name)
		}
		p.At(specOf(r, "owner"), "the owners go round in a circle: %s", strings.Join(names, ", ")).Fix("give one of them another owner").Keyed(r.Owner)
	}
}

func checkOwnersUnchanged(p *rule.Pass) {
	for old, r := range withEarlier(p) {
		// As in ASO, a new spelling of the same ID is a change.
		if r.OwnerState() == graph.OwnerInvalid || old.Owner == r.Owner || !wasCreated(p, old) {
			continue
		}
		p.At(specOf(r, "owner"), "the owner cannot change from %q", old.Owner.Name+old.Owner.ARMID).
			Fix("restore it, or give the object a new name to create another resource").Keyed(r.Owner)
	}
}

// wasCreated reports whether Azure has the earlier revision. ASO records that on the object that it works on. Where
// that object cannot be seen, as in files, a resource counts as created if its owner allowed that.
func wasCreated(p *rule.Pass, old *graph.Resource) bool {
	isInCluster := p.Graph.IsLive
	isEmbedded := old.Path != nil
	switch {
	case old.AssignedID() != "":
		return true
	case isInCluster && !isEmbedded:
		return false
	case isInCluster && old.Applied() != nil && old.Applied() != old.ASO:
		return old.Applied().AssignedID() != ""
	}
	_, wrongType := wrongOwnerType(old)
	_, isCycle := old.Chain()
	hasValidOwner := (hasKnownOwner(old) || old.OwnerState() == graph.OwnerNotExpected) && !wrongType
	return hasValidOwner && !isCycle && !armid.Conflict(old.Subscription(), old.CredentialSubscription())
}

func hasKnownOwner(r *graph.Resource) bool {
	return r.OwnerState() == graph.OwnerByARMID || r.OwnerState() == graph.OwnerInKubernetes
}
