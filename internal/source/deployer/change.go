package deployer

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Change is the deployers of two revisions. It is not safe for concurrent use.
type Change struct {
	old, current *holders
	// losesNamespace is for a Namespace that no deployer has applied.
	losesNamespace func(cluster, name string) bool
	own            map[*Deployer]Fate
}

// NewChange takes deployers whose Next and Previous are set.
func NewChange(old, current []*Deployer, losesNamespace func(cluster, name string) bool) *Change {
	return &Change{old: &holders{deployers: old}, current: &holders{deployers: current}, losesNamespace: losesNamespace, own: map[*Deployer]Fate{}}
}

// OwnFate is that of a deployer of the old revision itself.
func (c *Change) OwnFate(d *Deployer) Fate {
	if fate, isKnown := c.own[d]; isKnown {
		return fate
	}
	c.own[d] = Fate{} // It may apply the Namespace that it is in.
	var fate Fate
	switch kept := KeptByAnyTool(&d.Object); {
	case d.Parent != nil:
		fate = c.FateOf(d.Parent, d.Key)
	case d.Next != nil:
	case kept != "":
		fate = left(kept)
	case d.Has(d.Key) && d.Stale() == nil:
		// Only it could prune itself, and it cannot sync without its folder.
		fate = Fate{Outcome: Deleted, Condition: fmt.Sprintf("if someone deletes %s in the cluster", d)}
	case d.MovedTo != "":
		fate = Fate{Outcome: Deleted, Condition: fmt.Sprintf("unless %s and %s are applied as one", d.Cluster, d.MovedTo)}
	default:
		fate = Fate{Outcome: Deleted}
	}
	if fate.Outcome == Deleted {
		fate.Reason = cmp.Or(fate.Reason, d.String()+" is removed")
	}
	c.own[d] = fate
	c.own[d] = fate.orWorse(c.NamespaceFate(d.Cluster, d.Namespace))
	return c.own[d]
}

// NamespaceFate is a deletion if the change deletes a Namespace, with all that is in it.
func (c *Change) NamespaceFate(cluster, name string) Fate {
	var fate Fate
	if c.losesNamespace(cluster, name) {
		fate.Outcome = Deleted
	}
	key := object.Key{Kind: object.NamespaceKind, Name: name}
	for _, holder := range c.old.of(cluster, key) {
		fate = fate.orWorse(c.FateOf(holder, key))
	}
	fate.Reason = key.String() + " is deleted"
	return fate
}

// FateOf is for an object that a deployer of the old revision applies.
func (c *Change) FateOf(d *Deployer, key object.Key) Fate {
	own := c.OwnFate(d)
	if own.Outcome != Deleted && d.Next != nil && d.Next.Failure == "" && !d.Next.isEdited() {
		return atAnyCommit(d.Next, key)
	}
	obj := cmp.Or(d.find(key), &Object{Key: key})
	var fate Fate
	switch {
	case own.Outcome == Deleted:
		fate = c.atDeletion(d, d, own, obj)
		if d.Next != nil && !own.isCertainDeletion() {
			fate = fate.orWorse(c.atSync(d, obj)).orWorse(c.atDeletion(d, d.Next, own, obj))
		}
		if fate.Outcome != Deleted {
			fate = fate.orWorse(c.beforeOwnUpdate(d, obj))
		}
	case d.Next == nil:
		fate = c.whileLeftBehind(d, own, obj)
	default:
		fate = c.atSync(d, obj)
	}
	if fate.Outcome == Left {
		for _, heir := range c.heirs(d, key) {
			fate = fate.orWorse(heir.tool.upgrade(obj, heir.find(key)))
		}
	}
	return fate
}

// isEdited is for a deployer of the new revision.
func (d *Deployer) isEdited() bool {
	return d.hasNewObjects() || d.hasNewSettings() || !sameTexts(d.Chart.Texts, d.Previous.Chart.Texts)
}

// atDeletion goes by the spec of by, which is d in either revision.
func (c *Change) atDeletion(d, by *Deployer, own Fate, obj *Object) Fate {
	fate := by.tool.finalize(obj)
	if fate.Outcome != Deleted {
		return fate
	}
	fate.Reason = own.Reason
	// The steps that keep the deployer keep its objects too.
	if d.Next != nil {
		fate.Remedy = cmp.Or(own.Remedy, fate.Remedy)
	}
	return c.unlessTakenOver(d, obj, fate.when(own.Condition))
}

// atSync is for a deployer that the new revision has too.
func (c *Change) atSync(d *Deployer, obj *Object) Fate {
	next := d.Next
	switch {
	case next.Failure != "":
		return Fate{Outcome: Held}
	case next.Destination == d.Destination:
		return c.inSameCluster(d, obj)
	}
	if fate := c.inSameCluster(d, obj); fate.Outcome == Deleted {
		return fate.when(fmt.Sprintf("if the old and the new destination of %s are one cluster", d))
	}
	return left(d.String() + " now applies to another cluster, and deletes nothing in the first")
}

