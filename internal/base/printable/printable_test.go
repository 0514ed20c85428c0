package printable_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/printable"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb\x1b[2J":                      `a\nb\x1b[2J`,
		"x ##vso[task.complete]":           `x ##vso\u005btask.complete]`,
		"###[error]a ##teamcity[b]":        `###\u005berror]a ##teamcity\u005bb]`,
		"#\ufe0f#v\ufe0fso[task.complete]": "#\ufe0f#v\ufe0fso\\u005btask.complete]",
		" ::error file=a":                  ` \u003a:error file=a`,
		"::stop-commands::a":               `\u003a:stop-commands::a`,
	} {
		NewWithT(t).Expect(printable.Text(text)).To(Equal(want))
	}
	for _, harmless := range []string{"::/0", "::ffff", "::1/128", "a ::error::", "## [a]", "#a[0]", "zürich"} {
		NewWithT(t).Expect(printable.Text(harmless)).To(Equal(harmless))
	}
}

// FuzzWithoutCommands checks that no command is left, and that JSON still means the same.
func FuzzWithoutCommands(f *testing.F) {
	f.Add(`\##vso[a]##[##[[`)
	f.Add("##\n[ ##\"[")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		g := NewWithT(t)
		encoded, err := json.Marshal(text)
		g.Expect(err).NotTo(HaveOccurred())
		inert := printable.WithoutCommands(string(encoded))
		for _, start := range []string{"##vso[", "##[", "##teamcity["} {
			g.Expect(inert + " " + printable.Text(text)).NotTo(ContainSubstring(start))
		}
		var decoded string
		g.Expect(json.Unmarshal([]byte(inert), &decoded)).To(Succeed())
		g.Expect(decoded).To(Equal(text))
	})
}
