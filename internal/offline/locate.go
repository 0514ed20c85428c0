package offline

import (
	"cmp"
	"slices"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/rule"
)

type locatedFinding struct {
	*rule.Finding
	field string
	spot  manifest.Spot
}

// locate places each entry's findings and sorts them. The entries of one chunk go together, so that it is parsed once.
func (s *Set) locate(findings [][]*rule.Finding) [][]locatedFinding {
	var starts []int
	for i, entry := range s.Entries {
		if i == 0 || entry.Origin.Chunk != s.Entries[i-1].Origin.Chunk {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(s.Entries))

	located := make([][]locatedFinding, len(s.Entries))
	s.inParallel("Placing findings", len(starts)-1, func(chunk int) {
		var locator manifest.Locator
		for i := starts[chunk]; i < starts[chunk+1]; i++ {
			for _, f := range findings[i] {
				field := f.Path.String()
				located[i] = append(located[i], locatedFinding{Finding: f, field: field, spot: locator.Locate(s.Entries[i].Origin, field, f.Concealed)})
			}
			slices.SortStableFunc(located[i], func(a, b locatedFinding) int {
				return cmp.Or(cmp.Compare(a.spot.Line, b.spot.Line), cmp.Compare(a.spot.Column, b.spot.Column), cmp.Compare(a.field, b.field), cmp.Compare(a.Rule, b.Rule))
			})
		}
	})
	return located
}
