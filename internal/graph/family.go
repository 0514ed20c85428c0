package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Family is the ASO objects of one kind that name the same owner, such as the subnets of a network.
type Family struct {
	// Members are in the order of object.Compare. They leave out what ASO only reads, or is deleting.
	Members []*Resource
	// Memo keeps what rules work out from all members.
	Memo memo.Memo
}

// Siblings returns the objects of the same kind and owner, this one included. It is nil without an owner.
func (r *Resource) Siblings() *Family {
	return query(r, "siblings", func() *Family { return r.view.family(object.FamilyKey(r.ASO)) })
}

// Children returns the first objects of a kind that name this one as their owner.
func (r *Resource) Children(kind schema.GroupKind, most int) (children []*Resource) {
	members := r.view.family(object.ChildrenKey(kind, r.ASO)).Members
	for _, member := range members[:min(len(members), most)] {
		children = append(children, r.view.resourceOf(member.ASO))
	}
	return children
}

// maxCollisions bounds the objects that one is compared with.
const maxCollisions = 8

// NameCollisions are other objects that may be the same resource in Azure.
func (r *Resource) NameCollisions() (others []*Resource) {
	if r.view == nil {
		return nil
	}
	if alike := r.view.family(object.NameKey(r.ASO)); alike != nil {
		for _, other := range alike.Members[:min(len(alike.Members), maxCollisions)] {
			if other.Name != r.Name {
				others = append(others, r.view.written.resourceOf(other.ASO))
			}
		}
	}
	return others
}

// family returns the members that have a key among their object.KinLinks, or nil for an empty key.
func (v *view) family(key object.Key) *Family {
	if key.Name == "" {
		return nil
	}
	v = v.shared()
	return v.families.Get(key, func() *Family {
		family := &Family{}
		for _, obj := range v.linkedASO(key) {
			if obj.OwnPolicy() != object.SkipPolicy && obj.Home().GetDeletionTimestamp() == nil {
				family.Members = append(family.Members, v.resourceOf(obj))
			}
		}
		return family
	})
}

// linkedASO prefers the view's own objects to their stored revisions, and an entry to the copy that CAPZ makes of it.
func (v *view) linkedASO(key object.Key) []*object.ASO {
	own := memo.Get(&v.memo, "own objects", func() map[object.Key][]*object.ASO { return object.ByKinLink(object.ASOIn(v.own)) })
	found := slices.Clone(own[key])
	for bundle := range Linked[*object.Bundle](v.graph, key, object.BundleKinds...) {
		if v.own == nil || object.KeyOf(bundle) != object.KeyOf(v.own) {
			found = append(found, bundle.Kin(key)...)
		}
	}
	found = slices.AppendSeq(found, Linked[*object.ASO](v.graph, key, object.AnyASOKind))
	slices.SortStableFunc(found, func(a, b *object.ASO) int { return object.Compare(a, b) })
	return slices.CompactFunc(found, func(a, b *object.ASO) bool { return a.Name == b.Name })
}
