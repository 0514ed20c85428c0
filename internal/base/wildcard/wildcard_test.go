package wildcard_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/wildcard"
)

func TestMatch(t *testing.T) {
	const id = "/subscriptions/{subscription}/resourceGroups/shop"
	for pattern, want := range map[string]bool{
		id:                      true,
		"*":                     true,
		"*/RESOURCEGROUPS/Shop": true,
		"/sub*/res*/*":          true,
		id + "*":                true,
		"":                      false,
		"shop":                  false,
		"*/sho":                 false,
		"*/sho?":                false,
		"*/{shop,web}":          false,
		"*shop*shop":            false,
		id + "/*":               false,
	} {
		NewWithT(t).Expect(wildcard.Match(pattern, id)).To(Equal(want), pattern)
	}
}
