package integration

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// mutation sets a path to one of several values, most of them just inside or outside a limit.
type mutation struct {
	path   string
	values []string
	// then is also applied, for values that matter only together.
	then *mutation
}

func oneOf(path string, values ...string) mutation { return mutation{path: path, values: values} }

func (m mutation) and(next mutation) mutation {
	m.then = &next
	return m
}

func (m mutation) apply(random *rand.Rand, target Manifest, kind string) (Manifest, string) {
	value := m.values[random.IntN(len(m.values))]
	target, story := target.Set(kind, m.path, value), fmt.Sprintf("  %s: %s\n", m.path, value)
	if m.then == nil {
		return target, story
	}
	target, rest := m.then.apply(random, target, kind)
	return target, story + rest
}

// each fills the pattern's %s with each value.
func each(pattern string, values ...string) []string {
	filled := make([]string, len(values))
	for i, value := range values {
		filled[i] = fmt.Sprintf(pattern, value)
	}
	return filled
}

func long(length int) string { return strings.Repeat("x", length) }

// machineMutations are for the shared fields, under identity and vm.
func machineMutations(identity, vm string) []mutation {
	key, who, image := ID(Home, armid.DiskEncryptionSet), ID(Home, armid.UserAssignedIdentity), ID(Home, armid.Image)
	const gallery, market = "gallery: g, name: i, version: v", "marketplace: {publisher: p, offer: o, sku: s, version: v}"
	const reader = "/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7"
	system := oneOf(identity+"identity", "SystemAssigned", "SystemAssigned", "SystemAssigned", "None", "null")
	role := oneOf(identity+"systemAssignedIdentityRole", "null", "{}", "{name: "+Away+"}", "{name: "+Home+"}", "{name: reader}",
		"{name: "+strings.ReplaceAll(Away, "-", "")+"}", "{scope: "+GroupID(Home, "g")+"}", "{scope: /subscriptions/"+Home+", definitionID: "+reader+"}")
	return []mutation{
		oneOf(vm+"image", "null", "{}", `{id: ""}`, "{id: "+image+"}", "{id: golden}", "{id: "+image+", "+market+"}", "{"+market+"}",
			`{marketplace: {publisher: p, offer: "", sku: s, version: v}}`, "{marketplace: {publisher: p}}", "{computeGallery: {"+gallery+"}}",
			"{computeGallery: {"+gallery+", resourceGroup: g}}", "{computeGallery: {"+gallery+", subscriptionID: "+Away+"}}",
			"{computeGallery: {"+gallery+", resourceGroup: g, subscriptionID: "+Away+"}}", "{sharedGallery: {"+gallery+"}}",
			"{sharedGallery: {"+gallery+", resourceGroup: g, subscriptionID: "+Away+"}}"),
		oneOf(vm+"sshPublicKey", "aGVsbG8=", "'ssh-rsa AAAA'", "1"),
		oneOf(vm+"vmSize", "Standard_B4ms", "null", `""`, "4"),
		oneOf(vm+"vmsize", "Standard_B4ms", "null"),
		oneOf(vm+"osDisk.diskSizeGB", "0", "1", "2048", "2049", "-1", "'30'", "4294967326"),
		oneOf(vm+"osDisk.osType", "Windows", "null", `""`),
		oneOf(vm+"osDisk.cachingType", "None", "ReadOnly", "readonly", `""`),
		oneOf(vm+"osDisk.managedDisk", "null", "{}", "{storageAccountType: UltraSSD_LRS}", "{storageAccountType: PremiumV2_LRS}", "{storageAccountType: premium_lrs}"),
		oneOf(vm+"osDisk.diffDiskSettings", "null", "{option: Local}", "{option: Local, placement: NvmeDisk}", "{placement: CacheDisk}", "{}").
			and(oneOf(vm+"osDisk.managedDisk.diskEncryptionSet", "null", "{}", "{id: "+key+"}")),
		oneOf(vm+"osDisk.managedDisk.securityProfile.securityEncryptionType", "null", "VMGuestStateOnly", "DiskWithVMGuestState").
			and(oneOf(vm+"osDisk.managedDisk.securityProfile.diskEncryptionSet", "null", "{id: "+key+"}")),
		oneOf(vm+"osDisk.managedDisk.securityProfile.securityEncryptionType", "VMGuestStateOnly", "DiskWithVMGuestState").
			and(oneOf(vm+"securityProfile", append(each("{securityType: ConfidentialVM, %s}", "uefiSettings: {vTpmEnabled: true}", "uefiSettings: {}",
				"uefiSettings: {vTpmEnabled: true, secureBootEnabled: true}", "encryptionAtHost: true, uefiSettings: {vTpmEnabled: true, secureBootEnabled: true}"), "{}")...)),
		oneOf(vm+"spotVMOptions", "{}", "{evictionPolicy: Deallocate}", "{evictionPolicy: Stop}", "{maxPrice: '0.1'}", "{maxPrice: 0.1}", "{maxPrice: -1}").
			and(oneOf(vm+"osDisk.diffDiskSettings", "null", "{option: Local}")),
		oneOf(vm+"dataDisks", each("[{nameSuffix: a, lun: 0, diskSizeGB: 8}, {%s}]", "nameSuffix: b, diskSizeGB: 4", "nameSuffix: b, diskSizeGB: 3, lun: 1",
			"nameSuffix: a, diskSizeGB: 8, lun: 1", "nameSuffix: b, diskSizeGB: 8, lun: 0", "nameSuffix: b, diskSizeGB: 32767, lun: 63",
			"nameSuffix: b, diskSizeGB: 32768, lun: 1", "nameSuffix: b, diskSizeGB: 8, lun: 64", "diskSizeGB: 8, lun: 1", "nameSuffix: b, lun: 1",
			"nameSuffix: b, diskSizeGB: 8, lun: 1, managedDisk: {}", "nameSuffix: b, diskSizeGB: 8, lun: 1, managedDisk: {storageAccountType: UltraSSD_LRS}",
			"nameSuffix: b, diskSizeGB: 8, lun: 1, cachingType: ReadOnly, managedDisk: {storageAccountType: UltraSSD_LRS}")...),
		oneOf(vm+"diagnostics.boot.storageAccountType", "Managed", "UserManaged", "Disabled", "null").
			and(oneOf(vm+"diagnostics.boot.userManaged", "null", "{}", "{storageAccountURI: 'https://a.example.com'}", "{storageAccountURI: 'http://a.example.com'}")),
		oneOf(vm+"networkInterfaces", "null", "[]", "[{}]", "[{subnetName: agents, privateIPConfigs: 2}]", "[{privateIPConfigs: -1}]").
			and(oneOf(vm+"subnetName", "null", "agents")),
		oneOf(vm+"networkInterfaces", "null", "[{}]").and(oneOf(vm+"acceleratedNetworking", "true", "false", "null")),
		oneOf(vm+"disableVMBootstrapExtension", "true", "false", "null"),
		oneOf(identity+"identity", "UserAssigned", "UserAssigned", "UserAssigned", "None", "userassigned").
			and(oneOf(identity+"userAssignedIdentities", append(each("[{providerID: '%s'}]",
				who, "azure://"+who, "azure:/"+who, "azure:///"+who, who[1:], who+"/", "", "nodes", key, ID("", armid.UserAssignedIdentity)), "null", "[]", "[{}]")...)),
		system.and(role),
		system.and(role.and(oneOf(identity+"roleAssignmentName", "null", Away, "reader"))),
	}
}

