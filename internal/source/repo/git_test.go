package repo

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// FuzzGitListing checks that a file of any name is found in what `git ls-tree -r -t -z` prints for it.
func FuzzGitListing(f *testing.F) {
	f.Add("clusters/prod/shop.yaml")
	f.Add("a b/tab\there/line\nend \"é\".yaml")
	f.Fuzz(func(t *testing.T, name string) {
		isInGit := name != "." && !strings.Contains(name, "\x00") && !slices.Contains(strings.Split(name, "/"), ".git")
		if !fs.ValidPath(name) || !isInGit || len(name) > 500 {
			t.Skip()
		}
		listing := "100644 blob f11e\t" + name + "\x00"
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			listing = "040000 tree d1d1\t" + dir + "\x00" + listing
		}
		files := newTree()
		files.addListing(".", listing, func(hash string) ([]byte, error) { return []byte(hash), nil })
		repository := New(files, "/")
		g := NewWithT(t)
		g.Expect(repository.Below(".", func(string) bool { return true })).To(Equal([]string{name}))
		g.Expect(repository.Bytes(name)).To(BeEquivalentTo("f11e"))
	})
}
