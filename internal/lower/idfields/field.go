// Package idfields is the table of every field in CAPZ's kinds that holds an ARM ID, a part of one, or a URL that
// people confuse with one.
package idfields

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Form is what a field holds.
type Form int

const (
	// Resource is the ARM ID of a resource in a resource group.
	Resource Form = iota
	// Scope is any ARM ID: a management group, a subscription, a group or a resource.
	Scope
	// RoleDefinition is the ID of a role, under any scope or none.
	RoleDefinition
	// SubscriptionID is a GUID.
	SubscriptionID
	// URL is an https URL and no ID at all.
	URL
)

// Route is what CAPZ does with a value. It decides which spellings work.
type Route int

const (
	// Direct values reach Azure unchanged. What Azure makes of a missing, doubled or final slash is not known.
	Direct Route = iota
	// Parsed values are Direct ones that CAPZ parses first, which takes a first slash.
	Parsed
	// ThroughASO values are copied into an ASO reference, whose schema allows only the exact spelling.
	ThroughASO
	// URLPath values become the path of a request, where slashes are cleaned.
	URLPath
	// ByName values are ignored: CAPZ finds the resource by its name instead.
	ByName
	// Dropped values are accepted by CAPZ and never sent.
	Dropped
	// Informational values do nothing: they are deprecated, or the controller overwrites them.
	Informational
)

// ReachesAzure reports whether a wrong value makes something fail.
func (r Route) ReachesAzure() bool { return r < ByName }

// SubscriptionRule says whether an ID may be in another subscription than the cluster.
type SubscriptionRule int

const (
	// AnySubscription IDs are known to work across subscriptions.
	AnySubscription SubscriptionRule = iota
	// SameSubscription IDs must be in the cluster's subscription.
	SameSubscription
	// UndocumentedSubscription IDs may or may not work across subscriptions.
	UndocumentedSubscription
)

// Group is one of a cluster's resource groups.
type Group int

// The groups in which CAPZ looks for a ByName resource.
const (
	NetworkGroup Group = iota
	ClusterGroup
)

// Field is one row of the table.
type Field struct {
	Kind schema.GroupKind
	// Path is the full JSON path, with "[]" for every item of a list.
	Path  string
	Form  Form
	Route Route
	// Types are the resource types that work. None means any.
	Types []armid.Type
	// UnverifiedTypes are lower-case patterns for the last part of further types that may work.
	UnverifiedTypes []string
	// Keywords may stand in place of an ID, in any letter case.
	Keywords []string
	// TakesPrefix is set where CAPZ strips "azure://".
	TakesPrefix bool
	// NotEmpty is set where an empty string is a value, and not the absence of one.
	NotEmpty bool
	// Marker is set where any text that is no ID has a meaning of its own.
	Marker       bool
	Subscription SubscriptionRule
	// FoundIn is the group in which CAPZ looks for a ByName resource.
	FoundIn Group
	// When limits the row to some of the places that Path leads to, and Condition says so in words.
	When      func(fieldpath.Match) bool
	Condition string
	// Enabled tells whether the feature that uses the value is on. If it is off, Azure may never look.
	Enabled func(fieldpath.Match) bool

	// selector is compiled on first use, since few runs have every kind.
	selector func() fieldpath.Selector
}

// Accepts reports whether resources of a type are known to work in the field.
func (f *Field) Accepts(t armid.Type) bool { return len(f.Types) == 0 || t.In(f.Types) }

// MayAccept reports whether it is not known if resources of a type work in the field.
func (f *Field) MayAccept(t armid.Type) bool {
	last := strings.ToLower(path.Base(string(t)))
	return slices.ContainsFunc(f.UnverifiedTypes, func(pattern string) bool {
		matched, _ := path.Match(pattern, last) // The patterns are constants.
		return matched
	})
}

// Values reads every field of the table that obj has a value in.
func Values(obj object.Object) []Value {
	var values []Value
	for _, f := range byKind()[object.KindOf(obj)] {
		f.selector().Each(obj, f.NotEmpty, func(match fieldpath.Match) {
			if f.When == nil || f.When(match) {
				values = append(values, read(f, match))
			}
		})
	}
	return values
}
