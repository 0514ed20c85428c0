package clusterapi

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func topologyRules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "topology-variable", Severity: rule.Error, RefusedBy: rule.Webhook, Kinds: onClusters, Check: checkVariables,
			Summary: "A topology sets the variables that its class requires, and no others, each within its schema.",
			Doc:     "The check is Cluster API's own, with defaults, overrides and CEL rules. A rule on `oldSelf` needs `--old`.",
		},
		{
			ID: "topology-patch", Severity: rule.Error, RefusedBy: rule.Controller, Kinds: onClusters, Check: checkPatches,
			Summary: "Every patch and name template of a class works for the Cluster.",
			Doc: "Cluster API admits the Cluster, and then its controller stops at a variable without a value, a template that " +
				"fails, or a path that the template does not have. For another provider's template that last one is a warning, " +
				"since its defaults are not known.",
		},
	}
}

func checkVariables(p *rule.Pass) {
	if p.Topology == nil {
		return
	}
	for _, refusal := range p.Topology.Refusals {
		if p.Text.Variables.Overlaps(refusal.Path) {
			continue
		}
		remedy := "make it fit the variable's schema in the class"
		if refusal.Path.Equal(object.TopologyPath.Child("variables")) {
			remedy = "add it"
		}
		if entry, _ := refusal.Value.(map[string]any); entry["name"] != nil {
			name, _ := entry["name"].(string)
			if known := variableNames(p.Topology.Class); !slices.Contains(known, name) {
				remedy = suggest.DidYouMean(name, known, "remove it, or define it in the class")
			}
		}
		p.At(p.Value().At(refusal.Path), "Cluster API refuses the variable: %.300s", refusal.Reason).Fix("%s", remedy).Conceal().Keyed(refusal.Reason)
	}
}

func variableNames(written *object.ClusterClass) []string {
	var names []string
	if class, err := capi.Class(written); err == nil {
		for _, variable := range class.Spec.Variables {
			names = append(names, variable.Name)
		}
	}
	return names
}

func checkPatches(p *rule.Pass) {
	if p.Topology == nil {
		return
	}
	for _, failure := range p.Topology.Failures {
		finding := p.At(p.Value().At(object.TopologyPath), "%s", failure.Problem).Fix("%s", failure.Remedy).WarnIf(!failure.IsCertain).
			Keyed(failure.Name)
		finding.Origin = &failure.Origin
	}
}
