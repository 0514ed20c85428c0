package waiver_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/check/waiver"
)

func TestParse(t *testing.T) {
	NewWithT(t).Expect(waiver.Parse(" a = x=1 ;;b\n;=why")).To(Equal([]waiver.Waiver{{Rule: "a", Reason: "x=1"}, {Rule: "b"}, {Reason: "why"}}))
}

// FuzzParse checks that printing the entries and parsing them again loses nothing.
func FuzzParse(f *testing.F) {
	f.Add("arm-id-type=known; owner-group = a=b;;=")
	f.Fuzz(func(t *testing.T, text string) {
		waivers := waiver.Parse(text)
		var entries []string
		for _, w := range waivers {
			entries = append(entries, w.Rule+"="+w.Reason)
		}
		NewWithT(t).Expect(waiver.Parse(strings.Join(entries, ";"))).To(Equal(waivers))
	})
}
