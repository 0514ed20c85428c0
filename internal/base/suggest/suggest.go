// Package suggest finds the known names that a mistyped one was probably meant to be.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidates at the smallest edit distance from typed, ignoring letter case, in sorted
// order. It returns none if even those are too far off to be a slip.
func Nearest(typed string, candidates []string) []string {
	typed = strings.ToLower(typed)
	limit := max(2, len(typed)/3)
	var nearest []string
	for _, candidate := range candidates {
		if gap := len(candidate) - len(typed); gap > limit || -gap > limit {
			continue
		}
		distance := levenshtein.ComputeDistance(typed, strings.ToLower(candidate))
		if distance > limit || distance >= len(candidate) {
			continue
		}
		if distance < limit {
			limit, nearest = distance, nil
		}
		nearest = append(nearest, candidate)
	}
	slices.Sort(nearest)
	return slices.Compact(nearest)
}

// DidYouMean phrases the nearest candidates as a question. Without any it returns otherwise.
func DidYouMean(typed string, candidates []string, otherwise string) string {
	return cmp.Or(Question(Nearest(typed, candidates)), otherwise)
}

// Question asks about the first few names, or returns "" for none.
func Question(names []string) string {
	const most = 3
	if len(names) == 0 {
		return ""
	}
	quoted := make([]string, min(most, len(names)))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%q", names[i])
	}
	return "did you mean " + strings.Join(quoted, " or ") + "?"
}
