package verify_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/verify"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	fake := fakearm.ForTest(t)
	key := func(name string) string { return armid.Format(Home, "common", armid.DiskEncryptionSet, name) }
	withKey := func(name string) Manifest { return SelfManaged().SetText(Pool, PoolDiskKey, key(name)) }
	fake.Answer(key("near"), fakearm.In("North Europe"))
	fake.Answer(key("far"), fakearm.In("westus"))
	fake.Answer(key("hidden"), fakearm.Forbidden)
	fake.Answer(armid.Format(Home, "common", armid.VirtualNetwork, "hub"), fakearm.In("westus"))
	fake.Answer("/subscriptions/"+Away+"/providers/Microsoft.Compute/skus", fakearm.Outage)

	const size, diskType = "spec.template.vmSize", "spec.template.osDisk.managedDisk.storageAccountType"
	able := SelfManaged().Set(Pool, size, "Standard_D2s_v5")
	inZones := func(zones string) Manifest {
		return able.Set(MachinePool, "spec.failureDomains", zones).Set(Pool, size, "Standard_D2s_v5")
	}
	replicas := func(count string) Manifest {
		return SelfManaged().Set(MachinePool, "spec.replicas", count).Set(Pool, size, "Standard_B2s")
	}
	ephemeral := func(m Manifest) Manifest {
		return m.Set(Pool, "spec.template.osDisk.cachingType", "ReadOnly").Set(Pool, "spec.template.osDisk.diffDiskSettings", "{option: Local}")
	}
	ultra := func(m Manifest) Manifest {
		return m.Set(Pool, "spec.template.dataDisks", "[{nameSuffix: a, diskSizeGB: 8, lun: 0, cachingType: None}]").
			Set(Pool, "spec.template.dataDisks[0].managedDisk.storageAccountType", "UltraSSD_LRS")
	}
	const embedded = "spec.resources[0].spec."
	asoPool := func(size string) Manifest { return ASOManaged().Set(ASOPool, embedded+"vmSize", size) }
	fake.Answer(ID(Home, armid.AKSCluster), fakearm.In("westus"))
	standalone := Manifest{}.WithCredential("aso-credential", Home).
		AddASO("containerservice/ManagedClustersAgentPool", "extra", "{owner: {armId: "+ID(Home, armid.AKSCluster)+"}}").Set("ManagedClustersAgentPool", "spec.vmSize", "Standard_X9")
	const subnet, hostEncryption = "spec.template.networkInterfaces[0].subnetName", "spec.template.securityProfile.encryptionAtHost"
	table := Table{
		"azure-not-found": {
			Clean(withKey("near")), Clean(ASOManaged()), Clean(AKS()),
			Clean(SelfManaged().Set(Pool, subnet, "Agents")),
			Error(SelfManaged().Set(Pool, subnet, "other"), `/virtualNetworks/atlas-net/subnets/other" does not exist`).And(rule.Warning, "subnet-unknown", subnet, "has no subnet"),
			Error(withKey("absent"), `"`+key("absent")+`" does not exist: Azure answered 404 ResourceGroupNotFound`),
			Warning(withKey("absent").Set(Pool, Waive, "azure-not-found=comes later"), "waived").At(PoolDiskKey),
			Error(SelfManaged().SetText(AzureCluster, OwnerID, GroupID(Home, "atlas-rg")), "does not exist"),
			Error(SelfManaged().WithReport("atlas", ID(Home, armid.KeyVault)), "does not exist"),
		},
		"azure-unknown": {
			Clean(SelfManaged()),
			Warning(withKey("hidden"), "exists is not known: Azure answered 403 AuthorizationFailed; sign in as someone with the Reader role"),
			Warning(AKS().Set(AKSControlPlane, "spec.subscriptionID", Away), "not checked: Azure answered 503").On(AKSPool, "spec.sku"),
			Warning(asoPool("Standard_B2s").Set(ASOPool, embedded+"availabilityZones", "[1]"), "a field of the pool has the wrong type").At(embedded + "vmSize").Despite("aso-field-type"),
		},
		"azure-region": {
			Clean(SelfManaged().Set(AzureCluster, "spec.networkSpec.vnet.peerings", "[{resourceGroup: common, remoteVnetName: hub}]")),
			Error(withKey("far"), `is in "westus", but the cluster is in "northeurope"`),
		},
		"azure-vm-size": {
			Clean(inZones(`["1", "2"]`)), Clean(AKS().Set(AKSPool, "spec.sku", "standard_b2s")),
			Error(SelfManaged().Set(Pool, size, "Standard_D2s_v55"), `is not offered in "northeurope"; did you mean "Standard_D2s_v5"`),
			Error(SelfManaged().Set(Pool, size, "standard_b2s"), `write "Standard_B2s"`),
			Error(AKS().Set(AKSPool, "spec.sku", "Standard_M8ms"), "withheld from this subscription"),
			Error(inZones(`["1", "3"]`), `not offered in the zones ["3"] of "northeurope"; use another size, or its zones: 1, 2`),
			Clean(AKS().Set(AKSPool, "spec.sku", "Standard_B1ms")),
			Error(SelfManaged().Set(Pool, size, "Standard_B1ms"), "too small for CAPZ; use one with at least 2 vCPUs and 2 GB of memory"),
			Error(SelfManaged().Set(Pool, size, "Standard_B2ts_v2"), "too small for CAPZ"),
			Clean(asoPool("standard_b2s")),
			Error(asoPool("Standard_X9"), `"Standard_X9" is not offered in "northeurope"`),
			Error(ASOManaged().Set(ASOControlPlane, embedded+"agentPoolProfiles[0].vmSize", "Standard_M8ms"), "withheld").Despite("aso-required", "embedded-pool-profiles"),
			Error(standalone, `"Standard_X9" is not offered in "westus"`),
			Clean(standalone.Set("ManagedClustersAgentPool", "metadata.ownerReferences", "[{kind: AzureManagedMachinePool, name: extra}]")),
		},
		"azure-vm-capability": {
			Clean(able.Set(Pool, diskType, "Premium_LRS")), Clean(ephemeral(able.Set(Pool, "spec.template.osDisk.diskSizeGB", "75"))).Despite("size-disks"), Clean(ultra(inZones(`["1"]`))),
			Error(SelfManaged().Set(Pool, diskType, "Premium_LRS"), "does not support premium disks"),
			Error(ephemeral(SelfManaged()), "does not support an ephemeral OS disk"),
			Error(ephemeral(able.Set(Pool, "spec.template.osDisk.diskSizeGB", "76")), "this large").Despite("size-disks"),
			Error(ultra(inZones(`["2"]`)), "Ultra disks in all of these zones"),
			Error(SelfManaged().Set(Pool, "spec.template.networkInterfaces[0].acceleratedNetworking", "true"), "accelerated networking"),
			Clean(able.Set(Pool, hostEncryption, "true")),
			Error(SelfManaged().Set(Pool, hostEncryption, "true"), "does not support encryption at host"),
			Error(asoPool("Standard_B2s").Set(ASOPool, embedded+"osDiskType", "Ephemeral"), "does not support an ephemeral OS disk"),
		},
		"azure-quota": {
			Clean(replicas("9")), Clean(replicas("50").Set(MachinePool, "status.replicas", "45")),
			Clean(replicas("50").Set(Pool, "spec.template.spotVMOptions", "{}")),
			Warning(replicas("10"), `22 more vCPUs are needed of the quota "standardBSFamily" in northeurope, where 20 are free`),
			Warning(asoPool("Standard_B2s").Set(MachinePool, "spec.replicas", "11"), "with these 11 machines, 22 more vCPUs").On(ASOPool, embedded+"vmSize"),
		},
		"report-requires": {
			Clean(Manifest{}.WithReport("atlas", key("near"))),
			Error(Manifest{}.WithReport("atlas", key("near")).Set(Report, "spec.requires[0].name", "both"), "the requirement is not valid").At("spec.requires[0]"),
		},
	}

	client, err := armclient.New(fake.Options, clock.RealClock{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, cases := range table {
		for i := range cases {
			cases[i] = cases[i].Asking(&verify.Checker{Azure: client})
		}
	}
	Run(t, verify.Rules(), table)
}
