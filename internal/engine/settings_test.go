package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/engine/rule"
	"github.com/capz-armguard/armguard/internal/files/load"
	"github.com/capz-armguard/armguard/internal/files/validate"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func findingsUnder(t *testing.T, m Manifest, settings engine.Settings) []validate.Finding {
	t.Helper()
	rules := ruletest.Engine(t, feature.Defaults()).With(settings)
	result, err := validate.Validate(t.Context(), rules, ruletest.Load(t, m.YAML(), load.Options{}), validate.Options{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return result.Findings
}

func TestNoSettingSoftensAPolicy(t *testing.T) {
	m := SelfManaged().Only(Identity, Cluster, AzureCluster).WithPolicy("narrow", GroupID(Home, "other"))
	settings := baselineOf(t, m)
	settings.Levels = map[string]rule.Severity{"policy-scope": engine.Off}
	NewWithT(t).Expect(findingsUnder(t, m, settings)).To(ConsistOf(And(HaveField("Rule", "policy-scope"), HaveField("Severity", rule.Error))))
}
