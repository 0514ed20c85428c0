package trace

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
)

// FuzzSites checks that every site lies where it says, and after the one before it. Marks are put in by these offsets.
func FuzzSites(f *testing.F) {
	f.Add("spec:\n  tags: {a: b, 'c': [d, \"e\"]} # note\r\n  - &x name: {{ .Values.name | quote }}\n")
	f.Add("patch: '[{\"op\": \"add\", \"value\": \"${REGION}\"}]'\ntext: |-\n  KEY=value\nopen: \"")
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		end := 0
		for _, s := range newFile("file", []byte(text)).sites {
			if s.key != "" {
				g.Expect(s.keyStart).To(BeNumerically(">=", end))
				end = s.keyStart + len(s.key)
				g.Expect(text[s.keyStart:end]).To(Equal(s.key))
			}
			if s.hasValue() {
				g.Expect(s.start).To(BeNumerically(">=", end))
				end = s.start + len(s.text)
				g.Expect(text[s.start:end]).To(Equal(s.text))
			}
		}
	})
}

var (
	plainKey   = regexp.MustCompile(`^\w[\w./-]{0,60}$`)
	plainValue = regexp.MustCompile(`^[\w/][\w./@ -]{0,60}$`)
)

// FuzzSitesOfYAML checks that a field is found as the YAML library writes it, in each of its styles.
func FuzzSitesOfYAML(f *testing.F) {
	f.Add("id", "/subscriptions/a/resourceGroups/b")
	f.Add("example.com/zone", "1")
	f.Add("note", "two words")
	f.Fuzz(func(t *testing.T, key, value string) {
		if !plainKey.MatchString(key) || !plainValue.MatchString(value) {
			t.Skip()
		}
		g := NewWithT(t)
		for _, style := range []yaml.Style{0, yaml.FlowStyle} {
			var node yaml.Node
			g.Expect(node.Encode(map[string]string{key: value})).To(Succeed())
			node.Style = style
			text, err := yaml.Marshal(&node)
			g.Expect(err).NotTo(HaveOccurred())
			sites := newFile("file", text).byKey[key]
			g.Expect(sites).To(HaveLen(1), "%s", text)
			g.Expect(sites[0].text).To(Equal(value), "%s", text)
		}
	})
}
