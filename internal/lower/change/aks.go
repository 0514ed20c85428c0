package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/cidr"
)

func clusterRows() []Row {
	return slices.Concat(
		fixed("dnsPrefix", "fqdnSubdomain", "nodeResourceGroup", "diskEncryptionSetReference"),
		probablyFixed("linuxProfile.adminUsername", "windowsProfile.adminUsername", "networkProfile.serviceCidrs", "networkProfile.networkMode"),
		[]Row{
			{Field: "enableRBAC", Effect: Fixed, Default: true, IsDoubtful: true},
			{Field: "networkProfile.serviceCidr", Effect: Fixed, Default: "10.0.0.0/16", IsDoubtful: true},
			{Field: "networkProfile.dnsServiceIP", Effect: Fixed, Default: "10.0.0.10", IsDoubtful: true},
			{Field: "networkProfile.ipFamilies", Effect: Fixed, Default: []any{"IPv4"}, IsDoubtful: true},

			{Field: "oidcIssuerProfile.enabled", Refuses: staysOn},
			{Field: "aadProfile.managed", Refuses: staysOn},
			{Field: "apiServerAccessProfile.enableVnetIntegration", Refuses: staysOn},
			{Field: "servicePrincipalProfile.clientId", Refuses: keepsManagedIdentity},
			{Field: "apiServerAccessProfile.privateDNSZone", Default: "system", Refuses: onlyGivesUpZone},
			{Field: "apiServerAccessProfile.enablePrivateCluster", Default: false, Refuses: needsVNetIntegration},
			{Field: "networkProfile.outboundType", Default: "loadBalancer", Refuses: keepsManagedGateway, IsDoubtful: true},
			{Field: "networkProfile.podCidr", Refuses: onlyWidens},

			{Field: "networkProfile.networkPlugin", Effect: Rolls, Refuses: onlyMovesToOverlay},
			{Field: "networkProfile.networkPluginMode", Effect: Rolls, Refuses: keepsOverlay},
			{Field: "networkProfile.networkDataplane", Effect: Rolls, Default: "azure", Refuses: onlyMovesToCilium},
			{Field: "networkProfile.networkPolicy", Effect: Rolls, Default: "none"},
			{Field: "httpProxyConfig", Effect: Rolls},
		},
		inPlace("kubernetesVersion", "sku.tier", "autoScalerProfile", "autoUpgradeProfile.upgradeChannel", "apiServerAccessProfile.authorizedIPRanges"),
	)
}

func keepsManagedIdentity(e Edit) string {
	hadIdentity := e.Pair.Old.Text("identity.type").Is("SystemAssigned", "UserAssigned")
	hasIdentity := !e.Pair.New.Text("identity.type").IsNot("SystemAssigned", "UserAssigned")
	return when(hadIdentity && !hasIdentity && e.Is.IsSet() && !e.is("msi"), "a cluster cannot go back from a managed identity to a service principal")
}

func onlyGivesUpZone(e Edit) string {
	wasPrivate := e.Pair.Old.At("apiServerAccessProfile.enablePrivateCluster").Raw() == true
	return when(wasPrivate && e.Is.IsSet() && !e.is("none"), "the zone can change only to none")
}

func needsVNetIntegration(e Edit) string {
	integration := e.Pair.New.At("apiServerAccessProfile.enableVnetIntegration")
	isOff := integration.IsAbsent() || integration.Raw() == false
	return when(isOff && e.Is.IsSet(), "only a cluster with VNet integration can move between public and private")
}

func keepsManagedGateway(e Edit) string {
	return when(e.was("managedNATGateway") && e.Is.IsSet() && e.is("loadBalancer"), "a cluster cannot go back from a managed NAT gateway to its load balancer")
}

// movesToOverlay is the one migration between plugins, in which the pod range is chosen anew.
func (p Pair) movesToOverlay() bool {
	wasOther := p.Old.Text("networkProfile.networkPlugin").IsSet() && p.Old.At("networkProfile.networkPluginMode").IsAbsent()
	return wasOther && p.New.Text("networkProfile.networkPluginMode").Is("overlay")
}

