package appset

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAPatternOfFilesMatchesWhatGitLists(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	git := func(arguments ...string) []string {
		output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, arguments...)...).Output()
		g.Expect(err).NotTo(HaveOccurred())
		return strings.Fields(string(output))
	}
	names := []string{".top/c.json", "a/b/c.json", "a/b/d/c.json", "a/c.json", "a/e.yaml", "a1/c.json", "ab/c+.json", "c.json"}
	for _, name := range names {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, name), nil, 0o600)).To(Succeed())
	}
	git("init", "--quiet")
	git("add", "--force", ".")
	for pattern := range strings.FieldsSeq(`. a a/ ./a/c.json a/c.json/ a/* a/*/c.json a/**/c.json **/c.json *.json a?/c.json a?c.json
		a[0-9]/* a[!0-9]/* a[[:digit:]]/* */b a/b/../e.yaml ab/c+.json a/*.{json,yaml} a/\c.json a[ none`) {
		matches, err := fileMatcher(pattern)
		g.Expect(err).NotTo(HaveOccurred())
		folder := FixedFolder(pattern)
		matched := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return !matches(name) || folder != "." && !strings.HasPrefix(name, folder+"/")
		})
		g.Expect(matched).To(Equal(git("ls-files", "--", pattern)), pattern)
	}
}
