package validate

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/files/load"
	"github.com/capz-armguard/armguard/internal/files/render"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/resolve"
	"github.com/capz-armguard/armguard/internal/model/topology"
)

// This file works out, for a plan, which objects of two revisions are the same, and what becomes of the others.

// sides is the two revisions, without the objects that nothing applies.
type sides struct {
	old, current *load.Set
	currentRoots render.Revision
	// leftBehind names the file that still has an object which its root no longer applies.
	leftBehind map[*load.Entry]string
}

func newSides(old, current *load.Set) *sides {
	s := &sides{
		currentRoots: render.RevisionOf(current.Roots),
		leftBehind:   map[*load.Entry]string{},
	}
	oldRoots := render.RevisionOf(old.Roots)
	dropped := strays(current, old, s.currentRoots, oldRoots)
	notYetListed := strays(old, current, oldRoots, s.currentRoots)
	for stray, applied := range dropped {
		s.leftBehind[applied] = stray.Written.FileName
		if stray.Root != nil {
			s.leftBehind[applied] = stray.Root.Name
		}
	}
	s.current = current.Without(func(entry *load.Entry) bool { return dropped[entry] != nil })
	s.old = old.Without(func(entry *load.Entry) bool { return notYetListed[entry] != nil })
	return s
}

// strays returns the entries that are still in the repository, but that a kustomization or a deployer applies only in the
// other revision, each with its entry there. To take a file off a list is to delete its objects.
func strays(set, other *load.Set, roots, otherRoots render.Revision) map[*load.Entry]*load.Entry {
	found := map[*load.Entry]*load.Entry{}
	if len(other.Roots) == 0 {
		return found
	}
	applied := map[object.Key][]*load.Entry{}
	for _, entry := range other.Entries {
		if entry.Root.IsDeployed() || roots.Has(entry.Root) {
			key := object.KeyOf(entry.Object)
			applied[key] = append(applied[key], entry)
		}
	}
	stillApplied := sets.New[object.Key]()
	isStray := func(entry *load.Entry) bool { return !entry.Root.IsDeployed() && !otherRoots.Has(entry.Root) }
	for _, entry := range set.Entries {
		if !isStray(entry) {
			stillApplied.Insert(object.KeyOf(entry.Object))
		}
	}
	for _, entry := range set.Entries {
		if key := object.KeyOf(entry.Object); entry.Written.Unread == nil && !stillApplied.Has(key) && len(applied[key]) > 0 {
			found[entry] = applied[key][0]
		}
	}
	return found
}

// renderAnew takes what Cluster API has made of topologies out of both revisions, so that they are rendered alike. It
// returns the names of those objects.
func (s *sides) renderAnew(ctx context.Context) map[object.Key]topology.Names {
	objects := make([]object.Object, len(s.old.Entries))
	for i, entry := range s.old.Entries {
		objects[i] = entry.Object
	}
	index := resolve.NewIndex(objects)
	names := map[object.Key]topology.Names{}
	for _, obj := range objects {
		if cluster, isCluster := obj.(*object.Cluster); isCluster && cluster.Class.Name != "" {
			names[object.KeyOf(cluster)], _ = topology.StoredNames(ctx, index, cluster) // An index cannot fail.
		}
	}
	isMade := func(entry *load.Entry) bool {
		_, isASO := entry.Object.(*object.ASO)
		return object.IsOwnedByTopology(entry.Object) && !isASO && object.KindOf(entry.Object) != object.ClusterKind
	}
	s.old = s.old.Without(isMade)
	s.current = s.current.Without(isMade)
	return names
}

// distinct keeps the last definition of each object, as kubectl would.
func distinct(members []*member) []*member {
	type identity struct {
		scope string
		key   object.Key
	}
	last := make(map[identity]*member, len(members))
	for _, m := range members {
		if !m.isUnread() {
			last[identity{scope: m.Scope, key: m.key()}] = m
		}
	}
	return slices.DeleteFunc(members, func(m *member) bool { return !m.isUnread() && last[identity{scope: m.Scope, key: m.key()}] != m })
}

// unpaired returns the old members that no current one is paired with.
func unpaired(old []*member, pairs map[*member]*member) []*member {
	isPaired := make(map[*member]bool, len(pairs))
	for _, was := range pairs {
		isPaired[was] = true
	}
	return slices.DeleteFunc(slices.Clone(old), func(m *member) bool { return isPaired[m] })
}

// pairMoved pairs the objects that have moved to another variant unchanged, where several have one name.
func pairMoved(old, current []*member, pairs map[*member]*member) {
	leaving := map[object.Key][]*member{}
	arriving := map[object.Key][]*member{}
	for _, m := range unpaired(old, pairs) {
		if !m.isUnread() {
			leaving[m.key()] = append(leaving[m.key()], m)
		}
	}
	for _, m := range current {
		if pairs[m] == nil && !m.isUnread() {
			arriving[m.key()] = append(arriving[m.key()], m)
		}
	}
	for key, candidates := range leaving {
		for _, was := range candidates {
			i := slices.IndexFunc(arriving[key], func(m *member) bool {
				return pairs[m] == nil && reflect.DeepEqual(m.revision.Object, was.revision.Object)
			})
			if i >= 0 {
				pairs[arriving[key][i]] = was
			}
		}
	}
}

// settle tells each object its earlier revision, or why it has none, and what becomes of one that has no later one.
func (s *sides) settle(old, current []*member, pairs map[*member]*member, unrendered *render.Comparison) {
	oldGaps, currentGaps := gapsOf(old), gapsOf(current)
	for _, m := range current {
		if was := pairs[m]; was != nil {
			m.Old = was.Object
		} else {
			m.IsUncertain = oldGaps.mayHide(m) || unrendered.MayHide(m.entry.Root, m.entry.Written.FileName)
		}
	}
	for _, m := range unpaired(old, pairs) {
		m.IsUncertain = currentGaps.mayHide(m) || unrendered.MayHide(m.entry.Root, m.entry.Written.FileName)
		if m.Made == nil {
			m.Kept = s.currentRoots.Keeps(m.revision.Object, m.entry.Root)
		}
		if file := s.leftBehind[m.entry]; file != "" {
			m.GoesIf = "unless something else applies " + file
		} else if unrendered.MayKeep(m.entry.Root) {
			m.GoesIf = "unless it is in the part that was not rendered"
		}
	}
}

// gaps are the objects that were not decoded or not rendered, by their kind's name, since its group may be the mistake.
type gaps map[string]bool

func gapsOf(members []*member) gaps {
	found := gaps{}
	for _, m := range members {
		if m.hasGap() && !m.isSource() {
			found[m.key().String()] = true
		}
	}
	return found
}

func (g gaps) mayHide(m *member) bool {
	if m.Made != nil {
		return g[object.KeyOf(m.Made.Rendering.Cluster).String()]
	}
	return g[m.key().String()]
}
