package catalog_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
	"github.com/capz-armguard/armguard/internal/testkit/upstream"
)

func TestPublishedFlavorsGetNoError(t *testing.T) {
	for name, flavor := range upstream.Flavors(t) {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			for _, old := range []string{"", flavor} {
				result := ruletest.Validate(t, flavor, old, feature.Defaults())
				g.Expect(result.Summary.Objects).To(BeNumerically(">", 0))
				g.Expect(result.Findings).NotTo(ContainElement(HaveField("Severity", rule.Error)))
			}
		})
	}
}
