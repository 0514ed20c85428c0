package defaults

import (
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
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
func FromOwner(obj object.Object, owner graph.Owner) []Change {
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

// Role returns a copy of a pool with the scope and definition of its role filled from its own cluster, with the
// values that CAPZ means to give. CAPZ takes the cluster of any MachinePool, in any namespace, that points at the
// pool's name.
//
// A cluster without a subscription gives IDs without one. They are refused, where empty fields would be filled
// from a namesake.
//
// Where an enforcing policy does not allow the subscription as a scope, the scope is the cluster's group instead,
// and then an AzureMachine gets it too. Any other object is returned as it is.
func Role(subject *graph.Subject) (object.Object, []Change) {
	cluster := subject.Cluster()
	subscription := cluster.Placement().Subscription
	machine, _ := object.MachineOf(subject.Object)
	isSubscriptionUnknown := subscription == "" && !cluster.LacksSubscription()
	if machine.Identity != infrav1.VMIdentitySystemAssigned || isSubscriptionUnknown {
		return subject.Object, nil
	}
	wide := "/subscriptions/" + subscription + "/"
	scope := narrowedScope(subject, wide)

	var made changes
	role := machine.Role()
	made.fill(&role.Scope, scope, "spec", "systemAssignedIdentityRole", "scope")
	made.fill(&role.DefinitionID, wide+"providers/"+string(armid.RoleDefinition)+"/"+ContributorRole, "spec", "systemAssignedIdentityRole", "definitionID")

	if pool, isPool := subject.Object.(*infrav1exp.AzureMachinePool); isPool {
		filled := *pool
		filled.Spec.SystemAssignedIdentityRole = &role
		return &filled, made
	}
	if vm, isVM := subject.Object.(*infrav1.AzureMachine); isVM && scope != wide {
		filled := *vm
		filled.Spec.SystemAssignedIdentityRole = &role
		return &filled, made
	}
	return subject.Object, nil
}

func narrowedScope(subject *graph.Subject, wide string) string {
	if len(subject.Policies) == 0 {
		return wide
	}
	placement := subject.Cluster().Placement()
	group, groupErr := armid.TemplateOf(armid.ResourceGroup).Fill(placement.Subscription, placement.Group)
	subscription, err := armid.Parse(armid.TidySlashes(wide))
	if err != nil || groupErr != nil {
		return wide
	}
	forbidsSubscription := func(p *object.Policy) bool {
		return p.Enforces() && !p.Owners.Covers(subscription) && !p.RoleScopes.Covers(subscription)
	}
	if slices.ContainsFunc(subject.Policies, forbidsSubscription) {
		return group.String()
	}
	return wide
}
