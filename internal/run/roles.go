package run

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/lower"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/rights"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// Role is all that one credential must be able to do.
type Role struct {
	// Credential has neither a cloud nor a namespace that uses it.
	Credential facts.Credential
	// Actions and Subscriptions are sorted. One of those is request.UnknownSubscription if the objects do not show it.
	Actions, Subscriptions []string
}

// use is one action of one credential.
type use struct {
	by                   facts.Credential
	action, subscription string
}

// Roles returns that of each credential in the set. The verdicts are those of the driver's rules, which should say where the
// roles are incomplete.
func (d *Driver) Roles(ctx context.Context, set *load.Set, options Options) ([]Role, []check.Verdict, error) {
	uses := sets.New[use]()
	verdicts, err := eachScope(ctx, d, set, options, "Working out rights", usesOf, func(_ []*graph.Node, all [][]use) { uses.Insert(slices.Concat(all...)...) })
	if err != nil {
		return nil, nil, err
	}
	byCredential := map[facts.Credential]*Role{}
	for each := range uses {
		role := cmp.Or(byCredential[each.by], &Role{Credential: each.by})
		role.Actions, role.Subscriptions = append(role.Actions, each.action), append(role.Subscriptions, each.subscription)
		byCredential[each.by] = role
	}
	var roles []Role
	for _, role := range slices.SortedFunc(maps.Values(byCredential), func(a, b *Role) int { return strings.Compare(a.Credential.String(), b.Credential.String()) }) {
		roles = append(roles, Role{Credential: role.Credential, Actions: sortedOnce(role.Actions), Subscriptions: sortedOnce(role.Subscriptions)})
	}
	return roles, verdicts, nil
}

// sortedOnce ignores letter case, as Azure does.
func sortedOnce(texts []string) []string {
	slices.SortFunc(texts, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
	return slices.CompactFunc(texts, strings.EqualFold)
}

func usesOf(n *graph.Node, _ *load.Entry) (uses []use) {
	if n.IsCopy() && len(n.Resources()) > 0 {
		return nil // CAPZ gives it the identity of the object that it is made from.
	}
	for _, each := range lower.Requests(n) {
		r := sent.Of(n, each)
		by := facts.Credential{IsIdentity: r.Azure.By.IsIdentity, Namespace: r.Azure.By.Namespace, Name: r.Azure.By.Name}
		for _, need := range rights.Of(r) {
			subscription := cmp.Or(facts.SubscriptionOf(need.Scope), strings.ToLower(r.Subscription), request.UnknownSubscription)
			uses = append(uses, use{by: by, action: need.Action, subscription: subscription})
		}
	}
	return uses
}
