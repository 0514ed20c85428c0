package audit

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// PlacingKinds are those whose objects bring a credential, a subscription and a region together.
var PlacingKinds = []schema.GroupKind{object.AzureClusterKind, object.AKSControlPlaneKind, object.ASOClusterKind, object.ResourceGroupKind}

// Foresee asks the target's facts what the next write beside a stored object will need, so that it is there by then.
func (a *Auditor) Foresee(ctx context.Context, stored object.Object) {
	n := a.Graph(ctx, a.Objects).Node(stored)
	ask := func(r *graph.Resource, subscription, location string, namespaces []string) {
		if !armid.IsGUID(subscription) {
			return
		}
		azure := facts.Facts{Source: a.Target.Facts, By: n.SenderCredential(r)}
		a.Target.AzurePolicyIn(azure, subscription)
		for _, step := range azure.Offers(subscription, slices.DeleteFunc([]string{facts.Plain(location)}, func(name string) bool { return name == "" }), namespaces) {
			step()
		}
	}
	switch kind := n.Key().Kind; {
	case kind == object.AzureClusterKind:
		ask(nil, n.Cluster().Placement().Subscription, n.Cluster().Placement().Location, []string{facts.Compute, facts.Network})
	case kind == object.AKSControlPlaneKind:
		ask(nil, n.Cluster().Placement().Subscription, n.Cluster().Placement().Location, []string{facts.Compute, facts.Network, facts.ContainerService})
	case !n.IsCopy():
		for _, r := range n.Resources() {
			if location, _ := r.Spec["location"].(string); object.KindOf(r) == object.ResourceGroupKind {
				ask(r, r.Subscription(), location, a.installedNamespaces())
			}
		}
	}
}

// installedNamespaces are the providers that the guarded kinds of ASO send to.
func (a *Auditor) installedNamespaces() []string {
	namespaces := sets.New(facts.Compute) // It has the sizes of AKS's pools too.
	installed := sets.New(a.Objects.Kinds()...)
	for _, kind := range a.Target.ASO.Kinds {
		if kind.Type != "" && installed.Has(kind.GroupKind()) {
			namespaces.Insert(facts.NamespaceOf(kind.Type))
		}
	}
	return sets.List(namespaces)
}
