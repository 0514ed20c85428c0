package aks

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/cidr"
	"github.com/capz-armguard/armguard/internal/rule"
)

var (
	fullVersion = regexp.MustCompile(`^v(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}[\w.+-]*$`)
	dnsPrefix   = regexp.MustCompile(`^[[:alnum:]][[:alnum:]-]{0,52}[[:alnum:]]$`)
	privateZone = regexp.MustCompile(`(?i)^([a-z0-9-]{1,32}\.)?private(link)?\.[a-z0-9]+\.azmk8s\.io$`)
)

func checkControlPlane(p *rule.Pass, plane *infrav1.AzureManagedControlPlane) {
	spec := &plane.Spec
	checkVersion(p, plane)
	if name := strings.ToLower(plane.Name); strings.Contains(name, "microsoft") || strings.Contains(name, "windows") {
		p.Fault(field.NewPath("metadata", "name"), name, `AKS forbids "microsoft" and "windows" in a cluster's name`).Fix("rename the control plane")
	}
	if prefix := *spec.DNSPrefix; plane.Name != "" && !dnsPrefix.MatchString(prefix) {
		p.Fault(specPath.Child("dnsPrefix"), prefix, "%.100q (%d characters) cannot be a DNS prefix", prefix, len(prefix)).
			Fix("set one of 2 to 54 letters, digits and inner hyphens; the default is the control plane's name")
	}
	if spec.DisableLocalAccounts != nil && spec.AADProfile == nil {
		p.Fault(specPath.Child("disableLocalAccounts"), "", "this setting needs Entra ID").Fix("set aadProfile, or remove it")
	}
	checkIdentities(p, &spec.AzureManagedControlPlaneClassSpec)
	checkNetworkPlugin(p, spec)
	checkOutbound(p, spec.LoadBalancerProfile)
	checkAPIServerAccess(p, spec.APIServerAccessProfile)
}

func checkVersion(p *rule.Pass, plane *infrav1.AzureManagedControlPlane) {
	text, path := plane.Spec.Version, specPath.Child("version")
	if !fullVersion.MatchString(text) {
		p.Fault(path, text, "%.100q is not a full Kubernetes version", text).Fix("write it like v1.33.2")
	} else if p.Old != nil {
		old := p.Old.Cluster().AKS.Spec.Version
		is, err := semver.ParseTolerant(text)
		if was, oldErr := semver.ParseTolerant(old); err == nil && oldErr == nil && is.LT(was) {
			p.Fault(path, text, "AKS cannot go back from %s", old).Fix("use that version or a later one")
		}
	}
}

func checkIdentities(p *rule.Pass, spec *infrav1.AzureManagedControlPlaneClassSpec) {
	identity := ptr.Deref(spec.Identity, infrav1.Identity{})
	userAssigned := identity.Type == infrav1.ManagedControlPlaneIdentityTypeUserAssigned
	if userAssigned != (identity.UserAssignedIdentityResourceID != "") {
		p.Fault(specPath.Child("identity", "userAssignedIdentityResourceID"), identity.Type, "an identity has an ID exactly when its type is UserAssigned").
			Fix("set both, or neither")
	}
	if spec.SecurityProfile == nil {
		return
	}
	if oidc := spec.OIDCIssuerProfile; spec.SecurityProfile.WorkloadIdentity != nil && (oidc == nil || !ptr.Deref(oidc.Enabled, false)) {
		p.Fault(specPath.Child("securityProfile", "workloadIdentity"), "", "workload identity needs the OIDC issuer").Fix("set oidcIssuerProfile.enabled to true")
	}
	kms, path := spec.SecurityProfile.AzureKeyVaultKms, specPath.Child("securityProfile", "azureKeyVaultKms")
	if kms == nil {
		return
	}
	if !userAssigned {
		p.Fault(path, "", "KMS needs a user-assigned identity").Fix("set identity.type to UserAssigned")
	}
	access, hasVault := ptr.Deref(kms.KeyVaultNetworkAccess, infrav1.KeyVaultNetworkAccessTypesPublic), ptr.Deref(kms.KeyVaultResourceID, "") != ""
	if access == infrav1.KeyVaultNetworkAccessTypesPrivate && !hasVault || access == infrav1.KeyVaultNetworkAccessTypesPublic && hasVault {
		p.Fault(path.Child("keyVaultResourceID"), access, "the vault's ID is given exactly when keyVaultNetworkAccess is Private").Fix("set both, or neither")
	}
}

