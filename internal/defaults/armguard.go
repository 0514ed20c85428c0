package defaults

import (
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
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

// ContributorRole is the GUID of the role that CAPZ gives a system-assigned identity by default.
const ContributorRole = "b24988ac-6180-42a0-ab88-20f7382dd24c"

// Role fills the scope and definition of a pool's system-assigned identity from the pool's own cluster, with the
// values that CAPZ means to give. CAPZ takes the cluster of any MachinePool, in any namespace, that points at the
// pool's name.
//
// A cluster without a subscription gives IDs without one. They are refused, where empty fields would be filled
// from a namesake.
//
// Where an enforcing policy does not allow the subscription as a scope, the scope is the cluster's group instead,
// and then an AzureMachine gets it too.
func Role(subject *resolve.Subject) []Change {
	cluster := subject.Cluster()
	subscription := cluster.Placement().Subscription
	wide := "/subscriptions/" + subscription + "/"
	scope := narrowedScope(subject, wide)

	var role **infrav1.SystemAssignedIdentityRole
	switch obj := subject.Object.(type) {
	case *infrav1exp.AzureMachinePool:
		if obj.Spec.Identity == infrav1.VMIdentitySystemAssigned {
			role = &obj.Spec.SystemAssignedIdentityRole
		}
	case *infrav1.AzureMachine:
		if obj.Spec.Identity == infrav1.VMIdentitySystemAssigned && scope != wide {
			role = &obj.Spec.SystemAssignedIdentityRole
		}
	}
	if role == nil || subscription == "" && !cluster.LacksSubscription() {
		return nil
	}
	fillPointer(role, infrav1.SystemAssignedIdentityRole{})
	var made changes
	made.fill(&(*role).Scope, scope, "spec", "systemAssignedIdentityRole", "scope")
	made.fill(&(*role).DefinitionID, wide+"providers/"+string(armid.RoleDefinition)+"/"+ContributorRole, "spec", "systemAssignedIdentityRole", "definitionID")
	return made
}

func narrowedScope(subject *resolve.Subject, wide string) string {
	if len(subject.Policies) == 0 {
		return wide
	}
	placement := subject.Cluster().Placement()
	group, groupErr := armid.TemplateOf(armid.ResourceGroup).Fill(placement.Subscription, placement.Group)
	subscription, err := armid.Parse(armid.TidySlashes(wide))
	if err == nil && groupErr == nil && slices.ContainsFunc(subject.Policies, func(p *object.Policy) bool {
		return p.Enforces() && !p.Owners.Covers(subscription) && !p.RoleScopes.Covers(subscription)
	}) {
		return group.String()
	}
	return wide
}
