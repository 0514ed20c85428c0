package repo

import (
	"path"
	"regexp"
	"strings"
)

// RemoteNames returns the Name of each of git's remotes.
func (r *Repository) RemoteNames() []string {
	config, _ := disk(r.Root).read(".git/config") // Without one there are none.
	return remoteNamesIn(string(config))
}

var (
	configSection = regexp.MustCompile(`^\s*\[(\w*)`)
	configURL     = regexp.MustCompile(`^\s*url\s*=\s*(\S+)`)
)

// remoteNamesIn reads git's configuration, in which a submodule has a URL too.
func remoteNamesIn(config string) []string {
	var names []string
	isRemote := false
	for line := range strings.Lines(config) {
		if match := configSection.FindStringSubmatch(line); match != nil {
			isRemote = strings.EqualFold(match[1], "remote")
		}
		if match := configURL.FindStringSubmatch(line); match != nil && isRemote {
			names = append(names, Name(match[1]))
		}
	}
	return names
}

// Name returns the last part of a repository's URL, which is the same over SSH and HTTPS, and in a fork.
func Name(url string) string {
	return strings.TrimSuffix(path.Base(strings.ToLower(strings.ReplaceAll(url, ":", "/"))), ".git")
}