func checkNetworkPlugin(p *rule.Pass, spec *infrav1.AzureManagedControlPlaneSpec) {
	overlay := ptr.Deref(spec.NetworkPluginMode, "") == infrav1.NetworkPluginModeOverlay
	if overlay && ptr.Deref(spec.NetworkPlugin, "") == "kubenet" {
		p.Fault(specPath.Child("networkPluginMode"), "", "kubenet has no overlay mode").Fix("use the azure plugin, or remove the mode")
	}
	ciliumPolicy, dataplane := ptr.Deref(spec.NetworkPolicy, "") == "cilium", ptr.Deref(spec.NetworkDataplane, "")
	if dataplane == infrav1.NetworkDataplaneTypeCilium && (!overlay || !ciliumPolicy) || dataplane == infrav1.NetworkDataplaneTypeAzure && ciliumPolicy {
		p.Fault(specPath.Child("networkDataplane"), dataplane, "Cilium is both the dataplane and the policy, in overlay mode").
			Fix("set networkDataplane and networkPolicy to cilium, and networkPluginMode to overlay")
	}
}

func checkOutbound(p *rule.Pass, lb *infrav1.LoadBalancerProfile) {
	if lb == nil {
		return
	}
	path := specPath.Child("loadBalancerProfile")
	between := func(name string, n *int, least, most int) {
		if n != nil {
			p.Between(path.Child(name), *n, least, most, "")
		}
	}
	between("managedOutboundIPs", lb.ManagedOutboundIPs, 1, 100)
	between("allocatedOutboundPorts", lb.AllocatedOutboundPorts, 0, 64000)
	between("idleTimeoutInMinutes", lb.IdleTimeoutInMinutes, 4, 120)
	managed, addresses, prefixes := lb.ManagedOutboundIPs != nil, len(lb.OutboundIPs) > 0, len(lb.OutboundIPPrefixes) > 0
	if managed && (addresses || prefixes) || addresses && prefixes {
		p.Fault(path, "", "managedOutboundIPs, outboundIPs and outboundIPPrefixes exclude each other").Fix("keep one")
	}
}

func checkAPIServerAccess(p *rule.Pass, access *infrav1.APIServerAccessProfile) {
	if access == nil {
		return
	}
	parent := specPath.Child("apiServerAccessProfile")
	for i, text := range access.AuthorizedIPRanges {
		if _, valid := cidr.Parse(text); !valid {
			malformed(p, parent.Child("authorizedIPRanges").Index(i), text)
		}
	}
	text := ptr.Deref(access.PrivateDNSZone, "")
	if zone, err := armid.Parse(armid.TidySlashes(text)); err != nil || !zone.Type.Is(armid.PrivateDNSZone) {
		return // A keyword, or a matter for the arm-id rules.
	}
	if !ptr.Deref(access.EnablePrivateCluster, false) {
		p.Fault(parent.Child("privateDNSZone"), text, "only a private cluster uses a private zone").Fix("set enablePrivateCluster to true")
	} else if strings.HasSuffix(text, "/") || !privateZone.MatchString(path.Base(text)) {
		p.Fault(parent.Child("privateDNSZone"), text, "AKS cannot use a zone of this name").Fix("end the ID in [subzone.]privatelink.{region}.azmk8s.io")
	}
}

func checkPool(p *rule.Pass, pool *infrav1.AzureManagedMachinePool) {
	spec := &pool.Spec
	if spec.MaxPods != nil {
		p.Between(specPath.Child("maxPods"), *spec.MaxPods, 10, 250, "pods")
	}
	if spec.Mode == string(infrav1.NodePoolModeSystem) && ptr.Deref(spec.OSType, "") == infrav1.WindowsOS {
		p.Fault(specPath.Child("osType"), "", "a System pool runs Linux").Fix("set mode to User")
	}
	if spec.NodePublicIPPrefixID != nil && !ptr.Deref(spec.EnableNodePublicIP, false) {
		p.Fault(specPath.Child("enableNodePublicIP"), "", "an IP prefix is given, but nodes get no public IPs").Fix("set this to true, or remove nodePublicIPPrefixID")
	}
	for _, key := range slices.Sorted(maps.Keys(spec.NodeLabels)) {
		if strings.HasPrefix(key, "kubernetes.azure.com") {
			p.Fault(specPath.Child("nodeLabels").Key(key), key, "AKS keeps this label prefix to itself").Fix("use another")
		}
	}
}
