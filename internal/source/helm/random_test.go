package helm

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// FuzzWithoutRandom checks that only the lines that differ are replaced, and that each keeps its indentation.
func FuzzWithoutRandom(f *testing.F) {
	f.Add("a: 1\nlist:\n  - name: x7\n  - q9\n", "a: 1\nlist:\n  - name: k2\n  - z0\n")
	f.Add("a: 1", "a: 2")
	f.Add("a: |\n  ", "a: |\n  b")
	f.Fuzz(func(t *testing.T, text, again string) {
		text, again = text+"\n", again+"\n"
		lines, others := strings.Split(text, "\n"), strings.Split(again, "\n")
		g := NewWithT(t)
		stable := string(withoutRandom(text, again))
		if len(lines) != len(others) {
			g.Expect(stable).To(Equal(text))
			return
		}
		got := strings.Split(stable, "\n")
		g.Expect(got).To(HaveLen(len(lines)))
		for i, line := range lines {
			if line == others[i] {
				g.Expect(got[i]).To(Equal(line))
				continue
			}
			kept, isReplaced := strings.CutSuffix(got[i], "${random_value}")
			g.Expect(isReplaced).To(BeTrue(), got[i])
			g.Expect(line).To(HavePrefix(kept))
			g.Expect(len(kept)).To(BeNumerically(">=", len(line)-len(strings.TrimLeft(line, " "))))
		}
	})
}
