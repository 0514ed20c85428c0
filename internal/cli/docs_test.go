package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n\\$ ([^\n]*)\n(.*?)```")

// TestDocumentedExamples runs the command of each console block in the manual and compares all that it prints.
func TestDocumentedExamples(t *testing.T) {
	g, root := NewWithT(t), filepath.Join("..", "..")
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	g.Expect(err).NotTo(HaveOccurred())
	examples := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		g.Expect(err).NotTo(HaveOccurred())
		for _, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
			examples++
			cmd := exec.CommandContext(t.Context(), "sh", "-c", block[1])
			cmd.Dir = root
			out, _ := cmd.CombinedOutput() // Most examples show a finding, and so exit with 1.
			g.Expect(string(out)).To(Equal(block[2]), "%s: %s", page, block[1])
		}
	}
	g.Expect(examples).To(BeNumerically(">", 0))
}
