package offline_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/rule"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	pool := func(path, value string) Manifest { return SelfManaged().Set(Pool, path, value) }
	network := func(path, value string) Manifest {
		return SelfManaged().Set(AzureCluster, "spec.networkSpec."+path, value)
	}
	other := func(apiVersion, kind string) Manifest {
		m := SelfManaged().Add("{apiVersion: '" + apiVersion + "', kind: " + kind + ", metadata: {name: other}}")
		m.Kind = kind
		return m
	}
	twin := SelfManaged().In("twin")
	flexible := pool("spec.orchestrationMode", "Flexible")
	poolFirst := func(m Manifest) Manifest { return m.Only(Pool).Join(m.Without(Pool)) }
	ownRole := func(m Manifest) Manifest {
		return m.Set(Pool, "spec.systemAssignedIdentityRole.scope", GroupID(Home, "atlas-rg")).Set(Pool, "spec.identity", "SystemAssigned")
	}
	const capz = "infrastructure.cluster.x-k8s.io/"
	const rules = "subnets[1].securityGroup.securityRules"

	// not-rendered needs files with names, and is in kustomize.txtar of the command line.
	Run(t, withoutRules(offline.Rules(), "duplicate-key", "not-rendered"), Table{
		"kind-unknown": {
			Clean(other(capz+"v1beta2", "AWSCluster")),
			Clean(other(capz+"v1beta1", "AzureStackHCICluster")),
			Clean(other("postgresql.cnpg.io/v1", "Cluster")),
			Clean(other("cluster.x-k8s.io/v1beta2", "MachineSet")),
			Clean(other("cluster.x-k8s.io/v1beta2", "Machine")),
			Clean(other("controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlaneTemplate")),
			Error(other(capz+"v1beta1", "AzureMachinepools"), `did you mean "AzureMachinePool"?`).At("kind"),
			Error(other(capz+"v1alpha4", Pool), "use "+capz+"v1beta1").At("apiVersion"),
			Error(other("cluster.x-k8s.io/v1beta1", Pool), "is not served as").At("apiVersion"),
			Error(other("cluster.x-k8.io/v1beta2", MachinePool), "use cluster.x-k8s.io/v1beta2").At("apiVersion"),
			Error(other("", Pool), `is not served as ""`).At("apiVersion"),
			Warning(other(capz+"v1beta2", Pool), "has not judged it").At("apiVersion"),
		},
		"capz-will-refuse": {
			Clean(flexible),
			Clean(flexible.Without(MachinePool)),
			Clean(poolFirst(SelfManaged())),
			Clean(poolFirst(flexible)).Since(SelfManaged()),
			Clean(ownRole(SelfManaged())).Since(ownRole(SelfManaged())),
			Clean(SelfManaged().Set(Template, "spec.template.spec.sshPublicKey", "null")),
			Warning(poolFirst(flexible), "until MachinePool default/atlas-pool exists, which comes later in the file; move that one up"),
			Warning(ownRole(SelfManaged().Without(AzureCluster).Join(SelfManaged().Only(AzureCluster))), "until AzureCluster default/atlas-azure exists"),
			Warning(ownRole(SelfManaged()), "panics when a pool switches to SystemAssigned").Since(SelfManaged()),
			Warning(ownRole(AKSWithScaleSet()), "refuses a SystemAssigned pool on AKS"),
			Warning(SelfManaged().SetText(Template, "spec.template.spec.sshPublicKey", ""), "will refuse the second one"),
			Warning(pool("spec.template.spotVMOptions.maxPrice", "0.5"), `write "500m"`),
			Clean(SelfManaged().SetText(Template, "spec.template.spec.spotVMOptions.maxPrice", "500m")),
			Warning(SelfManaged().SetText(Template, "spec.template.spec.spotVMOptions.maxPrice", "0.5"), `respells the price, and will refuse the second apply as a change; write "500m"`),
			Warning(ownRole(SelfManaged()).Set(Pool, "spec.roleAssignmentName", Away), "write it as systemAssignedIdentityRole.name"),
			Clean(SelfManaged()).Since(ownRole(SelfManaged())),
			Warning(pool("spec.identity", "None"), "leaves the role that CAPZ has added").Since(pool("spec.identity", "SystemAssigned")),
			Warning(AKS().Set(AKSControlPlane, "spec.aadProfile.managed", "true").Set(AKSControlPlane, "spec.aadProfile.adminGroupObjectIDs", "[]"), "without an admin group"),
			Warning(pool("spec.template.subnetName", "agents"), "will refuse the second apply for having both"),
			Warning(SelfManaged().Set(Template, "spec.template.spec.acceleratedNetworking", "true"), "write it under networkInterfaces"),
			Warning(AKS().SetText(AKSControlPlane, "spec.sshPublicKey", ""), "will refuse the second one"),
			Warning(AKS().Without(Cluster).Join(AKS().Only(Cluster)).Set(AKSControlPlane, ClusterLabel, "borealis"), "until Cluster").At("metadata.labels"),
			Warning(SelfManaged().Set(AzureCluster, "spec.cloudProviderConfigOverrides", "{}"), "on a new cluster"),
			Warning(network("vnet.cidrBlocks[1]", "fd00::/56").Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks[1]", "fd00::/64").
				Set(AzureCluster, "spec.controlPlaneEnabled", "false"), "panics on IPv6 nodes"),
		},
		"unfilled-variable": {
			Clean(SelfManaged().SetText(Pool, "spec.additionalTags.note", "${LEFT_ALONE}")),
			Error(SelfManaged().SetText(AzureCluster, "spec.resourceGroup", "${GROUP}"), "the variable ${GROUP} is not filled in; add --substitute"),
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
			Warning(SelfManaged().Join(SelfManaged().Only(Pool)).Set(Pool, "spec.template.vmSize", "Standard_B4ms"), "also defined at <stdin>:").At("metadata.name"),
		},
		"schema-unknown-field": {
			Clean(pool("status.noSuchField", "1")),
			Clean(pool("spec.additionalTags.anyName", "x")),
			Error(pool("spec.template.spotVmOptions", "{}"), `there is no field "spotVmOptions" here; did you mean "spotVMOptions"?`),
			Error(pool("metadata.lables", "{}"), `did you mean "labels"?`),
			Error(pool("spec.replicas", "3"), "remove it, or check its indentation"),
		},
		"schema-type": {
			Clean(pool("spec.template.spotVMOptions.maxPrice", `"0.5"`)),
			Clean(pool("spec.template.osDisk.diskSizeGB", "64.0")),
			Error(pool("spec.template.spotVMOptions.maxPrice", "cheap"), "a quantity"),
			Clean(pool("spec.template.spotVMOptions.maxPrice", `"1e-999"`)),
			Error(pool("spec.template.spotVMOptions.maxPrice", `"1e-999999999"`), "must be a quantity such as 0.5"),
			Error(pool("spec.template.osDisk.diskSizeGB", "64GB"), "the value is text, but must be a whole number"),
			Error(pool("spec.template.osDisk.diskSizeGB", "4294967360"), "at most 32 bits"),
			Error(pool("metadata.labels[spot]", "yes"), "the value is a boolean, but must be text; put it in quotes"),
			Error(pool("spec.location", "[northeurope]"), "the value is a list"),
			Error(pool("spec.identity", "UserAssigned").Set(Pool, "spec.userAssignedIdentities[0]", "nodes"), "must be a mapping"),
		},
		"schema-required": {
			Clean(pool("spec.template.osDisk.osType", "null")),
			Clean(pool("spec.template.osDisk.cachingType", `""`)),
			Clean(network("vnet.name", "null")),
			Clean(network("apiServerLB.frontendIPs", "[{}]").Set(AzureCluster, "spec.controlPlaneEnabled", "false")),
			Clean(network(rules, "[{name: web, protocol: Tcp, priority: 100}]")),
			Clean(pool("metadata", "{generateName: batch-}")),
			Error(network(rules, "[{name: web, priority: 100}]"), "set it to one of Tcp, Udp, Icmp, *").At("spec.networkSpec." + rules + "[0].protocol"),
			Error(SelfManaged().Set(Identity, "spec.clientID", "null"), `the required field "clientID" is missing`),
			Error(pool("metadata.name", "null"), "the object has no name"),
		},
		"schema-value": {
			Clean(AKS().Set(AKSPool, "spec.kubeletConfig.imageGcHighThreshold", "100")),
			Error(AKS().Set(AKSPool, "spec.kubeletConfig.imageGcHighThreshold", "101"), "101 is out of range; use 0 to 100"),
			Error(pool("spec.orchestrationMode", "flexible"), `"flexible" is not one of Flexible, Uniform; did you mean "Flexible"?`),
			Error(network("apiServerLB.availabilityZones", `["1", "2", "3", "4"]`), "the list has 4 entries; give it at most 3"),
			Error(network("apiServerLB.availabilityZones", `["1", "1"]`), `the list has "1" twice`).At("spec.networkSpec.apiServerLB.availabilityZones[1]"),
			Error(network("subnets[1].name", "masters"), `the list has "masters" twice`).At("spec.networkSpec.subnets[1]"),
			Error(pool("spec.template.diagnostics.boot.storageAccountType", "UserManaged").
				Set(Pool, "spec.template.diagnostics.boot.userManaged.storageAccountURI", "logs"), "make it match ^https://"),
		},
	})
}

func withoutRules(rules []rule.Rule, ids ...string) []rule.Rule {
	return slices.DeleteFunc(rules, func(r rule.Rule) bool { return slices.Contains(ids, r.ID) })
}

// A fixture cannot hold a key twice, so this rule is tested on text.
func TestDuplicateKey(t *testing.T) {
	g := NewWithT(t)
	const start = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: &m {name: a}\nspec:\n  paused: true\n"
	g.Expect(Validate(t, start+"  paused: false\n", "", feature.Defaults()).Findings).To(ConsistOf(And(
		HaveField("Rule", "duplicate-key"), HaveField("Field", "spec.paused"), HaveField("Line", 6),
		HaveField("Message", "the key is written twice, and only the last value counts; remove one"),
	)))
	g.Expect(Validate(t, start+"  other: {<<: *m, name: b}\n", "", feature.Defaults()).Findings).To(BeEmpty())
}
