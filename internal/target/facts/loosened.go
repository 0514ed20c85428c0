package facts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/base/printable"
)

// Loosened compares two revisions of the snapshots. Whoever may edit one can make it say anything, so every answer that differs counts.
func Loosened(old, current *Snapshot) (found []azurepolicy.Loosening) {
	type difference struct{ file, what string }
	paths := map[difference][]string{}
	note := func(answer *stored, what string) {
		paths[difference{file: answer.file, what: what}] = append(paths[difference{file: answer.file, what: what}], strconv.Quote(shortened(answer.path)))
	}
	for _, path := range slices.Sorted(maps.Keys(old.answers)) {
		switch was, is := old.newest(path), current.newest(path); {
		case is == nil:
			note(was, "it no longer answers")
		case !isSameJSON(was.text, is.text):
			note(is, "it has another answer for")
		case was.outdated.IsZero() && !is.outdated.IsZero():
			note(is, "it is now too old for errors on")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(current.answers)) {
		if !old.IsEmpty() && old.newest(path) == nil {
			note(current.newest(path), "it now answers")
		}
	}
	const mostPaths = 3
	for each, listed := range paths {
		found = append(found, azurepolicy.Loosening{File: each.file, Message: each.what + " " + printable.Few(listed, mostPaths)})
	}
	slices.SortFunc(found, func(a, b azurepolicy.Loosening) int { return strings.Compare(a.File+a.Message, b.File+b.Message) })
	return append(found, loosenedPolicies(old, current)...)
}

// loosenedPolicies names the assignments and exemptions, which a reviewer could not find in a long list.
func loosenedPolicies(old, current *Snapshot) (found []azurepolicy.Loosening) {
	libraryOf := func(s *Snapshot, subscription string) *azurepolicy.Library {
		g := &gathering{Facts: Facts{Source: s}, subscription: subscription, seen: sets.New[string]()}
		g.gather()
		return g.library()
	}
	for _, path := range slices.Sorted(maps.Keys(old.answers)) {
		subscription := SubscriptionOf(path)
		if path != strings.ToLower(under(ScopeOf(subscription), authorization, "policyAssignments")) {
			continue
		}
		for _, each := range azurepolicy.Loosened(libraryOf(old, subscription), libraryOf(current, subscription)) {
			found = append(found, azurepolicy.Loosening{File: old.newest(path).file, Message: fmt.Sprintf("in the subscription %.36s, %s", subscription, each.Message)})
		}
	}
	return found
}

func (s *Snapshot) newest(path string) *stored {
	if all := s.answers[path]; all != nil {
		return all[len(all)-1]
	}
	return nil
}

// shortened leaves out the subscription of a path that has more.
func shortened(path string) string {
	if scope := ScopeOf(SubscriptionOf(path)); Covers(scope, path) && len(path) > len(scope) {
		return "…" + path[len(scope):]
	}
	return path
}

func isSameJSON(a, b []byte) bool {
	var first, second bytes.Buffer
	return json.Compact(&first, a) == nil && json.Compact(&second, b) == nil && bytes.Equal(first.Bytes(), second.Bytes())
}
