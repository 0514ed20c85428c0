package offline

import (
	"fmt"
	"regexp"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/rule"
)

var unfilledRule = rule.Rule{
	ID: "unfilled-variable", Severity: rule.Error,
	Summary: "A checked field holds no `${VARIABLE}` of a clusterctl template.",
	Doc: "It stands in place of all that the variable's text would be refused for, once for each variable in a file. " +
		"`--substitute` fills the variables. Files only.",
}

var variable = regexp.MustCompile(`\$\{\s*([A-Za-z_]\w*)`)

// unfilledVariables holds the finding that stands for each variable of each file.
type unfilledVariables map[[2]string]*rule.Finding

// replace swaps the findings that a variable causes for one about the variable, with the worst of their severities.
func (reported unfilledVariables) replace(locator *manifest.Locator, entry *Entry, findings []*rule.Finding) []*rule.Finding {
	var kept []*rule.Finding
	for _, f := range findings {
		spot := locator.Locate(entry.Origin, f.Path.String(), false)
		match := variable.FindStringSubmatch(spot.Marked + " " + f.Problem)
		if match == nil {
			kept = append(kept, f)
			continue
		}
		key := [2]string{spot.File, match[1]}
		if first := reported[key]; first == nil || first.Severity != rule.Error && f.Severity == rule.Error {
			reported[key] = &rule.Finding{
				Rule: unfilledRule.ID, Severity: f.Severity, Path: f.Path, Concealed: f.Concealed,
				Problem: fmt.Sprintf("the variable ${%.100s} is not filled in", match[1]),
				Remedy:  "add --substitute, or validate what `clusterctl generate` prints",
			}
			kept = append(kept, reported[key])
		}
	}
	return kept
}
