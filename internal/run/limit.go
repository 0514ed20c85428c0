package run

import (
	"cmp"
	"slices"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// The most findings that are listed. Any more are only counted.
const (
	MaxFindingsPerObject = 1000
	MaxFindings          = 100_000
)

// limit returns each entry's findings within the limits, and the rest. Warnings go before any error does.
func limit(findings [][]*check.Decision) (kept [][]*check.Decision, cut []*check.Decision) {
	errorCount := 0
	for _, list := range findings {
		errorCount += min(countErrors(list), MaxFindingsPerObject)
	}
	left := map[rule.Severity]int{rule.Error: MaxFindings, rule.Warning: MaxFindings - errorCount}

	kept = make([][]*check.Decision, len(findings))
	for i, list := range findings {
		for _, f := range worstFirst(list) {
			if len(kept[i]) < MaxFindingsPerObject && left[f.Severity] > 0 {
				left[f.Severity]--
				kept[i] = append(kept[i], f)
			} else {
				cut = append(cut, f)
			}
		}
	}
	return kept, cut
}

func countErrors(findings []*check.Decision) int {
	count := 0
	for _, f := range findings {
		if f.Severity == rule.Error {
			count++
		}
	}
	return count
}

// worstFirst also makes the cut the same on every run: some findings come in the order of a map.
func worstFirst(findings []*check.Decision) []*check.Decision {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *check.Decision) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), fieldpath.Compare(a.Path, b.Path))
	})
}
