// Package kindfilter picks, by a CRD pattern, the kinds that an installation validates.
package kindfilter

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/asokinds"
	"github.com/capz-armguard/armguard/internal/arm/crdpattern"
	"github.com/capz-armguard/armguard/internal/model/object"
)

// DefaultPattern is CAPZ's kinds, the ASO kinds that CAPZ installs, and ASO's RoleAssignment.
func DefaultPattern() string {
	return object.CAPZGroup + "/*;" + asokinds.Known().InstalledByCAPZ + ";authorization.azure.com/RoleAssignment"
}

// CAPZNames are CAPZ's kinds as a pattern names them.
func CAPZNames() []string {
	var names []string
	for _, kind := range object.ValidatedCAPZKinds {
		names = append(names, crdpattern.NameOf(kind))
	}
	return names
}

// Kinds are those that a pattern matches.
type Kinds struct {
	pattern crdpattern.Pattern
	aso     []Group
}

// Parse reads a pattern.
func Parse(text string) Kinds {
	pattern := crdpattern.Parse(text)
	return Kinds{pattern: pattern, aso: asoGroups(pattern)}
}

// Among returns those of kinds that are guarded.
func (k Kinds) Among(kinds ...schema.GroupKind) []schema.GroupKind {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind schema.GroupKind) bool { return !k.pattern.Matches(crdpattern.NameOf(kind)) })
}

// Has reports whether a resource is among those that [Kinds.ASO] returns.
func (k Kinds) Has(resource schema.GroupResource) bool {
	return slices.ContainsFunc(k.aso, func(group Group) bool {
		return group.Name == resource.Group && (group.Resources[0] == "*" || slices.Contains(group.Resources, resource.Resource))
	})
}

// Group is some resources of one API group, or "*".
type Group struct {
	Name      string
	Resources []string
}

// ASO returns the guarded resources of ASO, sorted. Of kinds that armguard does not know, it has those that an entry
// names outright or by "group/*".
func (k Kinds) ASO() []Group { return k.aso }

func asoGroups(pattern crdpattern.Pattern) []Group {
	resources := map[string]sets.Set[string]{}
	add := func(group, resource string) { resources[group] = resources[group].Union(sets.New(resource)) }
	known := sets.New[string]()
	for _, kind := range asokinds.Known().Kinds {
		name := crdpattern.NameOf(kind.GroupKind())
		known.Insert(strings.ToLower(name))
		if pattern.Matches(name) {
			add(kind.Group, kind.Plural)
		}
	}
	for _, written := range pattern {
		entry := strings.ToLower(strings.TrimSpace(written.Text))
		group, kind, _ := strings.Cut(entry, "/")
		namesOneASOGroup := strings.HasSuffix(group, ".azure.com") && !strings.ContainsAny(group, "*? ")
		if known.Has(entry) || !namesOneASOGroup {
			continue
		}
		switch {
		case kind == "*":
			add(group, "*")
		case kind != "" && !strings.ContainsAny(kind, "*?/ "):
			plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
			add(group, plural.Resource)
		}
	}
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		if resources[name].Has("*") {
			resources[name] = sets.New("*")
		}
		groups = append(groups, Group{Name: name, Resources: sets.List(resources[name])})
	}
	return groups
}

// Role lets the manager read the guarded resources of ASO.
func (k Kinds) Role() *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: "aso-reader"},
	}
	for _, group := range k.ASO() {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{group.Name},
			Resources: group.Resources,
			Verbs:     []string{"get", "list", "watch"},
		})
	}
	return role
}
