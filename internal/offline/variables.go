package offline

import (
	"fmt"
	"regexp"

	"github.com/capz-armguard/armguard/internal/rule"
)

var unfilledRule = rule.Rule{
	ID: "unfilled-variable", Severity: rule.Error,
	Summary: "A checked field holds no `${VARIABLE}` of a clusterctl template.",
	Doc: "It stands in place of all that the variable's text would be refused for, once for each variable in a file. " +
		"`--substitute` fills the variables. Files only.",
}

var variable = regexp.MustCompile(`\$\{\s*([A-Za-z_]\w*)`)

// unfilledVariables holds the worst severity that each variable of each file has been reported with.
type unfilledVariables map[[2]string]rule.Severity

// replace swaps the findings that a variable causes for one about the variable.
func (reported unfilledVariables) replace(findings []locatedFinding) []locatedFinding {
	var kept []locatedFinding
	for _, f := range findings {
		if match := variable.FindStringSubmatch(f.spot.Marked + " " + f.Problem); match != nil {
			key := [2]string{f.spot.File, match[1]}
			if reported[key] == rule.Error || reported[key] == f.Severity {
				continue
			}
			reported[key] = f.Severity
			f.Finding = &rule.Finding{
				Rule: unfilledRule.ID, Severity: f.Severity, Path: f.Path,
				Problem: fmt.Sprintf("the variable ${%.100s} is not filled in", match[1]),
				Remedy:  "add --substitute, or validate what `clusterctl generate` prints",
			}
		}
		kept = append(kept, f)
	}
	return kept
}
