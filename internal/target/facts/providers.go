package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// Provider is a namespace of resource types, as one subscription has it.
type Provider struct {
	Namespace string `json:"namespace"`
	// State is Registered, NotRegistered, Unregistered, or on its way to one of those.
	State string          `json:"registrationState,omitempty"`
	Types []*ResourceType `json:"resourceTypes"`
}

// ResourceType is one of a provider.
type ResourceType struct {
	// Name lacks the namespace.
	Name string `json:"resourceType"`
	// Locations are display names, such as "West Europe". They are kept only of a type that has no parent.
	Locations []string `json:"locations,omitempty"`
	// APIVersions keeps the newest stable one, or else the newest preview.
	APIVersions  []string `json:"apiVersions,omitempty"`
	Capabilities string   `json:"capabilities,omitempty"`
	Aliases      []alias  `json:"aliases,omitempty"`
}

func (p *Provider) trim() {
	p.Types = slices.DeleteFunc(p.Types, func(t *ResourceType) bool { return t == nil })
	slices.SortFunc(p.Types, func(a, b *ResourceType) int { return strings.Compare(a.Name, b.Name) })
	for _, t := range p.Types {
		var stable, newest string
		for _, version := range t.APIVersions {
			newest = max(newest, version)
			if len(version) == len(time.DateOnly) {
				stable = max(stable, version)
			}
		}
		if newest != "" {
			t.APIVersions = []string{cmp.Or(stable, newest)}
		}
		if strings.Contains(t.Name, "/") {
			t.Locations = nil
		}
		slices.Sort(t.Locations)
		slices.SortFunc(t.Aliases, func(a, b alias) int { return strings.Compare(a.Name, b.Name) })
	}
}

// Type returns one by its full name, or nil.
func (p *Provider) Type(t armid.Type) *ResourceType {
	_, name, _ := strings.Cut(string(t), "/")
	if i := slices.IndexFunc(p.Types, func(listed *ResourceType) bool { return strings.EqualFold(listed.Name, name) }); i >= 0 {
		return p.Types[i]
	}
	return nil
}

// IsUnregistered is false for a provider that is on its way.
func (p *Provider) IsUnregistered() bool { return isUnregistered(p.State) }

func isUnregistered(state string) bool {
	return strings.EqualFold(state, "NotRegistered") || strings.EqualFold(state, "Unregistered")
}

// NamespaceOf returns that of a type's provider.
func NamespaceOf(t armid.Type) string {
	namespace, _, _ := strings.Cut(string(t), "/")
	return namespace
}

// Provider asks for one in a subscription, or for "" in the tenant.
func (f Facts) Provider(subscription, namespace string) Fact[Provider] {
	scope := ""
	if subscription != "" {
		scope = ScopeOf(subscription)
	}
	return askNamed[Provider](f, &Question{Path: under(scope, namespace), Version: resourcesVersion, Lifetime: Catalogue}, namespace)
}

// Feature is something of a provider that a subscription must ask for.
type Feature struct {
	Namespace, Name string
}

// The features that rules ask for.
var (
	HostEncryption   = Feature{Namespace: Compute, Name: "EncryptionAtHost"}
	ServiceTagsInAKS = Feature{Namespace: ContainerService, Name: "EnableServiceTagAuthorizedIPPreview"}
	PodIdentity      = Feature{Namespace: ContainerService, Name: "EnablePodIdentityPreview"}

	features = []Feature{HostEncryption, ServiceTagsInAKS, PodIdentity}
)

// Registration is the state of a feature in a subscription.
type Registration struct {
	Properties struct {
		State string `json:"state"`
	} `json:"properties"`
}

// IsUnregistered is false for a feature that is on its way.
func (r *Registration) IsUnregistered() bool { return isUnregistered(r.Properties.State) }

// Feature asks for the state of one.
func (f Facts) Feature(subscription string, feature Feature) Fact[Registration] {
	path := under(ScopeOf(subscription), "Microsoft.Features", "providers", feature.Namespace, "features", feature.Name)
	return ask[Registration](f, &Question{Path: path, Version: "2021-07-01"})
}
