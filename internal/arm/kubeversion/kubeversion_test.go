package kubeversion_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/kubeversion"
)

// FuzzCompare checks that the comparisons agree with each other, and that the version which Skew suggests fits.
func FuzzCompare(f *testing.F) {
	f.Add("1.33.2", "v1.33")
	f.Add("v1.28.0", "1.33.1")
	f.Add("1.21", "1.26")
	f.Add("1.34.0-rc.1", "1.34.0")
	f.Add("1.34", "1.33.9")
	f.Add("1.18446744073709551615", "2.0")
	f.Add("latest", "")
	f.Fuzz(func(t *testing.T, nodes, plane string) {
		g := NewWithT(t)
		g.Expect(kubeversion.IsDowngrade(nodes, plane) && kubeversion.IsDowngrade(plane, nodes)).To(BeFalse(), "each is earlier than the other")

		problem, remedy := kubeversion.Skew(nodes, plane)
		nodesMinor, isNodesKnown := kubeversion.Minor(nodes)
		planeMinor, isPlaneKnown := kubeversion.Minor(plane)
		if isNodesKnown && isPlaneKnown && nodesMinor > planeMinor {
			g.Expect(problem).To(ContainSubstring("is ahead of"))
			g.Expect(kubeversion.IsDowngrade(nodes, plane)).To(BeTrue())
		}
		if suggested, suggests := strings.CutSuffix(remedy, " or later"); suggests {
			remaining, _ := kubeversion.Skew(strings.TrimPrefix(suggested, "use "), plane)
			g.Expect(remaining).To(BeEmpty())
		}
	})
}
