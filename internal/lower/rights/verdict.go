package rights

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Verdict says whether a credential may do something. It may if all fields are empty.
type Verdict struct {
	IsLacking bool
	// Unless is a clause under which it has the action after all. DeniedBy names the deny assignment that takes it away.
	Unless, DeniedBy string
	// Problem is why none of this is known.
	Problem  *facts.Problem
	Outdated time.Time
}

// Judge says whether the sender of a request has an action at a scope. grants are those of the input.
func Judge(r sent.Request, need Need, grants func() []Grant) Verdict {
	if r.Node.Graph.IsLive {
		return byPermissions(r.Azure, need)
	}
	holder := HolderOf(r)
	if holder.Principal == "" {
		return Verdict{Problem: cmp.Or(holder.Identity.Problem, errNoClient)}
	}
	q := question{Need: need, azure: r.Azure, subscription: facts.SubscriptionOf(need.Scope), principal: holder.Principal}
	verdict := q.byRoles()
	if verdict.IsLacking {
		verdict = q.withGrants(verdict, r, grants())
	}
	if verdict.Problem == nil && !verdict.IsLacking {
		verdict = q.byDenials()
	}
	verdict.Outdated = cmp.Or(verdict.Outdated, holder.Identity.Outdated)
	return verdict
}

// byPermissions is for the manager, which signs in as the controller does, and so can ask what it may do itself.
func byPermissions(azure facts.Facts, need Need) Verdict {
	has := func(own facts.Fact[facts.List[*facts.Permission]]) bool {
		return own.Problem == nil && slices.ContainsFunc(own.Value.Value, func(p *facts.Permission) bool { return p.Has(need.Action) })
	}
	// The answer for a wide scope serves many requests, and a scope that is not there yet has none.
	inherited := azure.Permissions(facts.ScopeOf(facts.SubscriptionOf(need.Scope)))
	if has(inherited) {
		return Verdict{}
	}
	scopes := []string{need.Scope}
	if id, err := armid.Parse(need.Scope); err == nil && id.Group != "" {
		scopes = []string{armid.Format(id.Subscription, id.Group, armid.ResourceGroup), need.Scope}
	}
	var verdict Verdict
	for i, scope := range slices.Compact(scopes) {
		own := azure.Permissions(scope)
		if own.IsMissing() && i == 0 {
			own = inherited
		}
		switch {
		case i > 0 && own.Problem.Has(facts.NotFound, facts.NotAsked):
		case own.Problem != nil:
			return Verdict{Problem: own.Problem}
		case has(own):
			return Verdict{}
		default:
			verdict = Verdict{IsLacking: true, Outdated: own.Outdated}
		}
	}
	return verdict
}

// question is one need of one principal.
type question struct {
	Need
	azure                   facts.Facts
	subscription, principal string
}

// isAbove is also true of a management group and of the root, since a subscription's list has only those that it is in.
func (q question) isAbove(scope string) bool {
	return facts.SubscriptionOf(scope) == "" || facts.Covers(scope, q.Scope)
}

var errCondition = &facts.Problem{Reason: facts.NotReadable, Text: "a role of it has a condition, which armguard does not evaluate"}

// gives takes the ID of a role. A problem leaves that open.
func (q question) gives(role string) (bool, *facts.Problem) {
	definition := q.azure.Role(q.subscription, role)
	if definition.Problem != nil {
		return false, definition.Problem
	}
	var problem *facts.Problem
	for _, block := range definition.Value.Properties.Permissions {
		if block.Has(q.Action) && block.Condition == "" {
			return true, nil
		} else if block.Has(q.Action) {
			problem = errCondition
		}
	}
	return false, problem
}

