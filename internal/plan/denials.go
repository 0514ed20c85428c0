package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/denials"
)

// This file is about the changes that Azure Policy refuses.

func refusing(all []denials.Denial) []denials.Denial {
	return slices.DeleteFunc(all, func(d denials.Denial) bool { return !d.IsCertain() })
}

// denialsOfPut are those of the request that carries the resource.
func (r *resource) denialsOfPut() []denials.Denial {
	sent := cmp.Or(r.Parent, r.Request)
	if !r.definedIn.HeedsAzurePolicy || r.isStandIn || sent.Sender == "" || !sent.IsSent() {
		return nil
	}
	return denials.OfPut(r.definedIn.Node, sent)
}

// noteMissing says once that some assignments could not be evaluated.
func (c *comparison) noteMissing(found []denials.Denial) {
	if problem, remedy := denials.Missing(found); problem != "" && !c.lacksDefinitions {
		c.notes, c.lacksDefinitions = append(c.notes, redact.Message("Azure Policy may refuse more: "+problem+"; "+remedy)), true
	}
}

// denyWrites judges each request as a whole, as Azure does. So an edit is refused even if what is denied was there before.
func (c *comparison) denyWrites() {
	for _, change := range c.changes {
		if change.Action != Create && change.Action != Update && change.Action != Roll {
			continue
		}
		found := change.resource.denialsOfPut()
		c.noteMissing(found)
		if found = refusing(found); len(found) == 0 {
			continue
		}
		if change.Action == Roll {
			change.Attempts = Roll
		}
		change.Action, change.Reason, change.Machines = Refused, "", 0
		for _, d := range found {
			change.addReason(fmt.Sprintf("%s denies %s%s; %s [%s]", d.Assignment(), d.Resource(), d.Explanation(), d.Remedy(), denials.RuleID))
		}
		for i := range change.Fields {
			change.Fields[i].IsUnknown = false
		}
	}
}

// denyDeletions applies the effect denyAction. It comes last, so that a refused deletion keeps its risks and still breaks a protect
// label. Whatever may be deleted after all stays a deletion.
func (c *comparison) denyDeletions() {
	deletions := slices.DeleteFunc(slices.Clone(c.changes), func(change *Change) bool { return change.Action != Delete && change.Action != Replace })
	if !slices.ContainsFunc(deletions, func(change *Change) bool { return change.resource.definedIn.HeedsAzurePolicy }) {
		return
	}
	// A container comes before what it holds.
	slices.SortStableFunc(deletions, func(a, b *Change) int { return len(a.resource.place()) - len(b.resource.place()) })
	inGroups := guardsOfGroups(deletions)
	gone := deletedPlaces{}
	for _, change := range deletions {
		// Azure Policy keeps no resource from going with its parent.
		if containerOf(change.resource, gone) == nil {
			c.denyDeletion(change, inGroups[change])
		}
		if change.Action != Refused {
			gone.add(change)
		}
	}
	// A node group may be named more briefly than its cluster, and so come before it.
	for _, change := range deletions {
		if change.Action != Refused && change.resource.Sender == "" && change.cause != nil && change.cause.Action == Refused {
			change.refuseDeletion(heldWith(change.cause))
		}
	}
}

// guardsOfGroups returns, for the deletion of each group, what keeps a resource in it from going too.
func guardsOfGroups(deletions []*Change) map[*Change][]denials.Denial {
	groups, guards := deletedPlaces{}, map[*Change][]denials.Denial{}
	for _, change := range deletions {
		res := change.resource
		switch group := containerOf(res, groups); {
		case res.Type == armid.ResourceGroup:
			groups.add(change)
		case group != nil && res.hasOwnDeletion() && res.sharesSubscription(group.resource):
			guards[group] = append(guards[group], denials.OfDeleteWithGroup(res.definedIn.Node, res.Request)...)
		}
	}
	return guards
}

func (r *resource) hasOwnDeletion() bool {
	return r.definedIn.HeedsAzurePolicy && !r.isStandIn && r.Sender != "" && r.Parent == nil
}

// denyDeletion is for a resource that is not deleted with anything that holds it.
func (c *comparison) denyDeletion(change *Change, ofContents []denials.Denial) {
	res := change.resource
	switch {
	case change.cause != nil && change.cause.Action == Refused && c.staysByItself(res):
		change.refuseDeletion(heldWith(change.cause))
		return
	case !res.hasOwnDeletion() || change.isScaling && res.Type != armid.VirtualMachine:
		return
	}
	found := append(denials.OfDelete(res.definedIn.Node, res.Request), ofContents...)
	c.noteMissing(found)
	for _, d := range found {
		switch {
		case d.IsCertain():
			change.refuseDeletion(fmt.Sprintf("%s denies the deletion of %s%s [%s]", d.Assignment(), d.Resource(), d.Explanation(), denials.RuleID))
		case d.Refuses(), d.Unknown != nil && !d.LacksDefinition() && d.Rule.IsEnforced():
			change.addReason(fmt.Sprintf("%s may deny the deletion of %s", d.Assignment(), d.Resource()))
		}
	}
}

// staysByItself is true of a resource that gets no DELETE of its own.
func (c *comparison) staysByItself(res *resource) bool {
	if res.ASO != nil && (!res.isManagedAtDeletion() || !aso.CanDelete(res.ASO)) {
		return true
	}
	return res.definedIn.successor != nil && c.deletedWith(res.definedIn) == nil && (res.ASO == nil || res.ASO.EmbeddedIn == nil)
}

func heldWith(cause *Change) string {
	return fmt.Sprintf("Azure Policy denies the deletion of %s", describe(cause.resource))
}

func (c *Change) refuseDeletion(reason string) {
	if c.Action != Refused {
		c.Action, c.Attempts = Refused, c.Action
	}
	c.addReason(reason)
}
