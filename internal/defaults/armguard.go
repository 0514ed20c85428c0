package defaults

import (
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

// Change is one field that a default has set.
type Change struct {
	// Path is the field's JSON path, one name for each level.
	Path  []string
	Value string
}

type changes []Change

func (c *changes) fill(field *string, value string, path ...string) {
	if *field == "" && value != "" {
		*field = value
		*c = append(*c, Change{Path: path, Value: value})
	}
}

// FromOwner fills a cluster's empty subscription and resource group from its owner. It is for creation only, and
// must come before CAPZ's defaults: CAPZ picks a group of its own and lets neither field change.
func FromOwner(obj object.Object, owner resolve.Owner) []Change {
	var made changes
	switch obj := obj.(type) {
	case *infrav1.AzureCluster:
		made.fill(&obj.Spec.SubscriptionID, owner.Subscription, "spec", "subscriptionID")
		made.fill(&obj.Spec.ResourceGroup, owner.Group, "spec", "resourceGroup")
	case *infrav1.AzureManagedControlPlane:
		made.fill(&obj.Spec.SubscriptionID, owner.Subscription, "spec", "subscriptionID")
		made.fill(&obj.Spec.ResourceGroupName, owner.Group, "spec", "resourceGroupName")
	}
	return made
}
