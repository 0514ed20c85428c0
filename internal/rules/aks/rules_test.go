package aks_test

import (
	"testing"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/rules/aks"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

func TestRules(t *testing.T) {
	const services, pods = "spec.clusterNetwork.services.cidrBlocks", "spec.clusterNetwork.pods.cidrBlocks"
	const subnet = "spec.virtualNetwork.subnet.cidrBlock"
	plane := func(path, value string) Manifest { return AKS().Set(AKSControlPlane, "spec."+path, value) }
	pool := func(path, value string) Manifest { return AKS().Set(AKSPool, "spec."+path, value) }
	kubenet := plane("networkPlugin", "kubenet")
	dns := func(address string) Manifest {
		return AKS().Set(Cluster, services, "[172.20.0.0/16]").Set(AKSControlPlane, "spec.dnsServiceIP", address)
	}
	zone := func(private, name string) Manifest {
		return plane("apiServerAccessProfile.enablePrivateCluster", private).
			Set(AKSControlPlane, "spec.apiServerAccessProfile.privateDNSZone", armid.Format(Away, "dns", armid.PrivateDNSZone, name))
	}
	const kms = "{enabled: true, keyID: 'https://v.example.com/keys/k'}"
	ownIdentity := plane("identity", "{type: UserAssigned, userAssignedIdentityResourceID: "+ID(Home, armid.UserAssignedIdentity)+"}")

	Run(t, aks.Rules(), Table{
		"aks-network-range": {
			Clean(AKS().Set(Cluster, services, "[10.241.0.0/24]")),
			Clean(plane("networkPluginMode", "overlay").Set(Cluster, services, "[10.240.0.0/24]")),
			Error(AKS().Set(Cluster, services, "[10.240.0.0/24]"), "the subnet 10.240.0.0/16 overlaps the Cluster's service range 10.240.0.0/24").On(AKSControlPlane, subnet),
			Error(kubenet.Set(Cluster, pods, "[10.240.0.0/12]"), "pod range").On(AKSControlPlane, subnet),
			Error(plane("virtualNetwork.cidrBlock", "172.16.0.0/12").Set(AKSControlPlane, subnet, "172.31.0.0/24"), "the reserved range 172.31.0.0/16"),
			Error(plane("virtualNetwork.cidrBlock", "192.168.0.0/16"), "is not inside the network").At(subnet),
			Error(plane("virtualNetwork.cidrBlock", "10/8"), "not an address range"),
			Error(AKS().Set(AKSControlPlane, subnet, "10.240.0.1/16"), "host bits"),
			Warning(AKS().Set(Cluster, pods, "[10.240.0.0/12]"), "pod range").On(AKSControlPlane, subnet),
			Warning(plane("virtualNetwork.resourceGroup", "hub").Set(Cluster, services, "[10.240.0.0/24]"), "service range").On(AKSControlPlane, subnet),
			Warning(AKS().Set(AKSControlPlane, subnet, "10.0.4.0/22"), "AKS's default service range 10.0.0.0/16"),
		},
		"aks-cluster-range": {
			Clean(AKS().Set(Cluster, services, "[172.29.0.0/16]")),
			Clean(SelfManaged().Set(Cluster, services, "[172.30.0.0/16, 'fd00::/108']")),
			Error(AKS().Set(Cluster, services+"[0]", "172.30.4.0/24"), "overlaps 172.30.0.0/16, which AKS reserves"),
			Error(AKS().Set(Cluster, services, "[172.20.0.0/16, 'fd00::/108']"), "one range for AKS, not 2"),
			Error(kubenet.Set(Cluster, services, "[172.20.0.0/16]").Set(Cluster, pods+"[0]", "172.20.0.0/14"), "overlaps the service range"),
			Warning(AKS().Set(Cluster, pods+"[0]", "192.0.0.0/16"), "reserves"),
		},
		"aks-dns-address": {
			Clean(dns("172.20.3.10")),
			Clean(dns("172.21.0.10").Without(Cluster)),
			Error(dns("172.20.0.53"), "ends in .10"),
			Error(dns("172.21.0.10"), `172.21.0.10 is outside the service range 172.20.0.0/16 of Cluster "borealis"`),
			Error(plane("dnsServiceIP", "10.0.0.10"), "has no service range"),
		},
		"aks-control-plane": {
			Clean(plane("version", "1.32.5")).Since(AKS()),
			Clean(zone("true", "team.PrivateLink.northeurope.azmk8s.io")),
			Clean(ownIdentity.Set(AKSControlPlane, "spec.securityProfile.azureKeyVaultKms", kms)),
			Error(plane("version", "v1.32"), "not a full Kubernetes version"),
			Error(plane("version", "v1.32.3"), "cannot go back from v1.32.4").Since(AKS()),
			Error(AKS().Set(AKSControlPlane, "metadata.name", "windows-aks"), `forbids "microsoft" and "windows"`),
			Error(plane("dnsPrefix", "a_b"), "cannot be a DNS prefix"),
			Error(plane("disableLocalAccounts", "true"), "set aadProfile"),
			Error(plane("identity.type", "UserAssigned"), "exactly when its type is UserAssigned").At("spec.identity.userAssignedIdentityResourceID"),
			Error(plane("securityProfile.workloadIdentity", "{enabled: true}"), "needs the OIDC issuer"),
			Error(plane("securityProfile.azureKeyVaultKms", kms), "KMS needs a user-assigned identity"),
			Error(ownIdentity.Set(AKSControlPlane, "spec.securityProfile.azureKeyVaultKms", kms).
				Set(AKSControlPlane, "spec.securityProfile.azureKeyVaultKms.keyVaultResourceID", ID(Home, armid.KeyVault)), "exactly when keyVaultNetworkAccess is Private"),
			Error(kubenet.Set(AKSControlPlane, "spec.networkPluginMode", "overlay"), "kubenet has no overlay mode"),
			Error(plane("networkDataplane", "cilium"), "both the dataplane and the policy"),
			Error(plane("loadBalancerProfile.managedOutboundIPs", "101"), "use 1 to 100"),
			Error(plane("loadBalancerProfile", "{managedOutboundIPs: 1, outboundIPs: ["+ID(Home, armid.PublicIP)+"]}"), "exclude each other"),
			Error(plane("apiServerAccessProfile.authorizedIPRanges[0]", "203.0.113.7"), "not an address range"),
			Error(zone("false", "privatelink.northeurope.azmk8s.io"), "only a private cluster"),
			Error(zone("true", "example.com"), "cannot use a zone of this name"),
		},
		"aks-pool": {
			Clean(pool("maxPods", "250").Set(AKSPool, "spec.mode", "User").Set(AKSPool, "spec.osType", "Windows")),
			Error(pool("maxPods", "9"), "use 10 to 250 pods"),
			Error(pool("osType", "Windows"), "a System pool runs Linux"),
			Error(pool("nodePublicIPPrefixID", ID(Home, armid.PublicIPPrefix)), "nodes get no public IPs").At("spec.enableNodePublicIP"),
			Error(pool("nodeLabels[kubernetes.azure.com/mode]", "user"), "keeps this label prefix to itself"),
		},
	})
}