func poolMutations() []mutation {
	amounts := []string{"0", "0", "1", "0%", "10%", "null", "'1'"}
	return append(machineMutations("spec.", "spec.template."),
		oneOf("spec.template.terminateNotificationTimeout", "4", "5", "15", "16", "0", "null"),
		oneOf("spec.strategy.rollingUpdate.maxSurge", amounts...).and(oneOf("spec.strategy.rollingUpdate.maxUnavailable", amounts...)),
		oneOf("spec.strategy", "{}", "{type: Recreate}", "{rollingUpdate: {deletePolicy: Newest}}", "{rollingUpdate: {deletePolicy: newest}}"),
		oneOf("spec.orchestrationMode", "Flexible", "Flexible", "Uniform", "flexible"),
		oneOf("spec.location", "NorthEurope", "westus2", "null"),
	)
}

func clusterMutations() []mutation {
	const n = "spec.networkSpec."
	const lb, nodes = n + "apiServerLB", n + "subnets[1]."
	vault := "privateLinkServiceConnections: [{privateLinkServiceID: " + ID(Home, armid.KeyVault) + "}]"
	internal := oneOf(lb+".type", "Internal", "Internal", "Public")
	ipv6 := func(next mutation) mutation {
		return oneOf(n+"vnet.cidrBlocks", "[10.0.0.0/16, 'fd00::/56']").and(oneOf(nodes+"cidrBlocks", "[10.0.1.0/24, 'fd00::/64']").and(next))
	}
	outbound := []string{
		"null", "{}", "{frontendIPsCount: 0}", "{frontendIPsCount: 16}", "{frontendIPsCount: 17}", "{frontendIPsCount: -1}", "{name: out}",
		"{idleTimeoutInMinutes: 3}", "{idleTimeoutInMinutes: 30}", "{idleTimeoutInMinutes: 31}", "{availabilityZones: ['1']}", "{sku: Basic}",
	}
	return []mutation{
		oneOf("spec.subscriptionID", Away, "null", "Production"),
		oneOf("spec.resourceGroup", "null", "other", "a(b)", "a.", "'a b'", "Küste", long(90), long(91)),
		oneOf("spec.location", "westus2", "nowhere", "null"),
		oneOf("spec.azureEnvironment", "AzurePublicCloud", "AzureChinaCloud"),
		oneOf("spec.identityRef", "null", "{name: deployer}", "{kind: AzureClusterIdentity, name: other}"),
		oneOf("spec.controlPlaneEnabled", "false", "true"),
		oneOf("spec.controlPlaneEndpoint", "null", "{host: a, port: 6443}", "{host: b, port: 6443}", "{host: a, port: 443}"),
		oneOf("spec.extendedLocation", "null", "{name: a, type: EdgeZone}"),
		oneOf("spec.cloudProviderConfigOverrides", "null", "{backOffs: {cloudProviderBackoff: true}}"),
		oneOf("spec.bastionSpec.azureBastion", append(each("{subnet: {cidrBlocks: [10.0.9.0/26]}, %s}", "name: door", "enableTunneling: true",
			"enableTunneling: true, sku: Standard", "sku: Premium"), "null", "{}", "{subnet: {cidrBlocks: [10.0.1.0/26]}}")...),
		oneOf(n+"vnet.name", "null", "a", "ab", long(64), long(65)),
		oneOf(n+"vnet.resourceGroup", "hub", "a/b", "Küste"),
		oneOf(n+"vnet.cidrBlocks", "null", "[10.0.0.0/23]", "[10.0.0.0/24]", "[10.0.0.1/16]", "[10.0.0.0]", "[10.0.0.0/016]", "[10.0.0.0/24, 10.0.1.0/25]"),
		oneOf(n+"vnet.peerings", "[{remoteVnetName: hub}]", "[{remoteVnetName: hub}, {remoteVnetName: hub}]", "[{}]",
			"[{remoteVnetName: hub}, {remoteVnetName: hub, resourceGroup: atlas-rg}]", "[{remoteVnetName: hub}, {remoteVnetName: hub, resourceGroup: other}]"),
		oneOf(n+"vnet.tags[sigs.k8s.io_cluster-api-provider-azure_cluster_subject]", "owned").and(oneOf(nodes+"cidrBlocks", "[10.0.1.0/24]", "[10.0.2.0/24]")),
		oneOf(nodes+"cidrBlocks", "null", "[10.0.255.0/24]", "[10.1.0.0/24]", "[10.0.0.0/15]", "[10.0.0.0/25]", "[10.0.1.1/24]", "[10.0.1.0/33]", "['fd00::/64']"),
		oneOf(n+"subnets[0].cidrBlocks", "null", "[10.0.8.0/24]", "[10.0.0.0/26]", "[ten]").and(internal),
		oneOf(nodes+"name", "null", "masters", "a_b", "'a b'", "a-", long(80), long(81)),
		oneOf(nodes+"role", "cluster", "control-plane", "bastion", "worker", "null"),
		oneOf(n+"subnets[0].role", "cluster", "node"),
		oneOf(n+"subnets[2]", "{name: more, role: node, cidrBlocks: [10.0.4.0/24]}", "{name: more, role: node}", "{role: control-plane}", "{name: more, role: cluster}",
			"{name: more, role: control-plane, cidrBlocks: [10.0.4.0/24]}").and(oneOf("spec.controlPlaneEnabled", "true", "true", "false")),
		oneOf(nodes+"id", "exists", "null"),
		oneOf(nodes+"securityGroup.name", "null", "mine", "'my own'"),
		oneOf(nodes+"routeTable.name", "null", "mine"),
		oneOf(nodes+"natGateway.name", "null", "mine"),
		oneOf(nodes+"securityGroup.securityRules", each("[{name: a, protocol: Tcp, priority: 200}, {%s}]", "name: b, protocol: Tcp, priority: 99",
			"name: b, protocol: Tcp, priority: 100", "name: b, protocol: '*', priority: 4096", "name: b, protocol: Udp, priority: 4097", "name: b, protocol: Tcp",
			"name: b, protocol: TCP, priority: 300", "name: b, priority: 300", "name: a, protocol: Tcp, priority: 300", "name: b, protocol: Tcp, priority: 200",
			"name: b, protocol: Tcp, priority: 200, direction: Outbound", "name: b, protocol: Tcp, priority: 300, source: '*', sources: ['*']",
			"name: b, protocol: Tcp, priority: 300, sources: ['*'], action: Deny")...),
		oneOf(nodes+"serviceEndpoints", each("[{service: Microsoft.Sql, locations: ['*']}, {%s}]", "service: Microsoft.Storage, locations: [westus2]",
			"service: Microsoft.Sql, locations: [westus2]", "service: Microsoft.Storage.Global, locations: ['*']", "service: Microsoft.Web, locations: []",
			"service: Microsoft.Web", "locations: ['*']", "service: Microsoft.Web, locations: [WestUS]", "service: Microsoft.Web, locations: [westus, westus]")...),
		oneOf(nodes+"privateEndpoints", each("[{%s}]", "name: pe, "+vault, "name: 'p e', "+vault, vault, "name: pe", "name: pe, privateLinkServiceConnections: [{}]",
			"name: pe, privateLinkServiceConnections: [{privateLinkServiceID: vault}]", "name: pe, privateLinkServiceConnections: [{privateLinkServiceID: "+GroupID(Home, "g")+"}]",
			"name: pe, privateLinkServiceConnections: [{name: 'a b', privateLinkServiceID: "+ID(Home, armid.KeyVault)+"}]",
			"name: pe, privateIPAddresses: [10.0.1.255], "+vault, "name: pe, privateIPAddresses: [10.0.2.0], "+vault, "name: pe, privateIPAddresses: [ten], "+vault)...),
		oneOf(lb, "null", "{type: Private}", "{sku: Basic}", "{sku: Standard}", "{name: api}", "{name: 'a p i'}", "{idleTimeoutInMinutes: 3}", "{idleTimeoutInMinutes: 4}",
			"{idleTimeoutInMinutes: 30}", "{idleTimeoutInMinutes: 31}", "{frontendIPsCount: 1}", "{frontendIPsCount: 2}", "{availabilityZones: ['1', '2']}", "{availabilityZones: ['2', '1']}"),
		internal.and(oneOf(lb+".frontendIPs", "null", "[{name: a}]", "[{name: a, publicIP: {name: a}}]", "[{publicIP: {name: a}}]", "[{name: a, privateIP: 10.0.0.255}]",
			"[{name: a, privateIP: 10.0.0.9}]", "[{name: a, privateIP: 10.0.1.0}]", "[{name: a, privateIP: ten}]", "[{name: a}, {name: b, privateIP: 10.0.0.9}]",
			"[{name: a, publicIP: {name: a}}, {name: b, privateIP: 10.0.0.9}]", "[{name: a, publicIP: {name: a}}, {name: b, publicIP: {name: b}}]")),
		internal.and(oneOf(n+"controlPlaneOutboundLB", outbound...)),
		oneOf(n+"nodeOutboundLB", outbound...),
		ipv6(oneOf(n+"nodeOutboundLB", outbound...)),
		internal.and(oneOf(n+"privateDNSZoneName", "null", "a.internal", "a_b.internal.", "internal", "-a.internal", "10.0.0.1", long(63)+".internal", long(64)+".internal").
			and(oneOf(n+"privateDNSZoneResourceGroup", "null", "null", "dns", "Küste"))),
		oneOf(n+"privateDNSZone", "None", "System", "none"),
	}
}

