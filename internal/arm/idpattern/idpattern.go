// Package idpattern matches ARM IDs against the scopes of a policy.
package idpattern

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
)

// Scope is an ARM ID whose names may hold "*". It covers itself and all below it.
type Scope struct {
	// head is the folded text of the segments before the first that has a wildcard. It ends with a slash.
	head string
	// tail has the other segments, folded too.
	tail []wildcard.Pattern
	// subscription is nil for a scope that is too short to name one.
	subscription wildcard.Pattern
}

// subscriptionSegment is where an ID that is split at its slashes has the subscription.
const subscriptionSegment = 2

func scopeOf(segments []wildcard.Pattern) Scope {
	var s Scope
	if len(segments) > subscriptionSegment {
		s.subscription = segments[subscriptionSegment]
	}
	for len(segments) > 0 && len(segments[0]) == 1 {
		s.head += segments[0][0] + "/"
		segments = segments[1:]
	}
	s.tail = segments
	return s
}

// Parse reads a scope. One final slash is allowed, as on a role's scope.
func Parse(text string) (Scope, error) {
	text = strings.TrimSuffix(text, "/")
	if len(text) > armid.MaxLength {
		return Scope{}, errors.New("it is too long")
	}
	// With stand-ins for the wildcards, it must be an ID.
	var segments []wildcard.Pattern
	sample := strings.Split(text, "/")
	for i, segment := range sample {
		segments = append(segments, wildcard.Parse(Fold(segment)))
		switch {
		case !strings.Contains(segment, "*"):
		case i == subscriptionSegment && strings.EqualFold(sample[1], "subscriptions"):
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
	return scopeOf(segments), nil
}

// Exactly is the scope of one ID. Nothing in it is a wildcard.
func Exactly(id armid.ID) Scope {
	var segments []wildcard.Pattern
	for segment := range strings.SplitSeq(Fold(id.String()), "/") {
		segments = append(segments, wildcard.Pattern{segment})
	}
	return scopeOf(segments)
}

// Covers reports whether id is the scope or lies below it.
func (s Scope) Covers(id armid.ID) bool { return Set{s}.Covers(id) }

// Set is several scopes.
type Set []Scope

// Covers reports whether any scope covers id.
func (set Set) Covers(id armid.ID) bool { return len(set) > 0 && set.CoversPrepared(Prepare(id)) }

// Prepared is an ID that is ready to be matched against many sets: it is folded, and ends with a slash.
type Prepared string

// Prepare returns the form of an ID that scopes are matched against.
func Prepare(id armid.ID) Prepared { return Prepared(Fold(id.String()) + "/") }

// CoversPrepared is Covers for a prepared ID.
func (set Set) CoversPrepared(id Prepared) bool {
	return slices.ContainsFunc(set, func(s Scope) bool { return s.covers(id) })
}

func (s Scope) covers(id Prepared) bool {
	rest, hasHead := strings.CutPrefix(string(id), s.head)
	if !hasHead || s.head == "" {
		return false
	}
	for _, wanted := range s.tail {
		segment, below, hasSegment := strings.Cut(rest, "/")
		if !hasSegment || !wanted.Matches(segment) {
			return false
		}
		rest = below
	}
	return true
}

// ReachesInto reports whether any scope lies in the subscription of a prepared ID.
func (set Set) ReachesInto(id Prepared) bool {
	segments := strings.Split(strings.TrimSuffix(string(id), "/"), "/")
	if len(segments) <= subscriptionSegment {
		return false
	}
	return slices.ContainsFunc(set, func(s Scope) bool {
		return s.subscription != nil && s.subscription.Matches(segments[subscriptionSegment])
	})
}

// CoversInSomeSubscription reports whether any scope would cover id, if that were in a subscription of the scope's choice.
func (set Set) CoversInSomeSubscription(id armid.ID) bool {
	segments := strings.Split(string(Prepare(id)), "/")
	return id.Subscription != "" && slices.ContainsFunc(set, func(s Scope) bool {
		segments[subscriptionSegment] = strings.Join(s.subscription, "")
		return s.covers(Prepared(strings.Join(segments, "/")))
	})
}

// Fold ignores letter case, but never makes an ASCII letter of another: the Kelvin sign is no "k".
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); r <= unicode.MaxASCII || lower > unicode.MaxASCII && unicode.ToUpper(lower) == r {
			return lower
		}
		return r
	}, text)
}
