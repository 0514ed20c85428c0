package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/testkit/manual"
)

var (
	root        = filepath.Join("..", "..", "..")
	objectBlock = regexp.MustCompile("(?s)```yaml\n(apiVersion:.*?)```")
	pageLink    = regexp.MustCompile(`\]\(([\w/-]+\.md)?(?:#([\w-]+))?\)`)
)

// pagesOfTheManual returns the text of each page by its path.
func pagesOfTheManual(g *WithT) map[string]string {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	g.Expect(err).NotTo(HaveOccurred())
	texts := map[string]string{}
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "CHANGELOG.md")) {
		text, err := os.ReadFile(page)
		g.Expect(err).NotTo(HaveOccurred())
		texts[page] = string(text)
	}
	return texts
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	g := NewWithT(t)
	pages := pagesOfTheManual(g)
	for page, text := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(text, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile("(?im)^#+ `?" + strings.ReplaceAll(link[2], "-", ",?[ -]"))
			g.Expect(heading.MatchString(pages[target])).To(BeTrue(), "%s: %s", page, link[0])
		}
	}
}

// TestDocumentedExamples runs the command of each console block in the manual and compares all that it prints.
func TestDocumentedExamples(t *testing.T) {
	g, examples := NewWithT(t), 0
	for page, text := range pagesOfTheManual(g) {
		for _, step := range manual.Steps(text) {
			if !step.HasOutput || filepath.Base(page) == manual.Walkthrough {
				continue
			}
			examples++
			cmd := exec.CommandContext(t.Context(), "sh", "-c", step.Script)
			cmd.Dir = root
			out, _ := cmd.CombinedOutput() // Most examples show a finding, and so exit with 1.
			g.Expect(string(out)).To(Equal(step.Output), "%s: %s", page, step.Script)
		}
	}
	g.Expect(examples).To(BeNumerically(">", 0))
}

func TestDocumentedObjectsAreValid(t *testing.T) {
	g, objects := NewWithT(t), 0
	for page, text := range pagesOfTheManual(g) {
		for _, block := range objectBlock.FindAllStringSubmatch(text, -1) {
			objects++
			cmd := exec.CommandContext(t.Context(), "armguard", "validate", "-")
			cmd.Stdin = strings.NewReader(block[1])
			g.Expect(cmd.CombinedOutput()).To(BeEquivalentTo("0 errors and 0 warnings in 1 object; 0 skipped\n"), page)
		}
	}
	g.Expect(objects).To(BeNumerically(">", 0))
}
