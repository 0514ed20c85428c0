package graph

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Family is the ASO objects of one kind that name the same owner, such as the subnets of a network.
type Family struct {
	// Members are in the order of object.Compare. They leave out what ASO only reads, or is deleting.
	Members []*Resource
	// Memo keeps what rules work out from all members.
	Memo Memo
}

// maxNamesakes bounds the objects that one is compared with.
const maxNamesakes = 8

// family returns the members that are linked to a key. In files each family is found once.
func (l *lookup) family(ctx context.Context, key object.Key) *Family {
	if l.families[key] == nil {
		if l.families == nil {
			l.families = map[object.Key]*Family{}
		}
		l.families[key] = Remember(l.memo, familyQuestion(key), func() *Family {
			family := &Family{}
			for _, obj := range l.shareable().linkedASO(ctx, key) {
				if obj.OwnPolicy() != object.SkipPolicy && obj.Home().GetDeletionTimestamp() == nil {
					family.Members = append(family.Members, Detached(obj))
				}
			}
			return family
		})
	}
	return l.families[key]
}

type familyQuestion object.Key

// linkedASO returns the ASO objects, embedded or not, that have a key among their object.KinLinks. The subject's own
// stand in place of their stored versions, and an entry of a Bundle in place of the object that CAPZ makes from it.
func (l *lookup) linkedASO(ctx context.Context, key object.Key) []*object.ASO {
	found := slices.Clone(l.ownByLink()[key])
	for _, kind := range object.BundleKinds {
		for bundle := range linked[*object.Bundle](ctx, l, kind, key) {
			if object.KeyOf(bundle) != l.subject {
				found = append(found, bundle.Kin(key)...)
			}
		}
	}
	found = slices.AppendSeq(found, linked[*object.ASO](ctx, l, object.AnyASOKind, key))
	slices.SortStableFunc(found, func(a, b *object.ASO) int { return object.Compare(a, b) })
	return slices.CompactFunc(found, func(a, b *object.ASO) bool { return a.Name == b.Name })
}

func (l *lookup) ownByLink() map[object.Key][]*object.ASO {
	if l.own == nil {
		l.own = object.ByKinLink(l.ownObjects)
	}
	return l.own
}

// withSiblings are the kinds whose members can conflict with each other.
var withSiblings = []schema.GroupKind{
	object.SubnetKind, object.SecurityRuleKind, object.RouteKind, object.ZoneLinkKind, object.FederatedCredentialKind, object.RoleAssignmentKind,
}

func (l *lookup) resolveKin(ctx context.Context, r *Resource) {
	kind := object.KindOf(r)
	if key := object.FamilyKey(r.ASO); key.Name != "" && slices.Contains(withSiblings, kind) {
		r.Siblings = l.family(ctx, key)
	}
	key := object.NameKey(r.ASO)
	if key.Name == "" {
		return
	}
	members := l.family(ctx, key).Members
	for _, other := range members[:min(len(members), maxNamesakes)] {
		if other.Name != r.Name {
			r.Namesakes = append(r.Namesakes, l.forEntries().link(ctx, other.ASO, 0))
		}
	}
}
