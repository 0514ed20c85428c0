package aso

import (
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func checkSubscription(p *rule.Pass, r *graph.Resource) {
	owners, own := r.Subscription(), r.CredentialSubscription()
	differ := owners != "" && own != "" && owners != own
	if !hasKnownOwner(r) || !differ {
		return
	}
	// ASO reads a resource in any subscription. Only under a ResourceGroup object does it fail to work out the ID.
	chain, _ := r.Chain()
	rootOwner := chain[len(chain)-1].Owner.ARMID
	if r.IsReadOnly() && rootOwner != "" {
		return
	}
	// ASO compares subscriptions only for what is in a resource group.
	if id, err := armid.Parse(rootOwner); err == nil && id.Group == "" {
		return
	}
	if isReportedOnOwner(r) {
		return
	}
	field := "name"
	_, err := armid.Parse(r.Owner.ARMID)
	isByID := err == nil
	if isByID {
		field = "armId"
	}
	if !armid.SameName(owners, own) {
		finding := p.At(specOf(r, "owner", field), "the owner is in subscription %s, but the credential %q is for subscription %s", owners, r.CredentialName(), own).
			Fix("add a Secret with %s %s to this namespace, and name it in this object's annotation %s", object.SubscriptionKey, owners, object.CredentialFromAnnotation).
			Keyed(owners + own)
		if r.OwnPolicy() != "" {
			finding.See(p.Graph.ValueOf(r.ASO).At(r.Path).Annotation(object.ReconcilePolicyAnnotation), "the reconcile policy")
		} else if namespace := p.Graph.Find("unknown reconcile policy", hidesReconcilePolicy); namespace != nil {
			finding.See(p.Graph.ValueOf(namespace.Object), "this may set the reconcile policy")
		}
	} else if isByID {
		p.At(specOf(r, "owner", field), "ASO may take subscription %s for another than its credential's %s", owners, own).
			Fix("use the same letter case").Warn().Keyed(owners + own)
	}
}

// hidesReconcilePolicy is true of a Namespace whose reconcile policy, or whose name beside such a policy, is a variable.
func hidesReconcilePolicy(n *graph.Node) bool {
	_, hasPolicy := n.Object.GetAnnotations()[object.ReconcilePolicyAnnotation]
	if n.Key().Kind != object.NamespaceKind {
		return false
	}
	return n.Value().Annotation(object.ReconcilePolicyAnnotation).HoldsVariable() || hasPolicy && n.Value().ObjectName().HoldsVariable()
}

// isReportedOnOwner is true if the owner has the same subscription mismatch as r.
func isReportedOnOwner(r *graph.Resource) bool {
	parent := r.Parent()
	if parent == nil || parent.IsReadOnly() {
		return false
	}
	return parent.CredentialSubscription() == r.CredentialSubscription() && parent.OwnerState() != graph.OwnerNotExpected
}

func checkSubscriptionsUnchanged(p *rule.Pass) {
	for old, r := range withEarlier(p) {
		// The owner of a resource that exists may be applied from elsewhere.
		mayExist := !p.Graph.IsLive && old.OwnerState() == graph.OwnerMissing
		if !r.LeavesSubscriptionOf(old) || p.IsCopy() || !wasCreated(p, old) && !mayExist {
			continue
		}
		was, is := old.CredentialSubscription(), r.CredentialSubscription()
		finding := p.At(r.Value().Annotation(object.CredentialFromAnnotation),
			"the credential %q is now for the subscription %s, and ASO does not move a resource", r.CredentialName(), is).
			Fix("restore a credential for %s, or give the object a new name to create another resource", was).
			See(p.Graph.ValueOf(r.Credential()), "the credential").WarnIf(!wasCreated(p, old)).Keyed(is)
		finding.AssumingIf(old.AssignedID() == "", rule.WasCreated)
		if old.CredentialName() == r.CredentialName() {
			finding.OncePer(object.KeyOf(r.Credential()).String() + " " + was)
		}
	}
}

func checkCredentialName(p *rule.Pass, r *graph.Resource) {
	if name := r.CredentialName(); strings.Contains(name, "/") {
		p.At(r.Value().Annotation(object.CredentialFromAnnotation), "%.200q is not the name of a Secret in this namespace", name).
			Fix("copy the Secret here, and give only its name")
	}
}
