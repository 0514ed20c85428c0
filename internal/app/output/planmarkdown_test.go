package output_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func markdownOf(t *testing.T, old, current Manifest) string {
	t.Helper()
	var text strings.Builder
	NewWithT(t).Expect(ruletest.Plan(t, old, current).WriteMarkdown(&text)).To(Succeed())
	return text.String()
}

func TestALongPlanFitsACommentAndKeepsWhatDestroys(t *testing.T) {
	var many Manifest
	for i := range 600 {
		many = many.WithResourceGroup(fmt.Sprint("new-", i), fmt.Sprint("new-", i))
	}
	text := markdownOf(t, Manifest{}.WithResourceGroup("zzz", "zzz"), many)
	g := NewWithT(t)
	g.Expect(len(text)).To(BeNumerically("<", 65536))
	g.Expect(text).To(MatchRegexp(`(?s)1 to delete, 600 to create.*resourceGroups/zzz.*\d+ more changes do not fit here`))
}

func TestUsersTextIsNoMarkup(t *testing.T) {
	old := Manifest{}.WithResourceGroup("a", "a")
	text := markdownOf(t, old, old.SetText("ResourceGroup", "spec.tags.note", "` @team <b>\n# title ``"))
	NewWithT(t).Expect(text).To(ContainSubstring("\n  - ``` spec.tags.note: (none) -> \"` @team <b>\\n# title ``\" ```\n"))
}
