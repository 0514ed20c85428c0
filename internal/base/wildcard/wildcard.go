// Package wildcard matches texts against patterns in which "*" stands for any run of characters, slashes included.
package wildcard

import (
	"slices"
	"strings"
)

// Match reports whether a pattern covers all of a text. Letter case is ignored, and only "*" is special.
func Match(pattern, text string) bool {
	pieces := strings.Split(strings.ToLower(pattern), "*")
	rest, found := strings.CutPrefix(strings.ToLower(text), pieces[0])
	if len(pieces) == 1 {
		return found && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if found {
			_, rest, found = strings.Cut(rest, piece)
		}
	}
	return found && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// MatchAny reports whether one of the patterns covers a text.
func MatchAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, text) })
}
