package duplicates_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/rules/duplicates"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	twin := SelfManaged().In("twin")
	paused := SelfManaged().Set(Cluster, "spec.paused", "false")

	Run(t, duplicates.Rules(), Table{
		"duplicate-key": {
			Clean(paused).Replacing("  paused: false", "  <<: {paused: true}\n  paused: false"),
			Warning(paused, "the key is written twice, and only the last value counts; remove one").Replacing("  paused: false", "  paused: true\n  paused: false"),
		},
		"duplicate-resource": {
			Clean(twin),
			Clean(SelfManaged().Join(twin.Only(Cluster, AzureCluster).Set(AzureCluster, "spec.subscriptionID", Away))),
			Clean(SelfManaged().Join(AKS().Set(AKSControlPlane, "spec.resourceGroupName", "atlas-rg").Set(AKSControlPlane, OwnerID, GroupID(Home, "atlas-rg")))),
			Warning(SelfManaged().Join(twin.Set(AzureCluster, "spec.resourceGroup", "Atlas-RG")), `Cluster default/atlas also creates "`+GroupID(Home, "Atlas-RG")+`", the first of 11`).
				On(AzureCluster, "spec.resourceGroup").And(rule.Warning, "", "metadata.name", "virtualMachineScaleSets/batch").On(Pool, "metadata.name"),
			Warning(SelfManaged().Join(ASOManaged().Set(ASOCluster, "spec.resources[0].spec.azureName", "atlas-rg")), "also creates").On(ASOCluster, "spec.resources[0]"),
		},
		"duplicate-object": {
			Clean(SelfManaged().Join(SelfManaged())),
			Warning(SelfManaged().Join(SelfManaged().Only(Pool)).Set(Pool, "spec.template.vmSize", "Standard_B4ms"), "the object has another definition").At("metadata.name"),
		},
	})
}
