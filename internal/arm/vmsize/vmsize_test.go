package vmsize_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/vmsize"
)

// FuzzParse checks that a size has a tier, and that neither letter case nor the suffix _Promo changes what it is.
func FuzzParse(f *testing.F) {
	for _, name := range []string{
		"Standard_D2s_v5", "Standard_E8-4ads_v5", "Standard_NC24ads_A100_v4", "Standard_NV6", "Standard_DS2_v2", "Basic_A1",
		"Standard_Dv5", "Standard_D2_v100", "D2s_v5", "",
	} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		g := NewWithT(t)
		size, isSize := vmsize.Parse(name)
		if !isSize {
			g.Expect(size).To(BeZero())
			return
		}
		lower := strings.ToLower(name)
		g.Expect(lower).To(Or(HavePrefix("standard_"), HavePrefix("basic_")))
		for _, spelling := range []string{lower, strings.ToUpper(lower), name + "_Promo"} {
			other, _ := vmsize.Parse(spelling)
			g.Expect(other).To(Equal(size), spelling)
		}
	})
}
