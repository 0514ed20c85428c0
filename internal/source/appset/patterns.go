package appset

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// FixedFolder returns the folder that holds all that a git generator's pattern can match.
func FixedFolder(pattern string) string {
	if i := strings.IndexAny(pattern, `*?[\`); i >= 0 {
		pattern = pattern[:i] + "*"
	}
	return path.Dir(path.Join(".", pattern))
}

// MatchesAny reports whether a pattern would find one of some files or folders.
func MatchesAny(pattern string, files, folders []string) bool {
	matchesFile, err := fileMatcher(pattern)
	return err == nil && slices.ContainsFunc(files, matchesFile) || slices.ContainsFunc(folders, folderMatcher(pattern))
}

// folderMatcher takes a pattern as it is written: a star stops at a slash, and neither "./a" nor "a/" matches "a".
// Argo CD's repository server does not list the folders whose name starts with a dot.
func folderMatcher(pattern string) func(name string) bool {
	return func(name string) bool {
		matches, _ := path.Match(pattern, name) // Argo CD passes over a broken pattern too.
		return matches && !strings.Contains("/"+name, "/.")
	}
}

// pathspecPart is an escaped character, a wildcard, or a class of characters.
var pathspecPart = regexp.MustCompile(`(?s)\\.|\*+|\?|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|.`)

var errPathspec = errors.New("armguard cannot tell which files git lists for a pattern of its generator")

// fileMatcher takes a pattern as `git ls-files` does: a star crosses slashes, and a folder stands for all files in it.
func fileMatcher(pattern string) (func(name string) bool, error) {
	clean := path.Join(".", pattern)
	if path.IsAbs(pattern) || strings.HasPrefix(pattern, ":") || strings.HasPrefix(clean+"/", "../") {
		return nil, errPathspec
	}
	source := pathspecPart.ReplaceAllStringFunc(clean, func(part string) string {
		switch {
		case part[0] == '*':
			return ".*"
		case part == "?":
			return "."
		case strings.HasPrefix(part, "[!"):
			return "[^" + part[2:]
		case part[0] == '[' && len(part) > 1:
			return part
		}
		return regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
	})
	expression, err := regexp.Compile("(?s)^" + source + "$")
	if err != nil {
		return nil, errPathspec
	}
	isFolder := strings.HasSuffix(pattern, "/")
	return func(name string) bool {
		return clean == "." || strings.HasPrefix(name, clean+"/") || !isFolder && (name == clean || expression.MatchString(name))
	}, nil
}
