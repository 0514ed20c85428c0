package graph

import "github.com/capz-armguard/armguard/internal/arm/armid"

// LeavesSubscriptionOf reports whether ASO is to write the resource with a credential for another subscription than the
// one in which its earlier revision lives.
func (r *Resource) LeavesSubscriptionOf(old *Resource) bool {
	was := old.CredentialSubscription
	return !r.IsReadOnly && armid.Conflict(was, r.CredentialSubscription) && !armid.Conflict(was, old.Subscription())
}
