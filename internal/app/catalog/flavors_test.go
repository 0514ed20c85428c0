package catalog_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
	"github.com/capz-armguard/armguard/internal/testkit/upstream"
)

func TestPublishedFlavorsGetNoError(t *testing.T) {
	for name, flavor := range upstream.Flavors(t) {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			if strings.HasSuffix(name, "clusterclass-rke2.yaml") {
				// Its patches read variables that it does not define, and Cluster API refuses it.
				g.Expect(ruletest.Validate(t, flavor, "", feature.Defaults()).Findings).To(ContainElement(HaveField("Message", ContainSubstring("subscriptionID cannot be found"))))
				flavor = upstream.WithRKE2Variables(flavor)
			}
			for _, old := range []string{"", flavor} {
				result := ruletest.Validate(t, flavor, old, feature.Defaults())
				g.Expect(result.Summary.Objects).To(BeNumerically(">", 0))
				g.Expect(result.Findings).NotTo(ContainElement(HaveField("Severity", rule.Error)))
			}
		})
	}
}

func TestPublishedClassesAreRenderedWithoutAnError(t *testing.T) {
	for name, text := range upstream.Topologies(t) {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			for _, old := range []string{"", text} {
				result := ruletest.Validate(t, text, old, feature.Defaults())
				g.Expect(result.Findings).NotTo(ContainElement(HaveField("Severity", rule.Error)))
				g.Expect(result.Summary.Unchecked).To(BeZero())
			}
			g.Expect(ruletest.Inventory(t, fixture.Manifest{}.Add(text)).Resources).To(ContainElement(HaveField("RenderedFrom", Not(BeNil()))))
		})
	}
}
