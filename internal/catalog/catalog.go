// Package catalog gathers every rule.
package catalog

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/exp/machinepool"
	"github.com/capz-armguard/armguard/internal/lookup"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/rules/aks"
	"github.com/capz-armguard/armguard/internal/rules/aso"
	"github.com/capz-armguard/armguard/internal/rules/cluster"
	"github.com/capz-armguard/armguard/internal/rules/ids"
	"github.com/capz-armguard/armguard/internal/rules/immutable"
	"github.com/capz-armguard/armguard/internal/rules/machine"
	"github.com/capz-armguard/armguard/internal/rules/meta"
	"github.com/capz-armguard/armguard/internal/rules/names"
	"github.com/capz-armguard/armguard/internal/rules/network"
	"github.com/capz-armguard/armguard/internal/rules/owner"
	"github.com/capz-armguard/armguard/internal/rules/policy"
)

// Rules returns every rule, sorted by ID.
func Rules() []rule.Rule {
	rules := slices.Concat(
		ids.Rules(),
		owner.Rules(),
		machine.Rules(),
		machinepool.Rules(),
		cluster.Rules(),
		network.Rules(),
		aks.Rules(),
		aso.Rules(),
		names.Rules(),
		immutable.Rules(),
		offline.Rules(),
		lookup.Rules(),
	)
	rules = slices.Concat(rules, meta.Rules(IDs(rules)), policy.Rules())
	slices.SortFunc(rules, func(a, b rule.Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}

// IDs returns the IDs of rules.
func IDs(rules []rule.Rule) []string {
	list := make([]string, len(rules))
	for i, r := range rules {
		list[i] = r.ID
	}
	return list
}
