package facts

import (
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/wildcard"
)

// This file has who may do what.

const authorization, rolesVersion = "Microsoft.Authorization", "2022-04-01"

// Permission is one block of a role or of a deny assignment.
type Permission struct {
	Actions    []string `json:"actions"`
	NotActions []string `json:"notActions,omitempty"`
	// Condition, if set, narrows it in a way that armguard does not evaluate.
	Condition string `json:"condition,omitempty"`
}

// Has reports whether the block names an action. Its notActions take nothing from another block.
func (p *Permission) Has(action string) bool {
	// A star between slashes may stand for no segment at all. Only so does Managed Identity Operator have the action that it is for.
	covers := func(pattern string) bool {
		return wildcard.Match(pattern, action) || wildcard.Match(strings.ReplaceAll(pattern, "/*/", "/"), action)
	}
	return slices.ContainsFunc(p.Actions, covers) && !slices.ContainsFunc(p.NotActions, covers)
}

func (p *Permission) key() string {
	return strings.ToLower(strings.Join(slices.Concat(p.Actions, []string{"not"}, p.NotActions, []string{p.Condition}), " "))
}

// Permissions lists the blocks that the caller itself has at a scope, those through its groups included.
func (f Facts) Permissions(scope string) Fact[List[*Permission]] {
	return ask[List[*Permission]](f, &Question{Path: under(scope, authorization, "permissions"), Version: rolesVersion})
}

// RoleAssignment gives a principal a role.
type RoleAssignment struct {
	ID         string `json:"id"`
	Properties struct {
		PrincipalID   string `json:"principalId"`
		PrincipalType string `json:"principalType,omitempty"`
		Role          string `json:"roleDefinitionId"`
		Scope         string `json:"scope"`
		Condition     string `json:"condition,omitempty"`
	} `json:"properties"`
}

// key leaves out people, since no controller signs in as one.
func (a *RoleAssignment) key() string {
	if strings.EqualFold(a.Properties.PrincipalType, "User") {
		return ""
	}
	return strings.ToLower(strings.Join([]string{a.Properties.PrincipalID, a.Properties.Scope, a.Properties.Role, a.ID}, " "))
}

// RoleAssignments lists those at every scope in a subscription, and those that it inherits.
func (f Facts) RoleAssignments(subscription string) Fact[List[*RoleAssignment]] {
	return ask[List[*RoleAssignment]](f, &Question{Path: under(ScopeOf(subscription), authorization, "roleAssignments"), Version: rolesVersion})
}

// Role is the definition of one.
type Role struct {
	ID         string `json:"id"`
	Properties struct {
		Name        string       `json:"roleName"`
		Permissions []Permission `json:"permissions"`
	} `json:"properties"`
}

func (r *Role) key() string { return strings.ToLower(path.Base(r.ID)) }

// roleList finds a role by its GUID, since one has an ID at each scope.
type roleList struct{ List[*Role] }

func (l *roleList) member(id string) any { return l.List.member(path.Base(id)) }

// Role asks for one by its ID or its GUID.
func (f Facts) Role(subscription, id string) Fact[Role] {
	all := expecting[roleList](&Question{Path: under(ScopeOf(subscription), authorization, "roleDefinitions"), Version: rolesVersion, Lifetime: Catalogue})
	return askNamed[Role](f, &Question{Path: all.Path + "/" + path.Base(id), Version: rolesVersion, Among: all}, path.Base(id))
}

// DenyAssignment takes actions away, whatever roles give.
type DenyAssignment struct {
	ID         string `json:"id"`
	Properties struct {
		Name          string       `json:"denyAssignmentName,omitempty"`
		Scope         string       `json:"scope"`
		IsOnlyAtScope bool         `json:"doNotApplyToChildScopes,omitempty"`
		Permissions   []Permission `json:"permissions"`
		Principals    []Principal  `json:"principals"`
		Excluded      []Principal  `json:"excludePrincipals,omitempty"`
		Condition     string       `json:"condition,omitempty"`
		// Effect is "audit" for one that denies nothing.
		Effect string `json:"denyAssignmentEffect,omitempty"`
	} `json:"properties"`
}

// Principal is one in a deny assignment.
type Principal struct {
	ID   string `json:"id"`
	Type string `json:"type,omitempty"`
}

// Everyone is the ID that stands for all principals.
const Everyone = "00000000-0000-0000-0000-000000000000"

func (a *DenyAssignment) key() string { return strings.ToLower(a.Properties.Scope + " " + a.ID) }

// DenyAssignments is like RoleAssignments.
func (f Facts) DenyAssignments(subscription string) Fact[List[*DenyAssignment]] {
	return ask[List[*DenyAssignment]](f, &Question{Path: under(ScopeOf(subscription), authorization, "denyAssignments"), Version: rolesVersion})
}

const identitiesVersion = "2023-01-31"

// Identities lists the managed identities in a subscription.
func (f Facts) Identities(subscription string) Fact[List[*Resource]] {
	path := under(ScopeOf(subscription), "Microsoft.ManagedIdentity", "userAssignedIdentities")
	return ask[List[*Resource]](f, &Question{Path: path, Version: identitiesVersion})
}

// Federation lets the holder of another issuer's token sign in as a managed identity.
type Federation struct {
	Name       string `json:"name"`
	Properties struct {
		// Subject is empty for one that matches by an expression.
		Subject   string   `json:"subject,omitempty"`
		Audiences []string `json:"audiences,omitempty"`
	} `json:"properties"`
}

func (f *Federation) key() string { return strings.ToLower(f.Name + " " + f.Properties.Subject) }

// Federations lists the federated credentials of a managed identity.
func (f Facts) Federations(identity string) Fact[List[*Federation]] {
	return ask[List[*Federation]](f, &Question{Path: identity + "/federatedIdentityCredentials", Version: identitiesVersion})
}
