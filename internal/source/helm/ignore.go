package helm

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// ignoreRules returns the test of a chart's .helmignore. One that Helm cannot read ignores nothing.
func ignoreRules(repository *repo.Repository, dir string) func(name string, isFolder bool) bool {
	rules, err := ignore.Parse(bytes.NewReader(repository.Text(path.Join(dir, ignore.HelmIgnore))))
	if err != nil {
		rules = ignore.Empty()
	}
	rules.AddDefaults()
	return func(name string, isFolder bool) bool {
		return rules.Ignore(strings.TrimPrefix(name, dir+"/"), folderInfo{isFolder: isFolder})
	}
}

// folderInfo has the one method that the rules call.
type folderInfo struct {
	fs.FileInfo
	isFolder bool
}

func (f folderInfo) IsDir() bool { return f.isFolder }
