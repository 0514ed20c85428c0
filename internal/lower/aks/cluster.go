// Package aks is one model of an AKS cluster, whichever API it is written in. Its values are those that Azure will get,
// after CAPZ's mutations and patches, and each knows the field that it comes from.
package aks

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// API is a way of writing a cluster.
type API int

const (
	// ASO is a ManagedCluster and its agent pools, standing alone or embedded.
	ASO API = iota
	// Managed is CAPZ's AzureManagedControlPlane and AzureManagedMachinePool.
	Managed
)

// Cluster is an AKS cluster. The tags are ASO's spelling.
type Cluster struct {
	body.Field
	API API
	// Pools are those that are known, which need not be all.
	Pools []*Pool
	// CAPI is the Cluster of Cluster API, or nil.
	CAPI *object.Cluster
	// Group is the name of the cluster's resource group, or empty.
	Group string
	// OwnSubnet is the subnet that an AzureManagedControlPlane describes, or nil.
	OwnSubnet *Subnet

	Name              body.Text `body:"azureName"`
	Location          body.Text `body:"location"`
	Version           body.Text `body:"kubernetesVersion"`
	NodeResourceGroup body.Text `body:"nodeResourceGroup"`
	DNSPrefix         body.Text `body:"dnsPrefix"`
	FQDNSubdomain     body.Text `body:"fqdnSubdomain"`
	Tier              body.Text `body:"sku.tier"`
	SupportPlan       body.Text `body:"supportPlan"`
	CostAnalysis      body.Bool `body:"metricsProfile.costAnalysis.enabled"`
	UpgradeChannel    body.Text `body:"autoUpgradeProfile.upgradeChannel"`
	NodeOSChannel     body.Text `body:"autoUpgradeProfile.nodeOSUpgradeChannel"`
	ProvisioningMode  body.Text `body:"nodeProvisioningProfile.mode"`
	ArtifactSource    body.Text `body:"bootstrapProfile.artifactSource"`
	HTTPProxy         body.Text `body:"httpProxyConfig.httpProxy"`

	Network    Network               `body:"networkProfile"`
	APIServer  APIServer             `body:"apiServerAccessProfile"`
	Security   Security              `body:"securityProfile"`
	Autoscaler body.Map[body.Text]   `body:"autoScalerProfile"`
	Profiles   body.List[body.Field] `body:"agentPoolProfiles"`

	Identity             Identity               `body:"identity"`
	NodeIdentities       body.Map[NodeIdentity] `body:"identityProfile"`
	ServicePrincipal     body.Text              `body:"servicePrincipalProfile.clientId"`
	Entra                Entra                  `body:"aadProfile"`
	EnableRBAC           body.Bool              `body:"enableRBAC"`
	DisableLocalAccounts body.Bool              `body:"disableLocalAccounts"`
	OIDCIssuer           body.Bool              `body:"oidcIssuerProfile.enabled"`
	SSHKeys              body.List[body.Field]  `body:"linuxProfile.ssh.publicKeys"`
	WindowsAdmin         body.Text              `body:"windowsProfile.adminUsername"`
	AdminKubeconfig      Destination            `body:"operatorSpec.secrets.adminCredentials"`
	UserKubeconfig       Destination            `body:"operatorSpec.secrets.userCredentials"`
}

// Network is a cluster's network profile.
type Network struct {
	body.Field
	Plugin           body.Text            `body:"networkPlugin"`
	PluginMode       body.Text            `body:"networkPluginMode"`
	Mode             body.Text            `body:"networkMode"`
	Policy           body.Text            `body:"networkPolicy"`
	Dataplane        body.Text            `body:"networkDataplane"`
	PodRange         body.Text            `body:"podCidr"`
	PodRanges        body.List[body.Text] `body:"podCidrs"`
	ServiceRange     body.Text            `body:"serviceCidr"`
	ServiceRanges    body.List[body.Text] `body:"serviceCidrs"`
	DNSAddress       body.Text            `body:"dnsServiceIP"`
	Families         body.List[body.Text] `body:"ipFamilies"`
	OutboundType     body.Text            `body:"outboundType"`
	LoadBalancerSKU  body.Text            `body:"loadBalancerSku"`
	LoadBalancer     LoadBalancer         `body:"loadBalancerProfile"`
	StaticEgress     body.Bool            `body:"staticEgressGatewayProfile.enabled"`
	AdvancedSecurity body.Bool            `body:"advancedNetworking.security.enabled"`
	AdvancedPolicies body.Text            `body:"advancedNetworking.security.advancedNetworkPolicies"`
}

