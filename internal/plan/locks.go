package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file is about the changes that a lock refuses.

// applyLocks comes after the risks, for the same reason as denyDeletions.
func (c *comparison) applyLocks() {
	var held []*Change
	for _, each := range c.changes {
		lock, outdated := c.lockAgainst(each)
		switch {
		case lock == nil:
		case !outdated.IsZero():
			each.addReason(fmt.Sprintf("%s would refuse it, if that is still there as on %s", lock, facts.DateOf(outdated)))
		case each.Action == Create, each.Action == Update:
			each.Action, each.Reason, each.Machines = Refused, fmt.Sprintf("%s refuses it", lock), 0
			each.Remedy = removeLock(lock)
		default:
			each.refuseDeletion(fmt.Sprintf("%s refuses it", lock))
			each.Remedy, held = cmp.Or(each.Remedy, removeLock(lock)), append(held, each)
		}
	}
	// What goes only with a resource that stays, stays too.
	for ; len(held) > 0; held = held[1:] {
		for _, each := range c.changes {
			if each.cause == held[0] && each.Action == Delete && (each.resource.Sender == "" || c.staysByItself(each.resource)) {
				each.refuseDeletion("a lock refuses the deletion of " + describe(held[0].resource))
				held = append(held, each)
			}
		}
	}
}

func removeLock(lock *facts.Lock) string {
	return "if it is meant, first remove the lock with `az lock delete --ids " + printable.ShellWord(redact.ID(lock.ID)) + "`"
}

// lockAgainst returns the first that refuses a change, or nil.
func (c *comparison) lockAgainst(each *Change) (_ *facts.Lock, outdated time.Time) {
	res := each.resource
	azure, subscription, isKnown := res.azure()
	if !isKnown || !slices.Contains([]Action{Create, Update, Roll, Delete, Replace}, each.Action) {
		return nil, outdated
	}
	locks := azure.Locks(subscription, sent.GroupIn(res.id))
	if locks.Problem != nil {
		if note := fmt.Sprintf("a lock in the subscription %s may refuse more, since %v", subscription, locks.Problem); !locks.IsMissing() && !slices.Contains(c.notes, note) {
			c.notes = append(c.notes, note)
		}
		return nil, outdated
	}
	// AKS deletes a pool's machines in its node group, for a write of the pool.
	isOfMachines := each.isScaling || each.Action == Roll
	deletes := each.Action != Create && each.Action != Update && (!isOfMachines || res.Type == armid.VirtualMachine || res.Type == armid.ScaleSet)
	for _, lock := range locks.Value.Value {
		isAbove, isInside := facts.Covers(lock.Scope(), res.id), facts.Covers(res.id, lock.Scope())
		if isAbove && (deletes || lock.StopsWrites()) || isInside && deletes && !isOfMachines {
			return lock, locks.Outdated
		}
	}
	return nil, outdated
}
