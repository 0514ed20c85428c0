package plan_test

import (
	"testing"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func TestIDsAtTheTenantsLevel(t *testing.T) {
	const alias, assignment = "Alias", "RoleAssignment"
	onManagementGroup := Manifest{}.AddASO("authorization/"+assignment, "readers", "{azureName: "+Away+", principalId: "+Home+"}").
		Spec("owner.armId", "/providers/Microsoft.Management/managementGroups/platform").
		Spec("roleDefinitionReference.armId", "/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7")
	created := Manifest{}.AddASO("subscription/"+alias, "shop", "{properties: {displayName: shop}}")
	adopted := created.Spec("properties.subscriptionId", Home)
	run(t, map[string]planCase{
		"one that is not touched": {old: shared().Join(onManagementGroup).Join(created), current: shared().Without(vault).Join(onManagementGroup).Join(created), want: list("delete vaults/keys")},
		"one that is removed":     {old: onManagementGroup.Join(shared()), current: shared(), want: list("delete roleAssignments/" + Away)},
		"an alias cancels its subscription": {
			old: shared().Join(created), current: shared(), want: list("delete aliases/shop", "delete subscriptions/{of Alias shop}"), says: "ASO cancels the subscription",
		},
		"with all that is in it": {
			old: shared().Join(adopted), current: shared(), among: list("delete subscriptions/"+Home, "delete resourceGroups/shared-rg", "delete vaults/keys"),
			says: "it is in the subscription " + Home,
		},
		"and nothing of another": {
			old: shared().Join(adopted.Spec("properties.subscriptionId", Away)), current: shared(), want: list("delete aliases/shop", "delete subscriptions/"+Away),
		},
		"unless it is detached": {old: shared().Join(adopted.Set(alias, ReconcilePolicy, detach)), current: shared(), want: list("detach aliases/shop")},
	})
}