func (q question) byRoles() Verdict {
	all := q.azure.RoleAssignments(q.subscription)
	if all.Problem != nil {
		return Verdict{Problem: all.Problem}
	}
	verdict := Verdict{IsLacking: true, Outdated: all.Outdated}
	var open *facts.Problem
	for _, each := range all.Value.Value {
		assignment := &each.Properties
		isOwn := strings.EqualFold(assignment.PrincipalID, q.principal)
		// Only Entra ID knows who is in a group.
		if !isOwn && (!isGroup(assignment.PrincipalType) || verdict.Unless != "") || !q.isAbove(assignment.Scope) {
			continue
		}
		switch gives, problem := q.gives(assignment.Role); {
		case !gives && problem == nil:
		case !isOwn:
			verdict.Unless = fmt.Sprintf("unless it is a member of a group that has, such as %.36s", assignment.PrincipalID)
		case gives && assignment.Condition == "":
			return Verdict{}
		default:
			open = cmp.Or(open, problem, errCondition)
		}
	}
	if open != nil {
		return Verdict{Problem: open}
	}
	return verdict
}

func isGroup(principalType string) bool {
	return strings.HasSuffix(strings.ToLower(principalType), "group")
}

// withGrants counts the roles that the input assigns. An assignment cannot give the right to make itself.
func (q question) withGrants(verdict Verdict, r sent.Request, grants []Grant) Verdict {
	for _, grant := range grants {
		if grant.Address == r.Address() || armid.Conflict(grant.Principal, q.principal) || !facts.Covers(grant.Scope, q.Scope) {
			continue
		}
		gives, problem := q.gives(grant.Role)
		switch {
		case gives && grant.Principal != "" && grant.Scope != "":
			return Verdict{}
		case gives || problem != nil:
			verdict.Unless = cmp.Or(verdict.Unless, "unless a role assignment in the input gives it that")
		}
	}
	return verdict
}

func (q question) byDenials() Verdict {
	all := q.azure.DenyAssignments(q.subscription)
	if all.Problem != nil {
		return Verdict{Problem: all.Problem}
	}
	isIt := func(p facts.Principal) bool { return strings.EqualFold(p.ID, q.principal) }
	for _, each := range all.Value.Value {
		denial := &each.Properties
		names := slices.ContainsFunc(denial.Principals, func(p facts.Principal) bool { return isIt(p) || p.ID == facts.Everyone })
		reaches := strings.EqualFold(denial.Scope, q.Scope) || !denial.IsOnlyAtScope && q.isAbove(denial.Scope)
		block := slices.IndexFunc(denial.Permissions, func(p facts.Permission) bool { return p.Has(q.Action) })
		if !names || !reaches || block < 0 || slices.ContainsFunc(denial.Excluded, isIt) || strings.EqualFold(denial.Effect, "audit") {
			continue
		}
		verdict := Verdict{IsLacking: true, DeniedBy: cmp.Or(denial.Name, each.ID), Outdated: all.Outdated}
		if denial.Condition+denial.Permissions[block].Condition != "" {
			verdict.Unless = "unless its condition does not hold"
		} else if slices.ContainsFunc(denial.Excluded, func(p facts.Principal) bool { return isGroup(p.Type) }) {
			verdict.Unless = "unless it is a member of a group that is left out"
		}
		return verdict
	}
	return Verdict{}
}

// builtIn has a narrow built-in role for some actions. The first that fits counts.
var builtIn = []struct{ actions, role string }{
	{actions: "*/read", role: "Reader"},
	{actions: "Microsoft.Authorization/roleAssignments/*", role: "Role Based Access Control Administrator"},
	{actions: "Microsoft.Authorization/*", role: "User Access Administrator"},
	{actions: "Microsoft.ManagedIdentity/userAssignedIdentities/assign/action", role: "Managed Identity Operator"},
	{actions: "Microsoft.Network/*", role: "Network Contributor"},
}

// RoleWith names a built-in role that has an action.
func RoleWith(action string) string {
	for _, narrow := range builtIn {
		if wildcard.Match(narrow.actions, action) {
			return narrow.role
		}
	}
	return "Contributor"
}
