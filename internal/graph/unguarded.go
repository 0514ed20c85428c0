package graph

import (
	"slices"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// Unguarded is an owner or a reference that leads, by name, to an object that no policy checks: its group is not known,
// or the manager leaves its kind out. Such an object may stand for anything in Azure.
type Unguarded struct {
	// Path is that of the owner or the reference, and Field is the reference's.
	Path  *fieldpath.Path
	Field string
	Key   object.Key
}

func (l *lookup) unguardedBy(r *Resource) []Unguarded {
	var found []Unguarded
	check := func(path *fieldpath.Path, field string, named v1alpha1.ResourceReference, target *Resource) {
		names := []v1alpha1.ResourceReference{named}
		if target != nil {
			chain, _ := target.Chain()
			for _, link := range chain {
				names = append(names, link.Owner)
			}
		}
		if i := slices.IndexFunc(names, l.isUnguarded); i >= 0 {
			key := object.Key{Kind: names[i].GroupKind(), Namespace: r.Namespace, Name: names[i].Name}
			found = append(found, Unguarded{Path: path, Field: field, Key: key})
		}
	}
	check(r.OwnerPath(), "", r.Owner, r.Parent)
	for _, ref := range r.References() {
		check(ref.Path, ref.Field, ref.ResourceReference, r.Targets[ref.ResourceReference])
	}
	return found
}

func (l *lookup) isUnguarded(named v1alpha1.ResourceReference) bool {
	isByName := named.ARMID == "" && named.Name != "" && named.Group != ""
	return isByName && (!slices.Contains(asokinds.Groups(), named.Group) || !l.source.Guards(named.GroupKind()))
}
