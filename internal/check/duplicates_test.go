package check_test

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const agentPool = "ManagedClustersAgentPool"

func poolWith(maxPods string) Manifest {
	return Manifest{}.AddASO("containerservice/"+agentPool, "apps", "{mode: User, count: 3, vmSize: Standard_D4s_v5, osType: Linux}").
		Spec("owner.armId", ID(Home, armid.AKSCluster), "maxPods", maxPods)
}

func atLevel(id string, level rule.Severity) check.Settings {
	return check.Settings{Levels: map[string]rule.Severity{id: level}}
}

func baselineOf(t *testing.T, m Manifest) check.Settings {
	t.Helper()
	settings := check.Settings{Baseline: sets.New[string]()}
	for _, f := range findingsUnder(t, m, check.Settings{}) {
		settings.Baseline.Insert(f.Fingerprint)
	}
	return settings
}

func TestAnExcusedFindingDoesNotStandForAnother(t *testing.T) {
	const field, fixed = "spec.maxPods", "does not let this change"
	old, tooMany := poolWith("30"), poolWith("300")
	waived := func(m Manifest) Manifest { return m.Set(agentPool, Waive, "aks-max-pods=a preview") }
	both := func(m Manifest, says string) Case {
		return Error(m, fixed).At(field).And(rule.Warning, "aks-max-pods", field, says)
	}
	Run(t, nil, Table{
		"aks-max-pods": {
			Error(tooMany, "300").Since(old),
			// Without a waiver, Azure is taken to have refused the earlier revision.
			Clean(poolWith("30")).And(rule.Warning, "fixed-in-azure", field, "may never have created it").Since(tooMany),
		},
		"fixed-in-azure": {
			both(waived(tooMany), "waived").Since(old),
			both(tooMany, "300").Since(old).Configured(atLevel("aks-max-pods", rule.Warning)),
			both(tooMany, "baseline").Since(old).Configured(baselineOf(t, tooMany)),
			Error(tooMany, fixed).Since(old).Configured(atLevel("aks-max-pods", check.Off)),
			both(waived(poolWith("301")), "waived").Since(waived(tooMany)),
			Error(old, fixed).Since(waived(tooMany)),
		},
	})
}

func TestABaselineStandsForWhatRepeatsItsMistake(t *testing.T) {
	m := Manifest{}.AddASO("storage/StorageAccount", "shop-backups", "{location: northeurope, owner: {armId: "+GroupID(Home, "shop")+"}}")
	g := NewWithT(t)
	g.Expect(findingsUnder(t, m, atLevel("aso-value", check.Off))).To(ConsistOf(HaveField("Severity", rule.Error)))
	g.Expect(findingsUnder(t, m, baselineOf(t, m))).To(ConsistOf(HaveField("Outcome", check.Baselined)))
}

func TestASettingForOneRuleNeverHidesAnothersError(t *testing.T) {
	type edit struct {
		kind, field string
		values      []string
	}
	const entry = "spec.resources[0].spec."
	ofPool := func(kind, spec string) []edit {
		return []edit{
			{kind, spec + "maxPods", []string{"9", "40", "300", "many"}},
			{kind, spec + "osType", []string{"Windows", "Linx"}},
			{kind, spec + "vmSize", []string{"D4", "Standard_D8s_v5"}},
			{kind, spec + "nodeTaints", []string{"[wrong]", "7"}},
			{kind, spec + "azureName", []string{"Not-A-Pool", "other"}},
			{kind, spec + "owner", []string{"{armId: wrong}", "{namme: a}", "{name: other}"}},
			{kind, spec + "vnetSubnetReference", []string{"{armId: wrong}", "{armId: " + vault + "}"}},
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	uncovered := 0
	for _, node := range []struct {
		base  Manifest
		edits []edit
	}{
		{poolWith("30"), ofPool(agentPool, "spec.")},
		{ASOManaged(), ofPool(ASOPool, entry)},
		{AKS(), []edit{
			{AKSPool, "spec.maxPods", []string{"9", "40", "300"}},
			{AKSPool, "spec.osType", []string{"Windows", "Linx"}},
			{AKSPool, "spec.sku", []string{"D4", "Standard_D8s_v5"}},
			{AKSControlPlane, "spec.version", []string{"one", "v1.20.0", "v1.35.0"}},
			{AKSControlPlane, "spec.location", []string{"westeurop", "westus2"}},
			{AKSControlPlane, "spec.dnsPrefix", []string{"a_b", "other"}},
		}},
	} {
		edited := func(m Manifest, count int) Manifest {
			for range count {
				e := node.edits[random.IntN(len(node.edits))]
				m = m.Set(e.kind, e.field, e.values[random.IntN(len(e.values))])
			}
			return m
		}
		for range 12 {
			old := edited(node.base, random.IntN(2))
			uncovered += Clean(edited(old, 1+random.IntN(3))).Since(old).CheckIndependence(t)
		}
	}
	NewWithT(t).Expect(uncovered).To(BeNumerically(">", 10), "the inputs must have findings that stand for others")
}
