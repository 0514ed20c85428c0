package cidr_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
)

func TestOverlapAgreesWithComparingEachPair(t *testing.T) {
	someRange := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("10.0.%d.0/%d", rapid.IntRange(0, 31).Draw(t, "third"), rapid.IntRange(19, 24).Draw(t, "bits"))
	})
	seeded.Check(t, func(t *rapid.T) {
		text, others := someRange.Draw(t, "range"), rapid.SliceOfN(someRange, 0, 4).Draw(t, "others")
		overlaps := func(other string) bool { return netip.MustParsePrefix(text).Overlaps(netip.MustParsePrefix(other)) }
		other, found := cidr.RangesOf(append(others, "fd00::/8", "none")...).Overlap(text)
		NewWithT(t).Expect(found).To(Equal(slices.ContainsFunc(others, overlaps)))
		NewWithT(t).Expect(!found || overlaps(other)).To(BeTrue())
	})
}
