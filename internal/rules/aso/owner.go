package aso

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

func checkOwner(p *rule.Pass, r *resolve.Resource) {
	written, keys := r.Spec["owner"], []string{"armId", "group", "kind", "name"}
	switch {
	case written == nil && p.Use == resolve.UsedByClusterClass:
		return // A patch adds it.
	case r.Table == nil, r.Table.OwnerShape == asokinds.AnyOwner:
	case r.Table.OwnerShape != "":
		keys = []string{"armId", "name"}
	case written != nil:
		fault(p, r, r.OwnerPath(), "", "a %s has no owner", r.Kind).Fix("remove it")
		return
	}
	if written == nil || checkShape(p, r, r.OwnerPath(), written, keys) {
		report(p, r, r.OwnerPath(), r.OwnerFaults)
	}
}

// wrongOwnerType returns the type of an owner's ARM ID if the resource cannot live under it.
func wrongOwnerType(r *resolve.Resource) (armid.Type, bool) {
	id, err := armid.Parse(r.Owner.ARMID)
	if err != nil || r.Table == nil || r.Table.ParentType() == "" {
		return "", false
	}
	return id.Type, !id.Type.Is(r.Table.ParentType())
}

// namesakeOfOwner returns the kind of an object in the files that has a missing owner's name. certain is set if the
// files evidently hold this resource's kind of owner too.
func namesakeOfOwner(p *rule.Pass, r *resolve.Resource) (kind string, certain bool) {
	if p.File == nil || r.OwnerState != resolve.OwnerMissing || r.Owner.Kind == "" || p.Use == resolve.UsedByClusterClass {
		return "", false
	}
	var kinds []string
	for found := range maps.Keys(p.File.Index.ASOKinds(r.Namespace, r.Owner.Name)) {
		if found != object.KindOf(r) || r.Name != r.Owner.Name {
			kinds = append(kinds, found.Kind)
		}
	}
	if len(kinds) == 0 {
		return "", false
	}
	ownerKey := object.Key{Kind: r.Owner.GroupKind(), Namespace: r.Namespace, Name: r.Owner.Name}
	return slices.Min(kinds), p.File.Index.ASOKinds(r.Namespace, "").Has(ownerKey.Kind) && !p.File.Index.Ambiguous(ownerKey)
}

func checkOwnerType(p *rule.Pass, r *resolve.Resource) {
	if given, wrong := wrongOwnerType(r); wrong {
		fault(p, r, r.OwnerPath().Child("armId"), r.Owner.ARMID, "the ID names a %s, which cannot own a %s", given, r.Kind).
			Fix("use the ID of a %s", r.Table.ParentType())
	} else if kind, certain := namesakeOfOwner(p, r); kind != "" {
		fault(p, r, r.OwnerPath().Child("name"), r.Owner.Name, "%q is a %s, but the owner must be a %s", r.Owner.Name, kind, r.Owner.Kind).
			Fix("name a %s", r.Owner.Kind).WarnIf(!certain)
	}
}

func checkOwnerPresent(p *rule.Pass, r *resolve.Resource) {
	namesake, _ := namesakeOfOwner(p, r)
	if r.OwnerState == resolve.OwnerMissing && r.Owner.Kind != "" && namesake == "" && p.Use != resolve.UsedByClusterClass {
		fault(p, r, r.OwnerPath().Child("name"), r.Owner.Name, "no %s %q is known in this namespace", r.Owner.Kind, r.Owner.Name).
			Fix("check the name, or apply the owner too")
	}
}

func checkNoCycle(p *rule.Pass, r *resolve.Resource) {
	if chain, isCycle := r.Chain(); isCycle {
		var names []string
		for _, member := range append(chain, r) {
			names = append(names, member.Kind+" "+member.Name)
		}
		fault(p, r, r.OwnerPath(), r.Owner, "the owners go round in a circle: %s", strings.Join(names, ", ")).Fix("give one of them another owner")
	}
}

func checkOwnersUnchanged(p *rule.Pass) {
	if p.Old == nil || p.Use == resolve.UsedByClusterClass {
		return
	}
	stored := map[object.Key]*resolve.Resource{}
	for _, old := range p.Old.Resources {
		stored[object.KeyOf(old)] = old
	}
	for _, r := range p.Resources {
		old := stored[object.KeyOf(r)]
		// As in ASO, a new spelling of the same ID is a change.
		if old == nil || r.OwnerState == resolve.OwnerInvalid || old.Owner == r.Owner || !wasCreated(p, old) {
			continue
		}
		fault(p, r, r.OwnerPath(), r.Owner, "the owner cannot change from %q", old.Owner.Name+old.Owner.ARMID).
			Fix("restore it, or give the object a new name to create another resource")
	}
}

func wasCreated(p *rule.Pass, old *resolve.Resource) bool {
	if showsState := p.File == nil && old.Path == nil; showsState || old.AssignedID() != "" {
		return old.AssignedID() != ""
	}
	_, wrongType := wrongOwnerType(old)
	_, isCycle := old.Chain()
	exists := old.OwnerState == resolve.OwnerByARMID || old.OwnerState == resolve.OwnerInKubernetes
	return exists && !wrongType && !isCycle && !armid.Conflict(old.Subscription(), old.CredentialSubscription)
}

func checkSubscription(p *rule.Pass, r *resolve.Resource) {
	owners, own := r.Subscription(), r.CredentialSubscription
	if r.OwnerState != resolve.OwnerByARMID && r.OwnerState != resolve.OwnerInKubernetes || owners == "" || own == "" || owners == own {
		return
	}
	if r.Parent != nil && r.Parent.CredentialSubscription == own && r.Parent.OwnerState != resolve.OwnerNotExpected {
		return // The owner has the same fault.
	}
	path := r.OwnerPath().Child("name")
	id, err := armid.Parse(r.Owner.ARMID)
	if err == nil {
		path = r.OwnerPath().Child("armId")
	}
	if !armid.SameName(owners, own) {
		fault(p, r, path, owners+own, "the owner is in subscription %s, but the credential %q is for subscription %s", owners, r.CredentialName(), own).
			Fix("add a Secret with %s %s to this namespace, and name it in this object's annotation %s", object.SubscriptionKey, owners, object.CredentialFromAnnotation).
			WarnIf(err == nil && id.Group == "")
	} else if err == nil && id.Group != "" {
		fault(p, r, path, owners+own, "ASO may take subscription %s for another than its credential's %s", owners, own).Fix("use the same letter case").WarnIf(true)
	}
}

func checkCredentialName(p *rule.Pass, r *resolve.Resource) {
	if name := r.CredentialName(); strings.Contains(name, "/") {
		fault(p, r, annotationPath(r, object.CredentialFromAnnotation), name, "%.200q is not the name of a Secret in this namespace", name).
			Fix("copy the Secret here, and give only its name")
	}
}

func annotationPath(r *resolve.Resource, name string) *field.Path {
	return r.Path.Child("metadata", "annotations").Key(name)
}
