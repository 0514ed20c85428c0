package check_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

var (
	vault = ID(Home, armid.KeyVault)
	wrong = SelfManaged().Set(Pool, PoolDiskKey, vault)
)

func identities(ids ...string) Manifest {
	list := "[{providerID: " + strings.Join(ids, "}, {providerID: ") + "}]"
	return SelfManaged().Set(Pool, "spec.identity", "UserAssigned").Set(Pool, "spec.userAssignedIdentities", list)
}

func TestAnUpdateIsRefusedOnlyForWhatItIntroduces(t *testing.T) {
	good := ID(Home, armid.UserAssignedIdentity)
	const first, second = "spec.userAssignedIdentities[0].providerID", "spec.userAssignedIdentities[1].providerID"
	deleting := SelfManaged().SetText(Pool, "metadata.deletionTimestamp", "2030-01-01T00:00:00Z")
	Run(t, nil, Table{"arm-id-type": {
		Error(wrong, "vaults").Since(SelfManaged()),
		Warning(wrong, "(not new in this update)").Since(wrong),
		Warning(wrong, "not new").Since(wrong.Set(Pool, Waive, "arm-id-type=for now")),
		Error(wrong.Set(Pool, PoolDiskKey, vault+"2"), "vaults").Since(wrong),
		Warning(identities(good, vault), "not new").At(second).Since(identities(vault, good)),
		Warning(identities(vault, vault), "not new").At(first).And(rule.Error, "", second, "vaults").Since(identities(vault, good)),
		Warning(wrong, "being deleted").Since(deleting),
		Error(deleting.Set(Pool, PoolDiskKey, vault), "vaults").Since(SelfManaged()),
	}})
}

func TestWaivers(t *testing.T) {
	Run(t, nil, Table{"arm-id-type": {
		Warning(wrong.Set(Pool, Waive, "arm-id-type=Azure takes it"), `(waived: "Azure takes it")`).At(PoolDiskKey),
		Error(wrong.Set(Pool, Waive, "arm-id-format=another rule"), "vaults").At(PoolDiskKey),
		Error(wrong.Set(AzureCluster, Waive, "arm-id-type=another object"), "vaults").On(Pool, PoolDiskKey),
		Error(wrong.Set(Pool, Waive, "arm-id-type="), "vaults").At(PoolDiskKey).And(rule.Warning, "waiver-invalid", Waive, "no reason"),
	}})
}

func TestCreationUnderAPausedClusterOnlyWarns(t *testing.T) {
	paused := wrong.Set(Cluster, "spec.paused", "true")
	Run(t, nil, Table{"arm-id-type": {
		Warning(paused, "the Cluster is paused").On(Pool, PoolDiskKey),
		Warning(wrong.SetText(Cluster, "metadata.annotations[cluster.x-k8s.io/paused]", ""), "paused").On(Pool, PoolDiskKey),
		Error(paused, "vaults").On(Pool, PoolDiskKey).Since(SelfManaged()),
	}})
}

func TestClusterClassTemplatesMayHoldPlaceholders(t *testing.T) {
	const ref = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: atlas-vm}"
	lone := SelfManaged().Only(Template)
	class := func(version, spec string) Manifest {
		return lone.Add("{apiVersion: cluster.x-k8s.io/"+version+", kind: ClusterClass, metadata: {name: c}, spec: "+spec+"}").
			Set(Template, TemplateDiskKey, vault)
	}
	Run(t, nil, Table{
		"arm-id-type": {
			Warning(class("v1beta2", "{controlPlane: {machineInfrastructure: {templateRef: "+ref+"}}}"), "a ClusterClass patch may replace this value").Despite("schema-required"),
			Warning(class("v1beta1", "{controlPlane: {machineInfrastructure: {ref: "+ref+"}}}"), "ClusterClass").Despite("schema-required"),
			Warning(class("v1beta2", "{workers: {machineDeployments: [{infrastructure: {templateRef: "+ref+"}}]}}"), "ClusterClass").Despite("schema-required"),
			Warning(class("v1beta1", "{workers: {machineDeployments: [{template: {infrastructure: {ref: "+ref+"}}}]}}"), "ClusterClass").Despite("schema-required"),
			Error(lone.Set(Template, TemplateDiskKey, vault), "vaults"),
		},
		"arm-id-format": {
			Warning(lone.Set(Template, TemplateDiskKey, "SET_BY_PATCH"), "ClusterClass"),
			Warning(lone.Set(Template, TemplateDiskKey, ID("SUBSCRIPTION", armid.DiskEncryptionSet)), "ClusterClass"),
			Error(lone.Set(Template, TemplateDiskKey, ID("", armid.DiskEncryptionSet)), "the subscription is empty"),
			Error(lone.Set(Template, ClusterLabel, "atlas").Set(Template, TemplateDiskKey, "SET_BY_PATCH"), "not a usable ARM ID"),
			Error(SelfManaged().Set(Template, TemplateDiskKey, "SET_BY_PATCH"), "not a usable ARM ID"),
		},
		"subscription-id": {
			Warning(Manifest{}.AddCAPZ("AzureManagedControlPlaneTemplate", "t", "{template: {spec: {version: v1.32.4, identityRef: {name: i}}}}").
				Set("AzureManagedControlPlaneTemplate", "spec.template.spec.subscriptionID", "SET_BY_PATCH"), "ClusterClass"),
		},
	})
}

func TestNewRefusesIncompleteRules(t *testing.T) {
	g := NewWithT(t)
	complete := rule.Rule{ID: "a", RefusedBy: rule.Azure, Severity: rule.Error, Summary: "s", Doc: "d"}
	_, err := check.New([]rule.Rule{complete, complete})
	g.Expect(err).To(MatchError(`two rules have the ID "a"`))
	_, err = check.New([]rule.Rule{{ID: "b"}})
	g.Expect(err).To(MatchError(ContainSubstring(`rule "b" lacks`)))
	complete.RefusedBy = rule.Nobody
	_, err = check.New([]rule.Rule{complete})
	g.Expect(err).To(MatchError(ContainSubstring("does not say who refuses")))
}
