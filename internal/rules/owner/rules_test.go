package owner_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/rules/owner"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	own, away, other := GroupID(Home, "atlas-rg"), GroupID(Away, "atlas-rg"), GroupID(Home, "other")
	byID := func(id string) Manifest { return SelfManaged().Set(AzureCluster, OwnerID, id) }
	withGroup := SelfManaged().WithResourceGroup("landing", "atlas-rg")
	byName := func(m Manifest) Manifest { return m.Set(AzureCluster, OwnerName, "landing") }
	lonePool := SelfManaged().Only(Pool)

	Run(t, owner.Rules(), Table{
		"owner-invalid": {
			Clean(byID(own)),
			Clean(byName(withGroup)),
			Error(byName(withGroup.Set(AzureCluster, OwnerID, own)), "both owner annotations are set; keep either owner-name or owner-arm-id"),
			Error(byID("atlas-rg"), "the owner is not an ARM ID"),
			Error(byID(`""`), "it is empty"),
			Error(byID(ID(Home, armid.VirtualMachine)), "the owner is a Microsoft.Compute/virtualMachines, not a resource group"),
			Error(byID("/subscriptions/"+Home), "not a resource group"),
			Error(SelfManaged().Set(Pool, OwnerName, own), "put an ARM ID in owner-arm-id"),
		},
		"owner-subscription": {
			Clean(byID(strings.ToUpper(own))),
			Clean(byID(away).Set(AzureCluster, "spec.subscriptionID", "null")),
			Clean(lonePool.Set(Pool, OwnerID, away)),
			Clean(byName(withGroup.WithCredential("aso-credential", Home))),
			Clean(byName(withGroup.WithCredential("aso-credential", Away).Set("ResourceGroup", CredentialFrom, "absent"))),
			Error(byID(away), "the owner is in subscription "+Away+", but the cluster is in subscription "+Home),
			Error(SelfManaged().Set(Pool, OwnerID, away), Away),
			Error(AKS().Set(AKSControlPlane, OwnerID, GroupID(Away, "borealis-rg")), Away),
			Error(byName(withGroup.WithCredential("aso-credential", Away)), Away),
			Error(byName(withGroup.Set("ResourceGroup", "status.id", away)), Away),
			Error(byName(withGroup.WithCredential("mine", "").Set("ResourceGroup", CredentialFrom, "mine").
				Set("Secret", "data.AZURE_SUBSCRIPTION_ID", base64.StdEncoding.EncodeToString([]byte(Away)))), Away),
			// The pool is compared with the subscription that the owner fills in.
			Error(byID(away).Set(AzureCluster, "spec.subscriptionID", "null").Set(Pool, OwnerID, own), "the cluster is in subscription "+Away),
		},
		"owner-group": {
			Warning(SelfManaged().Set(Cluster, "spec.topology", "{classRef: {name: base}, version: v1.32.4}").SetText(Cluster, OwnerID, GroupID(Home, "landing")), `will live in "atlas-rg"`),
			Clean(byID(other).Set(AzureCluster, "spec.resourceGroup", "null")),
			Clean(AKS().Set(AKSControlPlane, OwnerID, other).Set(AKSControlPlane, "spec.resourceGroupName", "null")),
			Clean(AKSWithScaleSet().Set(Pool, OwnerID, GroupID(Home, "MC_borealis-rg_borealis-aks_northeurope"))),
			Error(byID(other), `the owner is resource group "other", but this object will live in "atlas-rg"`),
			Error(AKSWithScaleSet().Set(Pool, OwnerID, GroupID(Home, "borealis-rg")), `will live in "MC_borealis-rg_borealis-aks_northeurope"`),
			Error(byID(GroupID(Away, "other")), "will live in").And(rule.Error, "owner-subscription", OwnerID, Away),
		},
		"owner-changed": {
			Warning(SelfManaged().Set(AzureCluster, "metadata.annotations[clusterctl.cluster.x-k8s.io/delete-for-move]", `""`), "being deleted").
				At(OwnerID).Since(SelfManaged().SetText(AzureCluster, OwnerID, GroupID(Home, "atlas-rg"))),
			Clean(byID(own)).Since(SelfManaged()),
			Clean(byID(own).Set(AzureCluster, "spec.subscriptionID", "null")).Since(SelfManaged().Set(AzureCluster, "spec.subscriptionID", "null")),
			Clean(byID(strings.ToLower(own))).Since(byID(own)),
			Clean(byName(withGroup)).Since(byID(own)),
			Clean(byID(own)).Since(byID("typo")),
			Clean(byID(own)).Since(byID(away)),
			Error(lonePool.Set(Pool, OwnerID, other), `the owner cannot change from "`+own+`"`).Since(lonePool.Set(Pool, OwnerID, own)),
			Error(byID("null"), "cannot be removed; put the annotation back").Since(byID(own)),
		},
		"owner-missing": {
			Clean(byName(withGroup)),
			Clean(byName(SelfManaged().Join(ASOManaged().Only(ASOCluster).Set(ASOCluster, "spec.resources[0]",
				"{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: landing}, spec: {azureName: atlas-rg, location: northeurope}}")))),
			Warning(byName(SelfManaged()), `no ASO ResourceGroup "landing" is known in this namespace`),
			Warning(byName(withGroup.Set("ResourceGroup", "metadata.namespace", "elsewhere")), "apply it first"),
		},
		"owner-ignored": {
			Clean(SelfManaged()).Under(feature.Gates{MachinePool: true}),
			Warning(byID(away), "the ARMOwner feature gate is off").Under(feature.Gates{MachinePool: true}),
			Warning(SelfManaged().Set(Template, OwnerID, own), "an owner has no effect on this kind"),
		},
	})
}
