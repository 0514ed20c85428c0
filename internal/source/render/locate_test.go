package render

import (
	"io/fs"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// FuzzFixedPrefix checks that a folder starts with the prefix of any path that may stand for it.
func FuzzFixedPrefix(f *testing.F) {
	f.Add("clusters/prod/eu", uint(9))
	f.Add(".hidden/a", uint(1))
	f.Fuzz(func(t *testing.T, dir string, cut uint) {
		if !fs.ValidPath(dir) || dir == "." || strings.ContainsAny(dir, "${*") {
			t.Skip()
		}
		g := NewWithT(t)
		fixed := dir[:cut%uint(len(dir))]
		for _, start := range []string{"", "./", "/"} {
			prefix, hasVariable := fixedPrefix(start + dir)
			g.Expect(hasVariable).To(BeFalse())
			g.Expect(prefix).To(Equal(dir))
			for _, variable := range []string{"${cluster}", "{{ .path }}/base", "*"} {
				prefix, hasVariable := fixedPrefix(start + fixed + variable)
				g.Expect(hasVariable).To(BeTrue())
				g.Expect(prefix).To(Equal(fixed))
			}
		}
	})
}
