package doc

import (
	"slices"
	"strings"
)

// This file has the values of one Go type, which Decode fills.

// Text is a string. An empty one counts as absent.
type Text struct {
	Value
	Text string
}

// Is reports whether the text is one of some words. Azure ignores their letter case.
func (t Text) Is(words ...string) bool {
	return t.IsSet() && slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, t.Text) })
}

// IsOther reports whether the text is set, and none of the words.
func (t Text) IsOther(words ...string) bool { return t.IsSet() && !t.Is(words...) }

// IsNot reports whether the text is absent, or none of the words.
func (t Text) IsNot(words ...string) bool { return t.IsKnown() && !t.Is(words...) }

// IsOrDefaultsTo reports whether the text is a word that Azure also takes an absent one for.
func (t Text) IsOrDefaultsTo(word string) bool { return t.IsAbsent() || t.Is(word) }

// Int is a whole number.
type Int struct {
	Value
	Int int64
}

// IsOutside reports whether the number is set, and not from least to most.
func (i Int) IsOutside(least, most int64) bool {
	return i.IsSet() && (i.Int < least || i.Int > most)
}

// Or returns the number, or a default if it is absent, and whether that is known.
func (i Int) Or(fallback int64) (int64, bool) {
	if i.IsAbsent() {
		return fallback, true
	}
	return i.Int, i.IsSet()
}

// Number may have a fraction.
type Number struct {
	Value
	Number float64
}

// Bool is a switch. IsOn is false unless it is known to be on.
type Bool struct {
	Value
	IsOn bool
}

// IsFalse reports whether the switch is written as false.
func (b Bool) IsFalse() bool { return b.IsSet() && !b.IsOn }

// IsOff reports whether the switch is false or absent.
func (b Bool) IsOff() bool { return b.IsKnown() && !b.IsOn }

// List is a list. An empty one counts as absent.
type List[T any] struct {
	Value
	Items []T
	// Certain counts the items other than variables, which may come to nothing.
	Certain int
}

// Map is a mapping with free keys.
type Map[T any] struct {
	Value
	// Entries are sorted by key.
	Entries []Entry[T]
}

// Entry is one key of a Map.
type Entry[T any] struct {
	Key   string
	Value T
}