func onlyWidens(e Edit) string {
	was, wasRange := cidr.Parse(fmt.Sprint(e.Before()))
	is, isRange := cidr.Parse(fmt.Sprint(e.After()))
	widens := is.Bits() <= was.Bits() && is.Contains(was.Addr())
	plugin := e.Pair.Old.Text("networkProfile.networkPlugin")
	wasUsed := plugin.IsOrDefaultsTo("kubenet") || e.Pair.Old.Text("networkProfile.networkPluginMode").Is("overlay")
	return when(wasRange && isRange && wasUsed && !widens && !e.Pair.movesToOverlay(), "the pod range can only grow to one that holds it")
}

func onlyMovesToOverlay(e Edit) string {
	isMigration := e.was("kubenet") && e.is("azure") && !e.Pair.New.Text("networkProfile.networkPluginMode").IsNot("overlay")
	return when(e.Was.IsSet() && e.Is.IsSet() && !isMigration, "the plugin can change only from kubenet to azure in overlay mode")
}

// keepsOverlay refuses an absent mode too, since beside the plugin azure that asks for flat networking.
func keepsOverlay(e Edit) string {
	return when(e.was("overlay") && e.Pair.New.Text("networkProfile.networkPlugin").Is("azure"), "a cluster cannot leave overlay mode")
}

func onlyMovesToCilium(e Edit) string {
	if e.is("cilium") {
		return when(e.Pair.movesToOverlay(), "a cluster moves to overlay mode first, and to Cilium in a later update")
	}
	return when(e.was("cilium") && e.Is.IsSet(), "a cluster cannot leave Cilium")
}

func poolRows() []Row {
	return slices.Concat(
		fixed("vmSize", "maxPods", "osDiskType", "hostGroupReference"),
		each(Row{Effect: Fixed, Default: false}, "enableEncryptionAtHost", "enableUltraSSD"),
		probablyFixed("vnetSubnetReference", "podSubnetReference", "nodePublicIPPrefixReference", "proximityPlacementGroupReference",
			"capacityReservationGroupReference", "gpuInstanceProfile", "gpuProfile", "kubeletConfig", "linuxOSConfig", "creationData", "windowsProfile"),
		[]Row{
			{Field: "osDiskSizeGB", Effect: Fixed, ZeroIsAbsent: true},
			{Field: "availabilityZones", Effect: Fixed, Default: []any{}},
			{Field: "scaleSetPriority", Effect: Fixed, Default: "Regular"},
			{Field: "spotMaxPrice", Effect: Fixed, Default: int64(-1)},
			{Field: "osType", Effect: Fixed, Default: "Linux", IsDoubtful: true},
			{Field: "type", Effect: Fixed, Default: "VirtualMachineScaleSets", IsDoubtful: true},
			{Field: "scaleSetEvictionPolicy", Effect: Fixed, Default: "Delete", IsDoubtful: true},
			{Field: "kubeletDiskType", Effect: Fixed, Default: "OS", IsDoubtful: true},
			{Field: "enableNodePublicIP", Effect: Fixed, Default: false, IsDoubtful: true},

			{Field: "orchestratorVersion", Effect: Rolls},
			{Field: "osSKU", Effect: Rolls, Refuses: keepsWindowsImage},
		},
		each(Row{Effect: Rolls, Default: false}, "enableFIPS", "securityProfile.enableSecureBoot", "securityProfile.enableVTPM"),
		inPlace("count", "enableAutoScaling", "minCount", "maxCount", "mode", "nodeLabels", "nodeTaints", "upgradeSettings", "scaleDownMode", "powerState"),
	)
}

func keepsWindowsImage(e Edit) string {
	return when(strings.HasPrefix(fmt.Sprint(e.Before()), "Windows") && e.Is.IsSet(), "a Windows pool keeps its image")
}
