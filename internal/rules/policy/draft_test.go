package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/rules/policy"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/testkit/breach"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func draftOf(t *testing.T, m Manifest) (v1alpha1.ARMPolicySpec, []policy.Unmet) {
	t.Helper()
	listing, err := ruletest.Driver(t, feature.Defaults()).Resources(t.Context(), ruletest.Load(t, m.YAML(), load.Options{}), run.Options{Policies: policy.Strictest()})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return policy.Draft(t.Context(), listing.Nodes)
}

func violates(t *testing.T, m Manifest, spec v1alpha1.ARMPolicySpec) bool {
	t.Helper()
	text, err := json.Marshal(spec)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	findings := ruletest.Validate(t, m.WithPolicy("draft").Set(Policy, "spec", string(text)).YAML(), "", feature.Defaults()).Findings
	return slices.ContainsFunc(findings, func(f output.Finding) bool { return strings.HasPrefix(f.Rule, "policy-") && f.Severity == rule.Error })
}

func TestADraftIsMetAndHasNothingToSpare(t *testing.T) {
	inputs := map[string]Manifest{
		"self-managed": SelfManaged().PoolNamed("granting").Set(Pool, "spec.identity", "SystemAssigned").SetText(Pool, PoolDiskKey, ID(Home, armid.DiskEncryptionSet)),
		"AKS":          AKS(),
		"ASO":          ASOManaged(),
		"a class":      Fleet().WithCluster("lyra"),
		"an ASO class": ASOFleet(),
	}
	for _, route := range breach.Routes() {
		inputs[route.Name] = route.Manifest
	}
	for name, m := range inputs {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			spec, unmet := draftOf(t, m)
			g.Expect(violates(t, m, spec)).To(Equal(len(unmet) > 0), "%+v", spec)
			for _, list := range []*[]string{&spec.AllowedOwners, &spec.AllowedReferences, &spec.AllowedRoleScopes, &spec.AllowedRoleDefinitions, &spec.AllowedLocations} {
				whole := *list
				for i := range whole {
					*list = slices.Delete(slices.Clone(whole), i, i+1)
					g.Expect(violates(t, m, spec)).To(BeTrue(), "%s is not needed in %v", whole[i], whole)
				}
				*list = whole
			}
		})
	}
}

func TestADraftLeavesRoomForAClustersMachinesAndNoMore(t *testing.T) {
	spec, unmet := draftOf(t, SelfManaged().Join(AKS().Without(Identity)))
	NewWithT(t).Expect(unmet).To(BeEmpty())
	NewWithT(t).Expect(spec).To(Equal(v1alpha1.ARMPolicySpec{
		AllowedOwners:          []string{GroupID(Home, "atlas-rg"), GroupID(Home, "borealis-rg")},
		AllowedRoleDefinitions: []string{},
		AllowedLocations:       []string{"northeurope"},
	}))
}
