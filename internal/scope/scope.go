// Package scope matches ARM IDs against the scopes of a policy.
package scope

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/capz-armguard/armguard/internal/armid"
)

// Scope is an ARM ID whose names may hold "*". It covers itself and all below it.
type Scope struct {
	// segments holds, for each segment, the folded pieces between its wildcards.
	segments [][]string
}

// Parse reads a scope. One final slash is allowed, as on a role's scope.
func Parse(text string) (Scope, error) {
	text = strings.TrimSuffix(text, "/")
	if len(text) > armid.MaxLength {
		return Scope{}, errors.New("it is too long")
	}
	// With stand-ins for the wildcards, it must be an ID.
	var s Scope
	sample := strings.Split(text, "/")
	for i, segment := range sample {
		s.segments = append(s.segments, strings.Split(fold(segment), "*"))
		switch {
		case !strings.Contains(segment, "*"):
		case i == 2 && strings.EqualFold(sample[1], "subscriptions"):
			sample[i] = "00000000-0000-0000-0000-000000000000"
		case i > 0 && strings.EqualFold(sample[i-1], "providers"):
			sample[i] = "Any.Provider"
		default:
			sample[i] = strings.ReplaceAll(segment, "*", "x")
		}
	}
	if _, err := armid.Parse(strings.Join(sample, "/")); err != nil {
		return Scope{}, err
	}
	return s, nil
}

// Exactly is the scope of one ID. Nothing in it is a wildcard.
func Exactly(id armid.ID) Scope {
	var s Scope
	for _, segment := range Split(id) {
		s.segments = append(s.segments, []string{segment})
	}
	return s
}

// Covers reports whether id is the scope or lies below it.
func (s Scope) Covers(id armid.ID) bool { return Set{s}.Covers(id) }

// Set is several scopes.
type Set []Scope

// Covers reports whether any scope covers id.
func (set Set) Covers(id armid.ID) bool { return len(set) > 0 && set.CoversSplit(Split(id)) }

// Segments is an ID that is ready to be matched against many sets.
type Segments []string

// Split prepares an ID.
func Split(id armid.ID) Segments { return strings.Split(fold(id.String()), "/") }

// CoversSplit is Covers for a prepared ID.
func (set Set) CoversSplit(segments Segments) bool {
	return slices.ContainsFunc(set, func(s Scope) bool {
		return len(s.segments) > 0 && len(s.segments) <= len(segments) && slices.EqualFunc(s.segments, []string(segments[:len(s.segments)]), matches)
	})
}

func matches(pieces []string, segment string) bool {
	if len(pieces) == 1 {
		return segment == pieces[0]
	}
	rest, found := strings.CutPrefix(segment, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if found {
			_, rest, found = strings.Cut(rest, piece)
		}
	}
	return found && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// fold ignores letter case, but never makes an ASCII letter of another: the Kelvin sign is no "k".
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); r <= unicode.MaxASCII || lower > unicode.MaxASCII && unicode.ToUpper(lower) == r {
			return lower
		}
		return r
	}, text)
}
