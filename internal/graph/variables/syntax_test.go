package variables

import (
	"slices"
	"strings"
	"testing"
)

// FuzzFind checks that the quick test of a document misses no variable, and that a variable is known again by its name
// when a finding quotes the value.
func FuzzFind(f *testing.F) {
	for _, text := range []string{"${A}", "${ A:=b }", "$<A===>", "x-$(a.b)", "/subscriptions/$ID/x", "{{ .Values.a | quote }}", "ENC[AES256_GCM,data:x]", "ENC[AES256_GCM0", "$$A", "$web"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const longestName = 200
		for _, found := range find(text) {
			if !MayBeIn([]byte(text)) {
				t.Errorf("the quick test misses %s", found.shown)
			}
			hasPlainName := !strings.Contains(found.name, "$") && len(text) <= longestName
			if hasPlainName && !slices.Contains(NamesIn(text), found.name) {
				t.Errorf("%q is not among %q", found.name, NamesIn(text))
			}
		}
	})
}
