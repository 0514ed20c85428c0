package check_test

import (
	"fmt"
	"testing"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const machineDiskKey = "spec.osDisk.managedDisk.diskEncryptionSet.id"

func TestWhatATemplateWasAdmittedWithReachesItsClones(t *testing.T) {
	template := SelfManaged().Set(Template, TemplateDiskKey, vault)
	waived := template.Set(Template, Waive, "arm-id-type=a preview")
	// onTemplate adds the template's own finding to that on the machine.
	onTemplate := func(c Case, severity rule.Severity, message string) Case {
		return c.On(Machine, machineDiskKey).And(severity, "", "", message).On(Template, TemplateDiskKey)
	}
	const excused = `(waived: "a preview")`
	Run(t, nil, Table{"arm-id-type": {
		onTemplate(Warning(waived.WithClone(), excused), rule.Warning, excused),
		onTemplate(Error(waived.WithMachine(), "vaults"), rule.Warning, excused),
		onTemplate(Error(waived.WithClone().Set(Machine, machineDiskKey, vault+"2"), "vaults"), rule.Warning, excused),
		onTemplate(Error(template.WithClone(), "vaults"), rule.Error, "vaults"),
		onTemplate(Warning(template.WithClone(), "(this comes from AzureMachineTemplate default/atlas-vm, which was admitted)"), rule.Warning, "not new").Since(template),
		Error(waived.WithClone().Without(Template), "vaults").On(Machine, machineDiskKey),
	}})
}

func TestWhatAHolderWasAdmittedWithReachesItsASOObjects(t *testing.T) {
	const agentPool, aks = "ManagedClustersAgentPool", "ManagedCluster"
	const subnet, embedded = "spec.vnetSubnetReference.armId", "spec.resources[0]."
	holder := ASOManaged().Set(ASOPool, embedded+subnet, vault)
	applied := func(m Manifest, id string) Manifest {
		return m.AddASO("containerservice/"+agentPool, "cygnus-core", "{azureName: core, owner: {name: cygnus-aks}}").Set(agentPool, subnet, id)
	}
	onHolder := func(c Case, severity rule.Severity, message string) Case {
		return c.And(severity, "", "", message).On(ASOPool, embedded+subnet)
	}
	waived := holder.Set(ASOPool, Waive, "aso-reference-type=a preview")

	// CAPZ copies the workspace of a Defender that is off, which is only a warning on the control plane.
	const workspace = "spec.securityProfile.defender.logAnalyticsWorkspaceResource"
	madeFor := func(plane string) Manifest {
		return AKS().AddASO("containerservice/"+aks, "borealis", "{owner: {name: borealis-rg}}").
			Set(aks, "metadata.ownerReferences", fmt.Sprintf("[{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: %s, name: %s, uid: u}]", AKSControlPlane, plane)).
			Set(aks, workspace+"Reference.armId", vault)
	}
	Run(t, nil, Table{"aso-reference-type": {
		onHolder(Warning(applied(waived, vault), "waived"), rule.Warning, "waived"),
		onHolder(Error(applied(waived, vault+"2"), "vaults"), rule.Warning, "waived"),
		onHolder(Error(applied(holder, vault), "vaults"), rule.Error, "vaults"),
		onHolder(Warning(applied(holder, vault), "this comes from AzureASOManagedMachinePool"), rule.Warning, "not new").Since(holder),
		Warning(ASOManaged().AddASO("containerservice/"+aks, "cygnus-aks", "{owner: {name: cygnus-rg}}").
			Set(aks, "spec.agentPoolProfiles[0].vnetSubnetReference.armId", vault), "this comes from AzureASOManagedControlPlane"),
		Warning(madeFor(AKS().Get(AKSControlPlane).GetName()), "this comes from AzureManagedControlPlane"),
		Error(madeFor("absent"), "vaults"),
	}})
}

func TestWaiversReachWhatIsMadeFromAClass(t *testing.T) {
	const nodeRange, class = "spec.networkSpec.subnets[1].cidrBlocks[0]", "ClusterClass"
	made := SelfManaged().Only(Cluster, AzureCluster).Join(Templates().Only(ClusterTemplate)).
		Join(Fleet().Only(Class).Set(Class, "spec.patches", "null")).
		Set(Cluster, "spec.topology", "{classRef: {name: fleet}, version: v1.32.4}").ClonedFrom(AzureCluster, ClusterTemplate)
	waivedOn := func(m Manifest, kind string) Manifest {
		return m.Set(kind, Waive, "subnet-overlap=reviewed").Set(AzureCluster, nodeRange, "10.0.0.0/25")
	}
	shared := made.Set(Cluster, "spec.topology.classRef.namespace", "classes").
		Set(class, "metadata.namespace", "classes").Set(ClusterTemplate, "metadata.namespace", "classes")
	Run(t, nil, Table{"subnet-overlap": {
		Warning(waivedOn(made, Cluster), "waived"),
		Warning(waivedOn(made, class), "waived"),
		Warning(waivedOn(made, ClusterTemplate), "waived"),
		Warning(waivedOn(shared, class), "waived"),
		Warning(waivedOn(shared, ClusterTemplate), "waived"),
		Error(made.Set(AzureCluster, nodeRange, "10.0.0.0/25"), "overlaps"),
		Error(waivedOn(made.Set(Cluster, "spec.topology", "null"), Cluster), "overlaps"),
	}})
}

func TestNoLineageExcusesAViolation(t *testing.T) {
	stored := SelfManaged().Set(Template, TemplateDiskKey, ID(Home, armid.DiskEncryptionSet)).WithPolicy("team", GroupID(Home, "atlas-rg"))
	Run(t, nil, Table{"policy-scope": {
		Error(stored.WithClone(), "does not allow using").On(Machine, machineDiskKey).
			And(rule.Warning, "", "", "not new").On(Template, TemplateDiskKey).Since(stored),
	}})
}

func TestAnExternallyManagedClusterIsNotRefusedForWhatCAPZWouldBuild(t *testing.T) {
	external := SelfManaged().Set(AzureCluster, "metadata.annotations[cluster.x-k8s.io/managed-by]", "terraform")
	const note = "the cluster is externally managed"
	Run(t, nil, Table{
		"subnet-overlap":     {Warning(external.Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks[0]", "10.0.0.0/25"), note)},
		"identity-namespace": {Warning(external.Set(Identity, "spec.allowedNamespaces", "null"), note).On(AzureCluster, "spec.identityRef")},
		// CAPZ's webhook still refuses this, and its machines still use the subscription.
		"network-range":   {Error(external.Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks[0]", "10.9.0.0/24"), "is not inside")},
		"subscription-id": {Error(external.Set(AzureCluster, "spec.subscriptionID", "production"), "not a subscription ID")},
	})
}
