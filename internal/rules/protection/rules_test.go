package protection_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/rules/protection"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

// The routes to a deletion are tested with the plan, and with the webhook.
func TestAProtectedPoolMustStay(t *testing.T) {
	g, m := NewWithT(t), SelfManaged().Protected(Pool)
	g.Expect(Plan(t, m, m.Set(MachinePool, "spec.replicas", "0")).Errors).To(BeEmpty())
	errs := Plan(t, m, m.Without(MachinePool)).Errors
	g.Expect(errs).To(ConsistOf(HaveField("Message", HavePrefix("AzureMachinePool default/batch is protected"))))

	pool := Manifest{}.Add("{kind: " + Pool + "}").Protected(Pool).YAML()
	before := "kind: " + MachinePool + "\n" + pool
	KeepExamples(t, "examples-of-plans.yaml", map[string]Example{
		errs[0].Rule: {Before: before, Input: strings.TrimPrefix(pool, "---\n"), Finding: "error: " + errs[0].Message},
	})
}

func TestTheLabel(t *testing.T) {
	Run(t, []rule.Rule{protection.LabelRule()}, Table{"protect-label": {
		Warning(SelfManaged().SetText(Pool, Protect, "yes"), `"yes" protects nothing`),
		Warning(SelfManaged().SetText(Pool, "metadata.labels[armguard.cluster.x-k8s.io/protected]", "true"), "does not read this label"),
		Warning(SelfManaged().Protected(Template), "has no Azure resources of its own"),
		Warning(ASOManaged().SetText(ASOPool, "spec.resources[0]."+Protect, "True"), `"True" protects nothing`),
		Clean(SelfManaged().Protected(Cluster).Protected(Pool).SetText(AzureCluster, Protect, "false")),
	}})
}
