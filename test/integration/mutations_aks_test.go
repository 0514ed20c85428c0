package integration

import (
	"github.com/capz-armguard/armguard/internal/arm/armid"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// aksClassMutations are for the fields, under spec, that a control plane shares with its template.
func aksClassMutations(spec string) []mutation {
	const kms, admins = "enabled: true, keyID: 'https://v.example.com/keys/k'", "adminGroupObjectIDs: [" + Away + "]"
	own := "{type: UserAssigned, userAssignedIdentityResourceID: " + ID(Home, armid.UserAssignedIdentity) + "}"
	vault, zone := ID(Home, armid.KeyVault), func(name string) string { return armid.Format(Home, "dns", armid.PrivateDNSZone, name) }
	overlay := oneOf(spec+"networkPluginMode", "overlay", "overlay", "null")
	return []mutation{
		oneOf(spec+"version", "v1.32.3", "1.32.4", "v1.33.0", "v1.32", "v1.32.04", "v1.33.0-rc.1", "null"),
		oneOf(spec+"location", "westus2", "null"),
		oneOf(spec+"subscriptionID", Away, "null"),
		oneOf(spec+"resourceGroupName", "other", "null"),
		oneOf(spec+"azureEnvironment", "AzureChinaCloud", "null"),
		oneOf(spec+"dnsServiceIP", "172.20.0.10", "172.20.0.11", "172.21.0.10", "ten"),
		oneOf(spec+"outboundType", "loadBalancer", "userDefinedRouting", "null"),
		oneOf(spec+"loadBalancerSKU", "Standard", "Basic"),
		oneOf(spec+"httpProxyConfig", "{httpProxy: 'http://a.example.com'}", "{}"),
		overlay,
		overlay.and(oneOf(spec+"networkPlugin", "azure", "kubenet", "none")),
		overlay.and(oneOf(spec+"networkPolicy", "cilium", "cilium", "calico", "null").and(oneOf(spec+"networkDataplane", "cilium", "azure", "null"))),
		oneOf(spec+"virtualNetwork", append(each("{name: net, cidrBlock: 10.8.0.0/16, subnet: {name: nodes, cidrBlock: %s}}",
			"10.8.255.0/24", "10.9.0.0/24", "10.8.0.0/15", "10.8.0.1/24", "ten"), "{name: net}", "{cidrBlock: '10'}", "{resourceGroup: hub}", "{subnet: {name: nodes}}")...),
		oneOf(spec+"loadBalancerProfile", "{managedOutboundIPs: 0}", "{managedOutboundIPs: 100}", "{managedOutboundIPs: 101}", "{allocatedOutboundPorts: 64000}",
			"{allocatedOutboundPorts: 64001}", "{idleTimeoutInMinutes: 3}", "{idleTimeoutInMinutes: 120}", "{managedOutboundIPs: 1, outboundIPs: ["+ID(Home, armid.PublicIP)+"]}"),
		oneOf(spec+"apiServerAccessProfile.enablePrivateCluster", "true", "true", "false", "null").and(oneOf(spec+"apiServerAccessProfile.privateDNSZone",
			"null", "system", "None", "mine", zone("privatelink.northeurope.azmk8s.io"), zone(long(32)+".private.northeurope.azmk8s.io"),
			zone(long(33)+".private.northeurope.azmk8s.io"), zone("example.com"))),
		oneOf(spec+"apiServerAccessProfile.authorizedIPRanges", "[203.0.113.0/24]", "[203.0.113.7]", "[]"),
		oneOf(spec+"identity", own, "{type: UserAssigned}", "{}", "{userAssignedIdentityResourceID: "+ID(Home, armid.UserAssignedIdentity)+"}"),
		oneOf(spec+"identity", own, own, own, "null").and(oneOf(spec+"securityProfile.azureKeyVaultKms", append(each("{"+kms+"%s}", "", ", keyVaultResourceID: "+vault,
			", keyVaultNetworkAccess: Private", ", keyVaultNetworkAccess: Private, keyVaultResourceID: "+vault), "null")...)),
		oneOf(spec+"oidcIssuerProfile", "{enabled: true}", "{enabled: true}", "{enabled: false}", "{}", "null").
			and(oneOf(spec+"securityProfile.workloadIdentity", "{enabled: true}", "{enabled: false}", "null")),
		oneOf(spec+"securityProfile.imageCleaner", "{enabled: false}", "{enabled: true, intervalHours: 23}", "null"),
		oneOf(spec+"securityProfile.defender", "{securityMonitoring: {enabled: true}, logAnalyticsWorkspaceResourceID: "+ID(Home, armid.Workspace)+"}", "null"),
		oneOf(spec+"aadProfile", "{managed: true, "+admins+"}", "{managed: false, "+admins+"}", "{managed: true, adminGroupObjectIDs: []}", "{managed: true}", "null").
			and(oneOf(spec+"disableLocalAccounts", "null", "null", "true", "false")),
		oneOf(spec+"autoUpgradeProfile", "{upgradeChannel: patch}", "{upgradeChannel: none}", "{}", "null"),
		oneOf(spec+"addonProfiles", "[{name: azurepolicy, enabled: true}]", "[{name: azurepolicy, enabled: false}, {name: other, enabled: true}]", "[]"),
		oneOf(spec+"autoscalerProfile", "{}", "{maxEmptyBulkDelete: '0'}", "{maxEmptyBulkDelete: '-1'}", "{maxEmptyBulkDelete: ''}", "{maxTotalUnreadyPercentage: '100'}",
			"{maxTotalUnreadyPercentage: '101'}", "{newPodScaleUpDelay: 1h30m}", "{newPodScaleUpDelay: '30'}", "{newPodScaleUpDelay: ''}", "{scanInterval: 1m}",
			"{scaleDownUtilizationThreshold: '1'}", "{scaleDownUtilizationThreshold: '1.01'}", "{scaleDownUtilizationThreshold: 50%}"),
		oneOf(spec+"extensions", each("[{name: flux, %s}]", append(each("extensionType: microsoft.flux%s", "", ", identity: SystemAssigned", ", version: '1'",
			", autoUpgradeMinorVersion: false, version: '1'", ", autoUpgradeMinorVersion: false, version: '2', releaseTrain: preview", ", releaseTrain: stable",
			", plan: {product: a}", ", plan: {product: a, name: borealis-aks-a}", ", plan: {product: b}", ", scope: {scopeType: Cluster}",
			", scope: {scopeType: Cluster, releaseNamespace: a}", ", scope: {scopeType: Namespace, targetNamespace: a}",
			", scope: {scopeType: Namespace, targetNamespace: a, releaseNamespace: a}"), "extensionType: other")...)...),
	}
}

func aksControlPlaneMutations() []mutation {
	return append(aksClassMutations("spec."),
		oneOf("spec.dnsPrefix", "a", "ab", "a_b", long(54), long(55), "borealis-aks"),
		oneOf("spec.nodeResourceGroupName", "nodes", "MC_borealis-rg_borealis-aks_northeurope"),
		oneOf("spec.sshPublicKey", "aGVsbG8=", "null"),
		oneOf("spec.fleetsMember", append(each("{managerName: all, managerResourceGroup: fleet%s}", "", ", name: borealis", ", name: other", ", name: Other", ", name: a-"), "null")...),
	)
}

// agentPoolMutations are for the fields, under spec, of an agent pool or its template.
func agentPoolMutations(spec string) []mutation {
	return []mutation{
		oneOf(spec+"mode", "User", "User", "System").and(oneOf(spec+"osType", "Windows", "Linux", "null").
			and(oneOf(spec+"name", "null", "''", "core", long(6), long(7), long(12), long(13), "a-b", "1a", "Ab"))),
		oneOf(spec+"sku", "Standard_B4ms", "null"),
		oneOf(spec+"maxPods", "9", "10", "250", "251"),
		oneOf(spec+"osDiskSizeGB", "30", "0"),
		oneOf(spec+"osDiskType", "Managed", "Ephemeral"),
		oneOf(spec+"scaleSetPriority", "Spot", "Regular"),
		oneOf(spec+"kubeletDiskType", "OS", "Temporary"),
		oneOf(spec+"availabilityZones", "['1', '2']", "['2', '1']", "['1']", "[]"),
		oneOf(spec+"enableUltraSSD", "true", "false"),
		oneOf(spec+"enableFIPS", "true", "false"),
		oneOf(spec+"enableEncryptionAtHost", "true", "false"),
		oneOf(spec+"subnetName", "a", "ab", "a_", "a_b", "'a b'", long(80), long(81)),
		oneOf(spec+"nodeLabels", "{team: a}", "{kubernetes.azure.com/mode: user}", "{a.kubernetes.azure.com/b: c}"),
		oneOf(spec+"enableNodePublicIP", "true", "true", "false", "null").and(oneOf(spec+"nodePublicIPPrefixID", "null", ID(Home, armid.PublicIPPrefix), ID(Home, armid.PublicIP), "mine")),
		oneOf(spec+"kubeletConfig", "{}", "{cpuCfsQuotaPeriod: 200ms}", "{cpuCfsQuotaPeriod: 1s}", "{imageGcLowThreshold: 70, imageGcHighThreshold: 70}",
			"{imageGcLowThreshold: 71, imageGcHighThreshold: 70}", "{imageGcLowThreshold: 99}", "{allowedUnsafeSysctls: ['net.*', kernel.sem, 'kernel.shm*', fs.mqueue.a]}",
			"{allowedUnsafeSysctls: [kernel.msg]}", "{allowedUnsafeSysctls: [kernel.semx]}", "{allowedUnsafeSysctls: [vm.swappiness]}"),
		oneOf(spec+"kubeletConfig.failSwapOn", "false", "true", "null").and(oneOf(spec+"linuxOSConfig.swapFileSizeMB", "1500", "0")),
		oneOf(spec+"linuxOSConfig.sysctls.netIpv4IPLocalPortRange", "1024 32768", "1023 32768", "1024 32767", "60999 65000", "61000 65000", "1024 65001",
			"40000 40000", "40001 40000", "1024-40000", "'1024  40000'"),
	}
}
