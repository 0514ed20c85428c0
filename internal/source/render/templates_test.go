package render

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// FuzzIsTemplate checks that a placeholder for a value does not hide whether the rest of a manifest is valid YAML.
func FuzzIsTemplate(f *testing.F) {
	f.Add("kind: ResourceGroup\nspec:\n  location: ", "\n")
	f.Add("kind: ResourceGroup\n\tname: ", "-rg\n")
	f.Add("zones: [a, ", "]\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		filled := []byte(before + "x" + after)
		hasOwnPlaceholder := strings.ContainsAny(before+after, "{}$%")
		startsLine := strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], " \t") == ""
		if hasOwnPlaceholder || startsLine || aloneOnItsLine.Match(filled) {
			t.Skip()
		}
		_, err := manifest.File{Text: filled}.Whole().Parse()
		for _, placeholder := range []string{"{{ name }}", "{% name %}", "${NAME}"} {
			chunk := manifest.File{Text: []byte(before + placeholder + after)}.Whole()
			NewWithT(t).Expect(IsTemplate(chunk)).To(Equal(err == nil), placeholder)
		}
	})
}
