package plan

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

// Fate is what a deployer does with an object, and why. With the zero value, one that the new revision lacks is pruned.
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

// Leave is the fate of an object that stays for a reason.
func Leave(reason string) Fate { return Fate{Outcome: Left, Reason: reason} }

// When adds a condition to a deletion.
func (f Fate) When(condition string) Fate {
	if f.Outcome == Deleted {
		f.Condition = JoinConditions(f.Condition, condition)
	}
	return f
}

// IsCertainDeletion is true of one without a condition.
func (f Fate) IsCertainDeletion() bool { return f.Outcome == Deleted && f.Condition == "" }

// OrWorse returns the other fate if that is a deletion, and a more certain one.
func (f Fate) OrWorse(other Fate) Fate {
	if other.Outcome == Deleted && f.Outcome != Deleted || other.IsCertainDeletion() && !f.IsCertainDeletion() {
		return other
	}
	return f
}

// whyLeft is empty unless the object stays.
func (f Fate) whyLeft() string {
	if f.Outcome != Left {
		return ""
	}
	return f.Reason
}
