package facts

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// Resource is what is read of one that exists, whatever its type. An image, a subscription and a group count too.
type Resource struct {
	ID       string `json:"id,omitempty"`
	Location string `json:"location,omitempty"`
	Kind     string `json:"kind,omitempty"`
	SKU      struct {
		Name     string `json:"name,omitempty"`
		Capacity int64  `json:"capacity,omitempty"`
	} `json:"sku,omitzero"`
	// Tags are kept only of a subscription and a group, where Azure Policy reads them.
	Tags      map[string]string `json:"tags,omitempty"`
	ManagedBy string            `json:"managedBy,omitempty"`
	// These are a subscription's.
	State       string `json:"state,omitempty"`
	TenantID    string `json:"tenantId,omitempty"`
	DisplayName string `json:"displayName,omitempty"`

	Properties Properties `json:"properties,omitzero"`
}

// Properties are those of all types that rules look into.
type Properties struct {
	Pool
	Image
	// These are an AKS cluster's.
	KubernetesVersion string `json:"currentKubernetesVersion,omitempty"`
	WantedVersion     string `json:"kubernetesVersion,omitempty"`
	Pools             []struct {
		Name string `json:"name"`
		Pool
	} `json:"agentPoolProfiles,omitempty"`
	// These are a machine's, and Model is a scale set's.
	Hardware struct {
		Size string `json:"vmSize,omitempty"`
	} `json:"hardwareProfile,omitzero"`
	Model struct {
		Storage storageProfile `json:"storageProfile,omitzero"`
	} `json:"virtualMachineProfile,omitzero"`
	// Version is a database server's.
	Version string `json:"version,omitempty"`
	// Subnets are a network's. They are nil if they are not known.
	Subnets []Named `json:"subnets,omitzero"`
	// These are a managed identity's.
	PrincipalID string `json:"principalId,omitempty"`
	ClientID    string `json:"clientId,omitempty"`
}

// Pool is one of AKS.
type Pool struct {
	Size        string `json:"vmSize,omitempty"`
	Count       int64  `json:"count,omitempty"`
	NodeVersion string `json:"orchestratorVersion,omitempty"`
}

// UnmarshalJSON passes over a field that another type uses in another way.
func (r *Resource) UnmarshalJSON(text []byte) error {
	type plain Resource
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal(text, (*plain)(r)); !errors.As(err, &mistyped) || mistyped.Field == "" {
		return err
	}
	return nil
}

func (r *Resource) key() string { return strings.ToLower(r.ID) }

func (r *Resource) trim() {
	if strings.Contains(r.key(), "/providers/") {
		r.Tags, r.State, r.TenantID, r.DisplayName = nil, "", "", ""
	}
	sortNamed(r.Properties.Subnets)
	r.Properties.trim()
}

// Subscription asks for one. Only a Problem that LacksSubscription says that there is none.
func (f Facts) Subscription(subscription string) Fact[Resource] {
	return ask[Resource](f, &Question{Path: ScopeOf(subscription)})
}

// Resource asks for one. What a snapshot lacks is still found if it has a list with that.
func (f Facts) Resource(id armid.ID) Fact[Resource] {
	text := id.String()
	if id.Type.Is(armid.GalleryImageVersion) && strings.EqualFold(id.Name, "latest") {
		text = armid.Above(text) // Compute understands "latest", but it is no resource.
	}
	own := ask[Resource](f, &Question{Path: text})
	if own.Problem.Has(NotAsked) {
		if listed := f.Listed(id); listed.Problem == nil {
			return listed
		}
	}
	return own
}

// Listed looks for a resource in the answers about what holds it. Azure's lists may lag behind by minutes, so one that is missing
// here is not certainly so.
func (f Facts) Listed(id armid.ID) Fact[Resource] {
	parent, err := armid.Parse(armid.Above(id.String()))
	switch {
	case id.Type.Is(armid.ResourceGroup):
		return findIn(f.Groups(id.Subscription), id)
	case id.Group == "" || id.Extension:
	case strings.Count(string(id.Type), "/") == 1:
		if listed := findIn(f.Contents(id.Subscription, id.Group), id); !listed.Problem.Has(NotAsked) {
			return listed
		}
		if group, err := armid.TemplateOf(armid.ResourceGroup).Fill(id.Subscription, id.Group); err == nil {
			return f.below(group, id)
		}
	case err == nil:
		return f.below(parent, id)
	}
	return Fact[Resource]{Problem: errNotAsked}
}

// below finds what follows for a resource from the one that holds it.
func (f Facts) below(holder, id armid.ID) Fact[Resource] {
	found := f.Resource(holder)
	if found.Problem.Has(NotAsked) {
		found = f.Listed(holder)
	}
	missing := Fact[Resource]{Problem: errNotListed, Outdated: found.Outdated}
	switch {
	case found.IsMissing():
		return missing
	case found.Problem != nil || !id.Type.Is(armid.Subnet) || found.Value.Properties.Subnets == nil:
		return Fact[Resource]{Problem: errNotAsked}
	case slices.ContainsFunc(found.Value.Properties.Subnets, func(subnet Named) bool { return armid.SameName(subnet.Name, id.Name) }):
		return Fact[Resource]{Value: &Resource{ID: id.String()}, Outdated: found.Outdated}
	}
	return missing
}

var errNotListed = &Problem{Reason: NotFound, Text: "Azure does not list it"}

func findIn(list Fact[List[*Resource]], id armid.ID) Fact[Resource] {
	found := Fact[Resource]{Problem: list.Problem, Outdated: list.Outdated}
	if list.Problem == nil {
		if found.Value = list.Value.Find(id.String()); found.Value == nil {
			found.Problem = errNotListed
		}
	}
	return found
}

const resourcesVersion = "2021-04-01"

// Groups lists those of a subscription.
func (f Facts) Groups(subscription string) Fact[List[*Resource]] {
	return ask[List[*Resource]](f, &Question{Path: ScopeOf(subscription) + "/resourceGroups", Version: resourcesVersion})
}

// Contents lists the resources in a group, without most of their children.
func (f Facts) Contents(subscription, group string) Fact[List[*Resource]] {
	return ask[List[*Resource]](f, &Question{Path: ScopeOf(subscription) + "/resourceGroups/" + group + "/resources", Version: resourcesVersion})
}

// Lock keeps a scope, and all in it, from being changed or deleted.
type Lock struct {
	ID         string `json:"id"`
	Properties struct {
		Level string `json:"level"`
	} `json:"properties"`
}

func (l *Lock) key() string { return strings.ToLower(l.ID) }

// Scope is the ID of what is locked.
func (l *Lock) Scope() string { return armid.Above(armid.Above(l.ID)) }

// StopsWrites is false for a lock that stops only deletions.
func (l *Lock) StopsWrites() bool { return strings.EqualFold(l.Properties.Level, "ReadOnly") }

func (l *Lock) String() string {
	return fmt.Sprintf("the %.20s lock %.100q on %.100q", l.Properties.Level, path.Base(l.ID), path.Base(l.Scope()))
}

// Locks lists those in a subscription. Without the right to that, it lists those that bear on a group, whose name may be empty.
func (f Facts) Locks(subscription, group string) Fact[List[*Lock]] {
	at := func(scope string) Fact[List[*Lock]] {
		return ask[List[*Lock]](f, &Question{Path: under(scope, authorization, "locks"), Version: "2020-05-01"})
	}
	all := at(ScopeOf(subscription))
	if group != "" && all.Problem.Has(NotAsked, Forbidden) {
		return at(ScopeOf(subscription) + "/resourceGroups/" + group)
	}
	return all
}
