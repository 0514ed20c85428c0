package render

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/files/inputs"
	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/model/plan"
)

// This file finds what was not rendered in two revisions, and whether going from one to the other touches it.

// Input is all that was read of one revision.
type Input struct {
	// Results is empty for what a cluster holds.
	Results    []Result
	Unreadable []*manifest.Error
	// Namespaces holds, for the name of each Namespace, the roots that apply it. That is nil for a loose file.
	Namespaces map[string][]*Root
}

// Comparison is what Compare has found.
type Comparison struct {
	// Unseen has each deployer or source that was not wholly rendered, or that is pointed at other content.
	Unseen []plan.Unseen

	// hiding are the producers whose objects the other revision may have too, though it does not show them.
	hiding sets.Set[*producer]
	// doubted are those of the old revision that the current one has only in part.
	doubted sets.Set[*producer]
	byRoot  map[*Root]*producer
	// hiddenFolders start the names of the files of such submodules.
	hiddenFolders []string
}

// Compare leaves out the deployers and sources whose address matches a pattern of unrelated.
func Compare(ctx context.Context, old, current Input, unrelated []string) (*Comparison, error) {
	before, after, err := newSides(ctx, old, current)
	if err != nil {
		return nil, err
	}
	c := &Comparison{hiding: sets.New[*producer](), doubted: sets.New[*producer](), byRoot: map[*Root]*producer{}}
	for _, p := range slices.Concat(before.producers, after.producers) {
		for _, root := range p.roots {
			c.byRoot[root] = p
		}
	}
	for _, both := range pairProducers(before.producers, after.producers) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !wildcard.MatchAny(unrelated, plan.Address(both.latest().object)) {
			c.add(both)
		}
	}
	slices.SortStableFunc(c.Unseen, func(a, b plan.Unseen) int {
		return cmp.Or(strings.Compare(plan.Address(a.Object), plan.Address(b.Object)), strings.Compare(a.Root, b.Root))
	})
	return c, nil
}

// MayHide reports whether an object that only one revision shows may be in the other too, in a part that was not
// rendered. root is what applies it, and nil for one in a loose file.
func (c *Comparison) MayHide(root *Root, file string) bool {
	return c.isBelow(root, c.hiding) || slices.ContainsFunc(c.hiddenFolders, func(folder string) bool { return strings.HasPrefix(file, folder) })
}

// MayKeep reports whether an object that a root of the old revision applied, and that seems removed, may be in the part
// of the current one that was not rendered.
func (c *Comparison) MayKeep(root *Root) bool { return c.isBelow(root, c.doubted) }

func (c *Comparison) isBelow(root *Root, producers sets.Set[*producer]) bool {
	for ; root != nil; root = root.parent() {
		if producers.Has(c.byRoot[root]) {
			return true
		}
	}
	return false
}

func (c *Comparison) add(both producerPair) {
	unseen := plan.Unseen{Object: both.latest().object, Root: both.latest().via}
	unseen.Fields, unseen.Reason = both.compare()
	if unseen.Reason == "" {
		return
	}
	c.Unseen = append(c.Unseen, unseen)
	if both.old == nil || both.current == nil {
		return
	}
	if both.current.leftOut != "" && unseen.IsTouched() {
		c.doubted.Insert(both.old)
	}
	if both.old.leftOut == both.current.leftOut {
		return
	}
	// If the input differs and some objects were rendered, the others may well be gone, and a plan must show that.
	for shown, other := range map[*producer]*producer{both.old: both.current, both.current: both.old} {
		if other.leftOut != "" && (other.isEmpty() || !unseen.IsTouched()) {
			c.hiding.Insert(shown)
			if shown.folder != "" {
				c.hiddenFolders = append(c.hiddenFolders, shown.folder)
			}
		}
	}
}

// producerPair is one producer in both revisions. Either may be nil.
type producerPair struct {
	old, current *producer
}

func (both producerPair) latest() *producer { return cmp.Or(both.current, both.old) }

// compare returns no reason if both revisions were rendered as they will be applied.
func (both producerPair) compare() (fields []plan.Field, reason string) {
	old, current := both.old, both.current
	switch {
	case (old == nil || current == nil) && both.latest().leftOut == "":
		return nil, ""
	case old == nil && current.side.other.isStored:
		return inputs.Diff(nil, current.own()), "its earlier input is not known, and it was not fully rendered: " + current.leftOut
	case old == nil:
		return inputs.Diff(nil, current.own()), "it is new, and was not fully rendered: " + current.leftOut
	case current == nil:
		return inputs.Diff(old.own(), nil), "it is removed, and was not fully rendered: " + old.leftOut
	case old.leftOut == "" && current.leftOut == "":
		if fields = inputs.Diff(old.assumptions(), current.assumptions()); len(fields) == 0 {
			return nil, ""
		}
		return fields, "it was rendered from the files here, which do not show what this makes it apply"
	}

	problem := "it was not fully rendered: " + current.leftOut
	if current.leftOut == "" {
		problem = "its earlier revision was not fully rendered: " + old.leftOut
	}
	onlyOverGaps := old.lacksOnlyResources() && current.lacksOnlyResources()
	before, after := old.read(onlyOverGaps), current.read(onlyOverGaps)
	if !onlyOverGaps {
		before.addFilesOf(after)
		after.addFilesOf(before)
	}
	fields = inputs.Diff(before.set, after.set)
	if fields = append(fields, inputs.Diff(old.lostNamespaces(), nil)...); len(fields) == 0 {
		return nil, "its input is unchanged, and " + problem
	}
	return fields, "its input changes, and " + problem
}

// pairProducers finds each producer's other revision: in the same place, or else in a group that has been renamed. One
// that goes between two groups that both stay is removed from the first.
func pairProducers(old, current []*producer) []producerPair {
	groupsOf := func(producers []*producer) sets.Set[string] {
		groups := sets.New[string]()
		for _, p := range producers {
			groups.Insert(p.group)
		}
		return groups
	}
	lasting := groupsOf(old).Intersection(groupsOf(current))
	arriving := map[string][]*producer{}
	for _, p := range current {
		arriving[p.key] = append(arriving[p.key], p)
	}

	var pairs []producerPair
	leaving := slices.Clone(old)
	for _, fits := range []func(a, b *producer) bool{
		func(a, b *producer) bool { return a.group == b.group && a.branch == b.branch },
		func(a, b *producer) bool { return a.group == b.group },
		func(a, b *producer) bool { return !lasting.HasAll(a.group, b.group) },
	} {
		leaving = slices.DeleteFunc(leaving, func(was *producer) bool {
			i := slices.IndexFunc(arriving[was.key], func(p *producer) bool { return fits(was, p) })
			if i >= 0 {
				pairs = append(pairs, producerPair{old: was, current: arriving[was.key][i]})
				arriving[was.key] = slices.Delete(arriving[was.key], i, i+1)
			}
			return i >= 0
		})
	}
	for _, was := range leaving {
		pairs = append(pairs, producerPair{old: was})
	}
	for _, p := range current {
		if slices.Contains(arriving[p.key], p) {
			pairs = append(pairs, producerPair{current: p})
		}
	}
	return pairs
}
