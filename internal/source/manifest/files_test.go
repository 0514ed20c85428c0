package manifest

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FuzzReadText checks that the text which is spared the decoder is what the decoder would leave as it is.
func FuzzReadText(f *testing.F) {
	for _, data := range []string{"", "a: é\uFFFD\n", "\uFEFFa", "a\uFEFF", "\xff\xfea\x00", "\xfe\xff\x00a", "a\xc3", "\xed\xa0\x80"} {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		want, _, wantErr := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		if got, err := ReadText(strings.NewReader(data)); string(got) != want || (err == nil) != (wantErr == nil) {
			t.Errorf("%q is read as %q (%v), not %q (%v)", data, got, err, want, wantErr)
		}
	})
}
