package suggest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/suggest"
)

func TestDidYouMean(t *testing.T) {
	known := []string{"westeurope", "westus", "westus2", "westus3", "vmSize", "id"}
	for typed, want := range map[string]string{
		"westeurop": `did you mean "westeurope"?`,
		"VMSIZE":    `did you mean "vmSize"?`,
		"westus9":   `did you mean "westus" or "westus2" or "westus3"?`,
		"mars":      "none",
		"xy":        "none",
		"":          "none",
	} {
		NewWithT(t).Expect(suggest.DidYouMean(typed, known, "none")).To(Equal(want), typed)
	}
}
