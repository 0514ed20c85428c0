package deployer

import (
	"cmp"

	"github.com/capz-armguard/armguard/internal/plan"
)

// Outcome is what becomes of an object of the old revision.
type Outcome int

const (
	// Applied is for an object that stays with its deployer, and gets the new revision's content.
	Applied Outcome = iota
	// Held is for one that stays as it is, since its deployer's sync fails.
	Held
	// Left is for one that stays in the cluster, though the deployer no longer has it in the files.
	Left
	// Deleted is for one that is deleted, whether or not something creates it again.
	Deleted
)

// Fate is an outcome with its reasons.
type Fate struct {
	Outcome Outcome
	// Reason is a clause that says why. It is empty for an object that is simply pruned.
	Reason string
	// Condition is set for a deletion that may not happen, or not yet.
	Condition string
	// Otherwise is the reason for which the object is left, if the files say that it is and the condition does not hold.
	Otherwise string
	// Remedy has the steps after which the same change deletes nothing.
	Remedy string
	// IsAccident is set if the change was evidently not meant to delete it, even where no file has it any more.
	IsAccident bool
}

func left(reason string) Fate { return Fate{Outcome: Left, Reason: reason} }

// when adds a condition to a deletion.
func (f Fate) when(condition string) Fate {
	if f.Outcome == Deleted {
		f.Condition = plan.JoinConditions(f.Condition, condition)
	}
	return f
}

func (f Fate) isCertainDeletion() bool { return f.Outcome == Deleted && f.Condition == "" }

// orWorse returns the other fate if that is a deletion, and a more certain one.
func (f Fate) orWorse(other Fate) Fate {
	if other.Outcome == Deleted && f.Outcome != Deleted || other.isCertainDeletion() && !f.isCertainDeletion() {
		return other
	}
	return f
}

// Write is how a deployer applies an object of the new revision.
type Write struct {
	// Ignored says why the object is not applied, and IgnoredIfPresent why it is only ever created.
	Ignored, IgnoredIfPresent string
	// Condition is set if it is not applied yet.
	Condition string
	// Forced is the fate of the stored object if the API server finds the new one invalid.
	Forced Fate
}

// KeptByAnyTool says why an object may stay whose deployer is not known, or returns "".
func KeptByAnyTool(obj *Object) string {
	return cmp.Or(keptFromFlux(obj), keptFromHelm(obj), keptFromArgo(obj, pruneOption))
}
