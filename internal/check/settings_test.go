package check_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func findingsUnder(t *testing.T, m Manifest, settings check.Settings) []run.Finding {
	t.Helper()
	rules := ruletest.Driver(t, feature.Defaults())
	rules.Engine = rules.Engine.With(settings)
	result, err := rules.Check(t.Context(), ruletest.Load(t, m.YAML(), load.Options{}), run.Options{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return result.Findings
}

func TestNoSettingSoftensAPolicy(t *testing.T) {
	m := SelfManaged().Only(Identity, Cluster, AzureCluster).WithPolicy("narrow", GroupID(Home, "other"))
	settings := baselineOf(t, m)
	settings.Levels = map[string]rule.Severity{"policy-scope": check.Off}
	NewWithT(t).Expect(findingsUnder(t, m, settings)).To(ConsistOf(And(HaveField("Rule.ID", "policy-scope"), HaveField("Severity", rule.Error))))
}
