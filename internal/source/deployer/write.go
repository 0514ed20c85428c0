package deployer

import (
	"cmp"

	"github.com/capz-armguard/armguard/internal/plan"
)

// Write is how a deployer applies an object of the new revision.
type Write struct {
	// Ignored says why the object is not applied, and IgnoredIfPresent why it is only ever created.
	Ignored, IgnoredIfPresent string
	// Condition is set if it is not applied yet.
	Condition string
	// Forced is the fate of the stored object if the API server finds the new one invalid.
	Forced plan.Fate
}

// KeptByAnyTool says why an object may stay whose deployer is not known, or returns "".
func KeptByAnyTool(obj *Object) string {
	return cmp.Or(keptFromFlux(obj), keptFromHelm(obj), keptFromArgo(obj, pruneOption))
}
