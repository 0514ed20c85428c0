package offline

import (
	"cmp"
	"slices"

	"github.com/capz-armguard/armguard/internal/rule"
)

// The most findings that are listed. Any more are only counted.
const (
	MaxFindingsPerObject = 1000
	MaxFindings          = 100_000
)

// limit cuts each entry's findings to the limits and returns what it has cut. Warnings go before any error does.
func limit(findings [][]*rule.Finding) (cut []*rule.Finding) {
	errorsLeft, warningsLeft := MaxFindings, MaxFindings
	for i, list := range findings {
		if len(list) > MaxFindingsPerObject {
			sortBySeverity(list)
			findings[i], cut = list[:MaxFindingsPerObject], append(cut, list[MaxFindingsPerObject:]...)
		}
		for _, f := range findings[i] {
			if f.Severity == rule.Error {
				warningsLeft--
			}
		}
	}
	for i, list := range findings {
		if len(list) > min(errorsLeft, warningsLeft) {
			sortBySeverity(list)
		}
		findings[i] = slices.DeleteFunc(list, func(f *rule.Finding) bool {
			left := &warningsLeft
			if f.Severity == rule.Error {
				left = &errorsLeft
			}
			if *left--; *left < 0 {
				cut = append(cut, f)
			}
			return *left < 0
		})
	}
	return cut
}

// sortBySeverity also makes the cut the same on every run: some findings come in the order of a map.
func sortBySeverity(findings []*rule.Finding) {
	paths := make(map[*rule.Finding]string, len(findings))
	for _, f := range findings {
		paths[f] = f.Path.String()
	}
	slices.SortStableFunc(findings, func(a, b *rule.Finding) int {
		x, y := paths[a], paths[b]
		// Shorter first puts the tenth item of a list after the ninth.
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}
