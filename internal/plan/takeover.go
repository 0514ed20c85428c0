package plan

import (
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/arm/change"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/request"
)

// findTakeovers turns a creation into an update where another object has the resource already. Azure's PUT overwrites it.
func (c *comparison) findTakeovers() {
	leaving := map[*resource]*Change{}
	for _, each := range c.changes {
		if each.isRemoval() || each.Action == Replace {
			leaving[each.resource] = each
		}
	}
	merged := map[*Change]bool{}
	for _, created := range slices.Clone(c.changes) {
		is := created.resource
		// CAPZ leaves alone a group or a network that it finds.
		if created.Action != Create || is.isStandIn || is.isOfEachMachine() || is.Lifecycle == request.CreateIfMissing {
			continue
		}
		was := c.holderOf(is, leaving)
		switch {
		case was == nil:
		case !was.sharesSubscription(is):
			created.Condition = JoinConditions(created.Condition, fmt.Sprintf("unless it is in the subscription of %s, which has this name there", was.definedIn))
		case leaving[was] != nil:
			merged[created] = true
			leaving[was].addReason(is.definedIn.String() + " takes it over")
			c.overwrite(was, is)
		default:
			merged[created] = true
			taken := c.editOf(is.at(was.id), Update)
			taken.Reason = fmt.Sprintf("this is a takeover: %s manages it already, and from now on each overwrites the other, and deletes it with itself", was.definedIn)
			taken.markTakeover()
			c.overwrite(was, is)
		}
	}
	c.changes = slices.DeleteFunc(c.changes, func(each *Change) bool { return merged[each] })
}

func (c *Change) markTakeover() {
	c.addRisks([]change.Risk{change.Access})
	c.Remedy = "give it another name in Azure"
	if c.resource.ASO != nil {
		c.Remedy += ", or the annotation `" + object.ReconcilePolicyAnnotation + ": skip` to only read it"
	}
}

// holderOf returns the resource of the old revision that stays in Azure and may be the same, or nil.
func (c *comparison) holderOf(is *resource, leaving map[*resource]*Change) (found *resource) {
	for _, was := range c.old.same(is) {
		holder, isLetGo := was.definedIn, leaving[was] != nil && leaving[was].Action == Detach
		// A second deployer may apply the same object.
		isItself := holder.key() == is.definedIn.key() && holder.Scope == is.definedIn.Scope
		isKept := leaving[was] == nil && holder.successor != nil && holder.successor != is.definedIn && !isItself && was.isWritten()
		switch {
		case holder.IsUnreached || !isKept && !isLetGo:
		case was.sharesSubscription(is):
			return was
		case isKept:
			found = was
		}
	}
	return found
}

// overwrite adds what differs between the requests of two objects for one resource.
func (c *comparison) overwrite(was, is *resource) {
	own := &edits{}
	from := sources{was.definedIn.key(): own, is.definedIn.key(): own}
	if was.ASO != nil && is.ASO != nil {
		own.compareASO(was.ASO, is.ASO)
		compareBodies(was, is.at(was.id), from, own, nil)
	} else {
		compareBodies(was, is.at(was.id), from, own, func(d difference) bool { return d.path == nil })
	}
	// The two may name their owner and their references in other ways, to the same effect.
	for _, e := range own.all {
		e.isListed = true
	}
	c.report(is.definedIn, own.all)
}