func clusterTemplateMutations() []mutation {
	const n = "spec.template.spec.networkSpec."
	const nodes = n + "subnets[1]."
	internal := oneOf(n+"apiServerLB.type", "Internal", "Internal", "Public")
	outbound := []string{"null", "{}", "{sku: Basic}", "{idleTimeoutInMinutes: 3}", "{idleTimeoutInMinutes: 4}", "{idleTimeoutInMinutes: 31}"}
	return []mutation{
		oneOf("spec.template.spec.azureEnvironment", "AzurePublicCloud", "AzureChinaCloud"),
		oneOf("spec.template.spec.bastionSpec.azureBastion.subnet", "{name: door}", "{name: door, role: bastion, cidrBlocks: [10.255.255.224/27]}", "{name: door, cidrBlocks: [ten]}"),
		oneOf(n+"vnet.cidrBlocks", "[10.0.0.0/8]", "[10.0.0.0/15]", "[10.0.0.0/16]", "[ten]"),
		oneOf(n+"subnets", "null", "[{name: all, role: cluster}]", "[{name: agents, role: node}]"),
		oneOf(n+"subnets[2]", "{name: more, role: node}", "{name: more, role: cluster}", "{name: more, role: control-plane}", "{name: agents, role: node}"),
		oneOf(nodes+"name", "null", "a_b-", "'a b'", long(81)),
		oneOf(nodes+"cidrBlocks", "[10.1.0.0/16]", "[10.0.0.1/7]", "[11.0.0.0/24]", "[ten]"),
		oneOf(nodes+"securityGroup.securityRules", each("[{name: a, protocol: Tcp, %s}]", "priority: 99", "priority: 100", "priority: 100, direction: Inbound",
			"priority: 200, source: '*', sources: ['*']")...),
		oneOf(n+"apiServerLB", "{type: Private}", "{sku: Basic}", "{sku: Standard, type: Public, idleTimeoutInMinutes: 4}", "{idleTimeoutInMinutes: 30}", "{idleTimeoutInMinutes: 31}"),
		internal.and(oneOf(n+"controlPlaneOutboundLB", outbound...)),
		oneOf(n+"nodeOutboundLB", outbound...),
		oneOf(n+"vnet.cidrBlocks", "[10.0.0.0/8, 'fd00::/56']").and(oneOf(nodes+"cidrBlocks", "[10.1.0.0/24, 'fd00::/64']").and(oneOf(n+"nodeOutboundLB", outbound...))),
		internal.and(oneOf(n+"privateDNSZoneName", "null", "a.internal", "-a.internal").and(oneOf(n+"privateDNSZoneResourceGroup", "null", "dns", "Küste"))),
	}
}
