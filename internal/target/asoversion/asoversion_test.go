package asoversion_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/target/asoversion"
)

// FuzzVersions checks that only a served version that people may write is suggested, in whatever order they are listed.
func FuzzVersions(f *testing.F) {
	f.Add("v1api20230101", "v1api20240901 v1api20240901storage v20251002preview v1api20210501")
	f.Add("v1beta20200601", "v20250101preview v1api20240402preview")
	f.Add("v2", "v1")
	f.Add("v20300101", "v1api20240901storage")
	f.Add("", "")
	f.Fuzz(func(t *testing.T, name, list string) {
		g := NewWithT(t)
		served := strings.Fields(list)
		writable := slices.DeleteFunc(slices.Clone(served), func(version string) bool { return strings.HasSuffix(version, "storage") })
		suggest := func() []string {
			return append(asoversion.After(name, served), asoversion.Newest(served), asoversion.Successor(name, served))
		}
		suggested := suggest()
		if len(writable) == 0 {
			g.Expect(suggested).To(HaveEach(""))
			return
		}
		g.Expect(suggested).To(HaveEach(BeElementOf(writable)))
		g.Expect(asoversion.After(asoversion.Newest(served), served)).To(Or(BeEmpty(), HaveEach(ContainSubstring("preview"))))
		g.Expect(asoversion.MayBeUnknown(writable[0]+"storage", served)).To(BeTrue())

		slices.Reverse(served)
		g.Expect(suggest()).To(Equal(suggested))
	})
}
