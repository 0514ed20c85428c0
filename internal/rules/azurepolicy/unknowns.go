package azurepolicy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy/expression"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/denials"
)

// This file reports the verdicts that are open. Each cause comes once, however many objects have it.

func checkUnknowns(p *rule.Pass) {
	if p.Graph.Facts != nil {
		for _, r := range p.Outgoing() {
			if problem := denials.PolicyOf(r).Problem; problem != nil {
				p.UnansweredOnce(r, r.Cause(), problem, "what Azure Policy has assigned was")
			}
		}
	}
	var missing []denials.Denial
	var causes []string
	for _, d := range denialsOf(p) {
		switch {
		case d.Unknown == nil || d.fails() || d.Unknown.Cause == denials.Reported:
		case d.LacksDefinition():
			missing = append(missing, d.Denial)
		default:
			why, remedy := d.whyUnknown()
			if cause := d.Rule.Assignment.Name + " " + why; !slices.Contains(causes, cause) {
				causes = append(causes, cause)
				p.At(d.At(), "%s may deny %s; that depends on %s", d.Assignment(), d.Resource(), why).Fix("%s", remedy).Keyed(cause).OncePer(cause)
			}
		}
	}
	if problem, remedy := denials.Missing(missing); problem != "" {
		p.At(p.Value().At(object.SpecPath), "%s", problem).Fix("%s", remedy).Keyed(problem).OncePer(problem)
	}
}

const lookInAzure = "check that in Azure, since the files cannot show it"

func (d denial) whyUnknown() (why, remedy string) {
	switch what := d.Unknown.What; d.Unknown.Cause {
	case expression.NoSuchFunction:
		return fmt.Sprintf("the function %.100s, which armguard lacks", what), "read the definition at " + d.Rule.Definition.Source.String()
	case azurepolicy.NoAlias:
		namespace, _, _ := strings.Cut(string(d.request.Type), "/")
		return fmt.Sprintf("the alias %.200s, which armguard does not know", what),
			fmt.Sprintf("give --azure the output of `az provider show --namespace %s --expand resourceTypes/aliases`", namespace)
	case azurepolicy.OtherVersion:
		return what, fmt.Sprintf("give --azure that version, which is at %s/versions in ARM", d.Rule.DefinitionID)
	case azurepolicy.Invalid:
		return "a document that Azure would not take: " + what, "correct it, or export it from Azure again"
	case azurepolicy.NoID:
		if what == "subscription" {
			return "its subscription, which is not known", "add the credential to the input, or the namespace to the setting subscriptions"
		}
		return "its " + what + ", which is not known", lookInAzure
	case azurepolicy.Undocumented:
		return what + ", on which the sources differ or are silent", "try it in Azure, or write the definition so that it does not matter"
	case azurepolicy.TooLong:
		return "more steps than armguard takes for one rule", "read the definition at " + d.Rule.Definition.Source.String()
	case denials.InRequest:
		return "a value that " + what, lookInAzure
	default:
		return what, lookInAzure
	}
}
