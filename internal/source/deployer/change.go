package deployer

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
)

// Change is the deployers of two revisions. It is not safe for concurrent use.
type Change struct {
	old, current *holders
	// losesNamespace is for a Namespace that no deployer has applied.
	losesNamespace func(cluster, name string) bool
	own            map[*Deployer]plan.Fate
}

// NewChange takes deployers whose Next and Previous are set.
func NewChange(old, current []*Deployer, losesNamespace func(cluster, name string) bool) *Change {
	return &Change{old: &holders{deployers: old}, current: &holders{deployers: current}, losesNamespace: losesNamespace, own: map[*Deployer]plan.Fate{}}
}

// OwnFate is that of a deployer of the old revision itself.
func (c *Change) OwnFate(d *Deployer) plan.Fate {
	if fate, isKnown := c.own[d]; isKnown {
		return fate
	}
	c.own[d] = plan.Fate{} // It may apply the Namespace that it is in.
	var fate plan.Fate
	switch kept := KeptByAnyTool(&d.Object); {
	case d.Parent != nil:
		fate = c.FateOf(d.Parent, d.Key)
	case d.Next != nil:
	case kept != "":
		fate = plan.Leave(kept)
	case d.Has(d.Key) && d.Stale() == nil:
		// Only it could prune itself, and it cannot sync without its folder.
		fate = plan.Fate{Outcome: plan.Deleted, Condition: fmt.Sprintf("if someone deletes %s in the cluster", d)}
	case d.MovedTo != "":
		fate = plan.Fate{Outcome: plan.Deleted, Condition: fmt.Sprintf("unless %s and %s are applied as one", d.Cluster, d.MovedTo)}
	default:
		fate = plan.Fate{Outcome: plan.Deleted}
	}
	if fate.Outcome == plan.Deleted {
		fate.Reason = cmp.Or(fate.Reason, d.String()+" is removed")
	}
	c.own[d] = fate
	c.own[d] = fate.OrWorse(c.NamespaceFate(d.Cluster, d.Namespace))
	return c.own[d]
}

// NamespaceFate is a deletion if the change deletes a Namespace, with all that is in it.
func (c *Change) NamespaceFate(cluster, name string) plan.Fate {
	var fate plan.Fate
	if c.losesNamespace(cluster, name) {
		fate.Outcome = plan.Deleted
	}
	key := object.Key{Kind: object.NamespaceKind, Name: name}
	for _, holder := range c.old.of(cluster, key) {
		fate = fate.OrWorse(c.FateOf(holder, key))
	}
	fate.Reason = key.String() + " is deleted"
	return fate
}

// FateOf is for an object that a deployer of the old revision applies.
func (c *Change) FateOf(d *Deployer, key object.Key) plan.Fate {
	own := c.OwnFate(d)
	if own.Outcome != plan.Deleted && d.Next != nil && d.Next.Failure == "" && !d.Next.isEdited() {
		return atAnyCommit(d.Next, key)
	}
	obj := cmp.Or(d.find(key), &Object{Key: key})
	var fate plan.Fate
	switch {
	case own.Outcome == plan.Deleted:
		fate = c.atDeletion(d, d, own, obj)
		if d.Next != nil && !own.IsCertainDeletion() {
			fate = fate.OrWorse(c.atSync(d, obj)).OrWorse(c.atDeletion(d, d.Next, own, obj))
		}
		if fate.Outcome != plan.Deleted {
			fate = fate.OrWorse(c.beforeOwnUpdate(d, obj))
		}
	case d.Next == nil:
		fate = c.whileLeftBehind(d, own, obj)
	default:
		fate = c.atSync(d, obj)
	}
	if fate.Outcome == plan.Left {
		for _, heir := range c.heirs(d, key) {
			fate = fate.OrWorse(heir.tool.upgrade(obj, heir.find(key)))
		}
	}
	return fate
}

// isEdited is for a deployer of the new revision.
func (d *Deployer) isEdited() bool {
	return d.hasNewObjects() || d.hasNewSettings() || !sameTexts(d.Chart.Texts, d.Previous.Chart.Texts)
}

// atDeletion goes by the spec of by, which is d in either revision.
func (c *Change) atDeletion(d, by *Deployer, own plan.Fate, obj *Object) plan.Fate {
	fate := by.tool.finalize(obj)
	if fate.Outcome != plan.Deleted {
		return fate
	}
	fate.Reason = own.Reason
	// The steps that keep the deployer keep its objects too.
	if d.Next != nil {
		fate.Remedy = cmp.Or(own.Remedy, fate.Remedy)
	}
	return c.unlessTakenOver(d, obj, fate.When(own.Condition))
}

