package facts

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// This file has the questions that are asked before any object needs them, so that one which comes later is checked too.

// sentTypes are those that ASO has a kind for, in lower case. They include all that CAPZ sends.
var sentTypes = sync.OnceValue(func() sets.Set[string] {
	types := sets.New(strings.ToLower(string(armid.InboundNATRule)))
	for _, kind := range asokinds.Embedded().Kinds {
		types.Insert(strings.ToLower(string(kind.Type)))
	}
	return types
})

func isSent(namespace string, t *ResourceType) bool {
	return IsSent(armid.Type(namespace + "/" + t.Name))
}

// IsSent reports whether a controller can make a resource of a type by itself.
func IsSent(t armid.Type) bool { return sentTypes().Has(strings.ToLower(string(t))) }

// sentNamespaces are the providers of those, by their names in lower case.
var sentNamespaces = sync.OnceValue(func() map[string]string {
	namespaces := map[string]string{}
	for _, kind := range asokinds.Embedded().Kinds {
		if namespace := NamespaceOf(kind.Type); namespace != "" {
			namespaces[strings.ToLower(namespace)] = namespace
		}
	}
	return namespaces
})

// Namespaces returns the providers that a controller can send to, sorted.
func Namespaces() []string { return slices.Sorted(maps.Values(sentNamespaces())) }

// Offers returns the steps that ask what some providers offer a subscription, in some regions.
func (f Facts) Offers(subscription string, regions, namespaces []string) (steps []func()) {
	steps = append(steps, func() { f.Subscription(subscription) })
	for _, feature := range features {
		steps = append(steps, func() { f.Feature(subscription, feature) })
	}
	for _, namespace := range namespaces {
		steps = append(steps, func() { f.Provider(subscription, namespace) })
		for _, location := range regions {
			switch namespace {
			case Compute:
				image := CommunityImage{Subscription: subscription, Location: location, Gallery: ReferenceGallery, Name: ReferenceLinuxImage}
				steps = append(steps, func() { f.Sizes(subscription, location) }, func() { f.Usages(subscription, Compute, location) },
					func() { f.CommunityImage(image) }, func() { f.CommunityVersions(image) })
			case Network:
				steps = append(steps, func() { f.Usages(subscription, Network, location) })
			case ContainerService:
				steps = append(steps, func() { f.KubernetesVersions(subscription, location) })
			case PostgreSQL:
				steps = append(steps, func() { f.PostgreSQL(subscription, location) })
			case MySQL:
				steps = append(steps, func() { f.MySQL(subscription, location) })
			}
		}
	}
	return steps
}

// Inventory returns the steps that ask what a subscription has: its groups, locks, identities and roles.
func (f Facts) Inventory(subscription string) []func() {
	return []func(){
		func() { f.Groups(subscription) },
		func() { f.Locks(subscription, "") },
		func() { f.Identities(subscription) },
		func() { f.DenyAssignments(subscription) },
		func() {
			if all := f.RoleAssignments(subscription); all.Problem == nil {
				for _, assignment := range all.Value.Value {
					f.Role(subscription, assignment.Properties.Role)
				}
			}
		},
	}
}
