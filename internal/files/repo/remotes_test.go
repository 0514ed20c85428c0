package repo

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var plainName = regexp.MustCompile(`^\w[\w.-]*$`)

// FuzzRemoteNames checks that a repository has one name over HTTPS and SSH, and that a submodule is no remote.
func FuzzRemoteNames(f *testing.F) {
	f.Add("Fleet", "charts")
	f.Add("fleet.v2", "remote")
	f.Fuzz(func(t *testing.T, name, submodule string) {
		if !plainName.MatchString(name) || !plainName.MatchString(submodule) {
			t.Skip()
		}
		config := fmt.Sprintf(`[core]
	bare = false
[remote "origin"]
	url = https://git.invalid:8443/team/%[1]s.git
[submodule "%[2]s"]
	url = https://git.invalid/team/%[2]s.git
[remote "fork"]
	url=git@git.invalid:%[1]s.git
`, name, submodule)
		want := strings.ToLower(name)
		NewWithT(t).Expect(remoteNamesIn(config)).To(Equal([]string{want, want}))
	})
}
