package repo

import (
	"path"
	"strings"
)

// RemoteNames returns the Name of each of git's remotes.
func (r *Repository) RemoteNames() []string {
	ask := func(file string) string {
		return r.history().ask("config", file, "--includes", "--null", "--get-regexp", `^remote\..*\.url$`)
	}
	listing := ask("--local")
	if listing == "" {
		listing = ask("--file=.git/config") // Git opens no repository of another user, as in a container.
	}
	var names []string
	for entry := range strings.SplitSeq(listing, "\x00") {
		if _, url, hasValue := strings.Cut(entry, "\n"); hasValue {
			names = append(names, Name(url))
		}
	}
	return names
}

// Name returns the last part of a repository's URL, which is the same over SSH and HTTPS, and in a fork.
func Name(url string) string {
	return strings.TrimSuffix(path.Base(strings.ToLower(strings.ReplaceAll(url, ":", "/"))), ".git")
}