func (c *Change) inSameCluster(d *Deployer, obj *Object) Fate {
	next := d.Next
	if fate, isReinstalled := reinstall(d, obj); isReinstalled {
		return fate
	}
	var fate Fate
	if still := next.find(obj.Key); still != nil {
		fate = next.tool.upgrade(obj, still)
	} else {
		fate = c.prune(d, next, obj)
	}
	switch {
	case bytes.Equal(d.spec, next.spec):
	case fate.Outcome != Deleted:
		fate = fate.orWorse(c.beforeOwnUpdate(d, obj))
	case d.Kind == Kustomization && d.tool.prune(obj).Outcome == Left && d.losesWhileStale(obj):
		// It then drops the object from its inventory.
		fate = fate.when("unless it syncs before its own change is applied")
	}
	return fate
}

// prune is for an object that by, which is d in either revision, no longer has.
func (c *Change) prune(d, by *Deployer, obj *Object) Fate {
	fate, heirs := by.tool.prune(obj), c.heirs(d, obj.Key)
	if fate.Outcome != Deleted || len(heirs) == 0 {
		return fate
	}
	if k, isKustomization := by.tool.(*kustomization); isKustomization && slices.ContainsFunc(heirs, k.waitsFor) {
		return left(by.String() + " waits for the one that takes it over")
	}
	fate.Reason = fmt.Sprintf("%s no longer applies %s", d, obj)
	// An upgrade does not look at who owns what it deletes.
	if d.Kind == HelmRelease {
		return fate
	}
	return c.unlessTakenOver(d, obj, fate)
}

// beforeOwnUpdate is the race in which a deployer sees the new commit before its own new spec, or its removal, has been applied.
func (c *Change) beforeOwnUpdate(d *Deployer, obj *Object) Fate {
	var fate Fate
	if d.isSuspended {
		return fate
	}
	if d.losesWhileStale(obj) {
		fate = d.tool.prune(obj)
		fate.Reason = fmt.Sprintf("%s does not find it in the new files with its old spec", d)
	}
	if fate = fate.orWorse(reinstallWhileStale(d, obj)).when("if it syncs before its own change is applied"); fate.Outcome != Deleted {
		return Fate{}
	}
	fate.IsAccident = true
	fate.Remedy = fmt.Sprintf("merge the change to %s first, and take away what its old spec reads in a later change", d)
	return fate
}

// losesWhileStale reports whether a deployer of the old revision does not get an object from the new files.
func (d *Deployer) losesWhileStale(obj *Object) bool {
	stale := d.Stale()
	return stale != nil && !stale.Has(obj.Key) && (d.Chart.Packaging != AtNewVersion || stale.Chart.Version != d.Chart.Version)
}

// whileLeftBehind is for a deployer that stays in the cluster as it is, and goes on applying the new files.
func (c *Change) whileLeftBehind(d *Deployer, own Fate, obj *Object) Fate {
	if d.losesWhileStale(obj) {
		if fate := c.prune(d, d, obj); fate.Outcome == Deleted {
			fate.Reason = d.String() + " stays in the cluster, and no longer finds it"
			return fate
		}
	}
	if own.Outcome == Left {
		return left(d.String() + " stays, since " + own.Reason)
	}
	return Fate{Outcome: Held}
}

// unlessTakenOver adds the race with another deployer. A tool spares an object that another deployer of its own kind has marked.
func (c *Change) unlessTakenOver(d *Deployer, obj *Object, fate Fate) Fate {
	if fate.Outcome != Deleted {
		return fate
	}
	heirs := slices.DeleteFunc(c.heirs(d, obj.Key), func(heir *Deployer) bool { return heir.Kind != d.Kind })
	switch {
	case len(heirs) == 0:
		return fate
	case IsKind(obj.Kind):
		// This becomes the condition of that deployer's own objects.
		return fate.when(fmt.Sprintf("unless %s takes over %s first", heirs[0], obj))
	}
	return fate.when(fmt.Sprintf("unless %s takes it over first", heirs[0]))
}

// heirs returns the other deployers that apply an object to the same cluster in the new revision.
func (c *Change) heirs(d *Deployer, key object.Key) []*Deployer {
	var heirs []*Deployer
	for _, holder := range c.current.of(d.Target, key) {
		if holder != d.Next && holder.Failure == "" {
			heirs = append(heirs, holder)
		}
	}
	return heirs
}

// WriteOf is for an object that a deployer of the new revision applies.
func (d *Deployer) WriteOf(obj *Object) Write { return d.tool.write(obj) }

// holders finds the deployers of one revision that apply an object.
type holders struct {
	deployers []*Deployer
	byKind    memo.Table[schema.GroupKind, map[placedKey][]*Deployer]
}

type placedKey struct {
	cluster string
	object.Key
}

func (h *holders) of(cluster string, key object.Key) []*Deployer {
	index := h.byKind.Get(key.Kind, func() map[placedKey][]*Deployer {
		index := map[placedKey][]*Deployer{}
		for _, d := range h.deployers {
			for held := range d.Inventory(key.Kind) {
				placed := placedKey{cluster: d.Target, Key: held}
				index[placed] = append(index[placed], d)
			}
		}
		return index
	})
	return index[placedKey{cluster: cluster, Key: key}]
}