// atSync is for a deployer that the new revision has too.
func (c *Change) atSync(d *Deployer, obj *Object) plan.Fate {
	next := d.Next
	switch {
	case next.Failure != "":
		return plan.Fate{Outcome: plan.Held}
	case next.Destination == d.Destination:
		return c.inSameCluster(d, obj)
	}
	if fate := c.inSameCluster(d, obj); fate.Outcome == plan.Deleted {
		return fate.When(fmt.Sprintf("if the old and the new destination of %s are one cluster", d))
	}
	return plan.Leave(d.String() + " now applies to another cluster, and deletes nothing in the first")
}

func (c *Change) inSameCluster(d *Deployer, obj *Object) plan.Fate {
	next := d.Next
	if fate, isReinstalled := reinstall(d, obj); isReinstalled {
		return fate
	}
	var fate plan.Fate
	if still := next.find(obj.Key); still != nil {
		fate = next.tool.upgrade(obj, still)
	} else {
		fate = c.prune(d, next, obj)
	}
	switch {
	case bytes.Equal(d.spec, next.spec):
	case fate.Outcome != plan.Deleted:
		fate = fate.OrWorse(c.beforeOwnUpdate(d, obj))
	case d.Kind == Kustomization && d.tool.prune(obj).Outcome == plan.Left && d.losesWhileStale(obj):
		// It then drops the object from its inventory.
		fate = fate.When("unless it syncs before its own change is applied")
	}
	return fate
}

// prune is for an object that by, which is d in either revision, no longer has.
func (c *Change) prune(d, by *Deployer, obj *Object) plan.Fate {
	fate, heirs := by.tool.prune(obj), c.heirs(d, obj.Key)
	if fate.Outcome != plan.Deleted || len(heirs) == 0 {
		return fate
	}
	if k, isKustomization := by.tool.(*kustomization); isKustomization && slices.ContainsFunc(heirs, k.waitsFor) {
		return plan.Leave(by.String() + " waits for the one that takes it over")
	}
	fate.Reason = fmt.Sprintf("%s no longer applies %s", d, obj)
	// An upgrade does not look at who owns what it deletes.
	if d.Kind == HelmRelease {
		return fate
	}
	return c.unlessTakenOver(d, obj, fate)
}

// beforeOwnUpdate is the race in which a deployer sees the new commit before its own new spec, or its removal, has been applied.
func (c *Change) beforeOwnUpdate(d *Deployer, obj *Object) plan.Fate {
	var fate plan.Fate
	if d.isSuspended {
		return fate
	}
	if d.losesWhileStale(obj) {
		fate = d.tool.prune(obj)
		fate.Reason = fmt.Sprintf("%s does not find it in the new files with its old spec", d)
	}
	if fate = fate.OrWorse(reinstallWhileStale(d, obj)).When("if it syncs before its own change is applied"); fate.Outcome != plan.Deleted {
		return plan.Fate{}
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
func (c *Change) whileLeftBehind(d *Deployer, own plan.Fate, obj *Object) plan.Fate {
	if d.losesWhileStale(obj) {
		if fate := c.prune(d, d, obj); fate.Outcome == plan.Deleted {
			fate.Reason = d.String() + " stays in the cluster, and no longer finds it"
			return fate
		}
	}
	if own.Outcome == plan.Left {
		return plan.Leave(d.String() + " stays, since " + own.Reason)
	}
	return plan.Fate{Outcome: plan.Held}
}

// unlessTakenOver adds the race with another deployer. A tool spares an object that another deployer of its own kind has marked.
func (c *Change) unlessTakenOver(d *Deployer, obj *Object, fate plan.Fate) plan.Fate {
	if fate.Outcome != plan.Deleted {
		return fate
	}
	heirs := slices.DeleteFunc(c.heirs(d, obj.Key), func(heir *Deployer) bool { return heir.Kind != d.Kind })
	switch {
	case len(heirs) == 0:
		return fate
	case IsKind(obj.Kind):
		// This becomes the condition of that deployer's own objects.
		return fate.When(fmt.Sprintf("unless %s takes over %s first", heirs[0], obj))
	}
	return fate.When(fmt.Sprintf("unless %s takes it over first", heirs[0]))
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