// LoadBalancer is how a cluster's load balancer sends traffic out.
type LoadBalancer struct {
	body.Field
	ManagedIPs   body.Field            `body:"managedOutboundIPs"`
	ManagedCount body.Int              `body:"managedOutboundIPs.count"`
	IPs          body.List[body.Field] `body:"outboundIPs.publicIPs"`
	Prefixes     body.List[body.Field] `body:"outboundIPPrefixes.publicIPPrefixes"`
	Ports        body.Int              `body:"allocatedOutboundPorts"`
	IdleTimeout  body.Int              `body:"idleTimeoutInMinutes"`
}

// APIServer is how a cluster's API server is reached.
type APIServer struct {
	body.Field
	AuthorizedRanges body.List[body.Text] `body:"authorizedIPRanges"`
	IsPrivate        body.Bool            `body:"enablePrivateCluster"`
	PublicFQDN       body.Bool            `body:"enablePrivateClusterPublicFQDN"`
	PrivateZone      body.Text            `body:"privateDNSZone"`
	VNetIntegration  body.Bool            `body:"enableVnetIntegration"`
	Subnet           body.Reference       `body:"subnetReference"`
}

// Security is a cluster's security profile.
type Security struct {
	WorkloadIdentity     Switch         `body:"workloadIdentity"`
	KMS                  KMS            `body:"azureKeyVaultKms"`
	Defender             body.Bool      `body:"defender.securityMonitoring.enabled"`
	DefenderWorkspace    body.Reference `body:"defender.logAnalyticsWorkspaceResourceReference"`
	ImageCleanerInterval body.Int       `body:"imageCleaner.intervalHours"`
}

// Switch is a feature that has a mapping of its own.
type Switch struct {
	body.Field
	Enabled body.Bool `body:"enabled"`
}

// KMS is the encryption of a cluster's Secrets with a key in a vault.
type KMS struct {
	Switch
	Key    body.Text      `body:"keyId"`
	Access body.Text      `body:"keyVaultNetworkAccess"`
	Vault  body.Reference `body:"keyVaultResourceReference"`
}

// Identity is that of the control plane.
type Identity struct {
	body.Field
	Type         body.Text             `body:"type"`
	UserAssigned body.List[body.Field] `body:"userAssignedIdentities"`
}

// NodeIdentity is that of the kubelet.
type NodeIdentity struct {
	body.Field
	Reference body.Reference `body:"resourceReference"`
}

// Entra is the sign-in with Microsoft Entra ID.
type Entra struct {
	body.Field
	Managed   body.Bool `body:"managed"`
	AzureRBAC body.Bool `body:"enableAzureRBAC"`
}

// Destination is a Secret that ASO writes.
type Destination struct {
	body.Field
	Name body.Text `body:"name"`
}

// IsOverlay reports whether pods get their addresses from an overlay.
func (n *Network) IsOverlay() bool {
	return n.PluginMode.Is("overlay") && n.Plugin.IsNot("kubenet", "none")
}

// IsFlat reports whether pods get their addresses from a subnet. Without a plugin, AKS picks overlay mode.
func (n *Network) IsFlat() bool { return n.Plugin.Is("azure") && n.PluginMode.IsAbsent() }

// UsesPodRange reports whether pods are known to get their addresses from the pod range.
func (n *Network) UsesPodRange() bool {
	return n.IsOverlay() || n.Plugin.Is("kubenet") || n.Plugin.IsAbsent()
}

// HasFamily reports whether ipFamilies lists one.
func (n *Network) HasFamily(name string) bool {
	return slices.ContainsFunc(n.Families.Items, func(family body.Text) bool { return family.Is(name) })
}

// AllServiceRanges returns those that are written, each once.
func (n *Network) AllServiceRanges() []body.Text { return distinct(n.ServiceRange, n.ServiceRanges) }

// AllPodRanges returns those that are written, each once.
func (n *Network) AllPodRanges() []body.Text { return distinct(n.PodRange, n.PodRanges) }

// maxRanges is more than any list of ranges may hold. It bounds the work on a longer one.
const maxRanges = 8

func distinct(single body.Text, plural body.List[body.Text]) []body.Text {
	var all []body.Text
	if single.IsSet() {
		all = append(all, single)
	}
	for _, text := range plural.Items[:min(len(plural.Items), maxRanges)] {
		if text.IsSet() && text.Value != single.Value {
			all = append(all, text)
		}
	}
	return all
}

// HasServicePrincipal is false for "msi", which says that the cluster has a managed identity.
func (c *Cluster) HasServicePrincipal() bool { return c.ServicePrincipal.IsOther("msi") }

// MayUpgradeItself reports whether the cluster's true minor version may be newer than the one that is written.
func (c *Cluster) MayUpgradeItself() bool { return !c.UpgradeChannel.IsNot("stable", "rapid") }
