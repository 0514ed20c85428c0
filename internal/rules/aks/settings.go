package aks

import (
	"path"
	"regexp"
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
	memberName  = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?)?$`)
	privateZone = regexp.MustCompile(`(?i)^([a-z0-9-]{1,32}\.)?private(link)?\.[a-z0-9]+\.azmk8s\.io$`)
)

func checkControlPlane(p *rule.Pass, plane controlPlane) {
	checkVersion(p, plane)
	if name := strings.ToLower(p.Object.GetName()); strings.Contains(name, "microsoft") || strings.Contains(name, "windows") {
		p.Fault(field.NewPath("metadata", "name"), name, `AKS forbids "microsoft" and "windows" in a cluster's name`).Fix("rename the control plane")
	}
	checkSecurity(p, plane)
	checkDataplane(p, plane)
	checkOutbound(p, plane)
	checkAPIServerAccess(p, plane)
	if plane.Whole == nil {
		checkSubnetStartsInside(p, plane) // On a control plane, aks-network-range has this.
		return
	}

	spec := &plane.Whole.Spec
	if prefix := *spec.DNSPrefix; plane.Whole.Name != "" && !dnsPrefix.MatchString(prefix) {
		p.Fault(specPath.Child("dnsPrefix"), prefix, "%.100q (%d characters) cannot be a DNS prefix", prefix, len(prefix)).
			Fix("set one of 2 to 54 letters, digits and inner hyphens; the default is the control plane's name")
	}
	if member := spec.FleetsMember; member != nil && !memberName.MatchString(member.Name) {
		p.Fault(specPath.Child("fleetsMember", "name"), member.Name, "%.100q cannot name a fleet's member", member.Name).
			Fix("set a name of lower-case letters, digits and inner hyphens")
	}
	if spec.DisableLocalAccounts != nil && spec.AADProfile == nil {
		p.Fault(specPath.Child("disableLocalAccounts"), "", "this setting needs Entra ID").Fix("set aadProfile, or remove it")
	}
	if identity := spec.Identity; identity != nil && plane.hasOwnIdentity() != (identity.UserAssignedIdentityResourceID != "") {
		p.Fault(specPath.Child("identity", "userAssignedIdentityResourceID"), identity.Type, "an identity has an ID exactly when its type is UserAssigned").
			Fix("set both, or neither")
	}
	if plane.isOverlay() && ptr.Deref(spec.NetworkPlugin, "") == "kubenet" {
		p.Fault(specPath.Child("networkPluginMode"), "", "kubenet has no overlay mode").Fix("use the azure plugin, or remove the mode")
	}
}

func checkVersion(p *rule.Pass, plane controlPlane) {
	text, path := plane.Version, plane.Path.Child("version")
	if !fullVersion.MatchString(text) {
		p.Fault(path, text, "%.100q is not a full Kubernetes version", text).Fix("write it like v1.33.2")
		return
	}
	if p.Old == nil {
		return
	}
	old, _ := controlPlaneOf(p.Old.Object)
	reached := old.Version
	if old.Whole != nil && isBefore(reached, old.Whole.Status.AutoUpgradeVersion) {
		reached = old.Whole.Status.AutoUpgradeVersion
	}
	if text != old.Version && isBefore(text, reached) {
		p.Fault(path, text, "AKS cannot go back from %s", reached).Fix("use that version or a later one")
	}
}

// isBefore puts what is no semantic version first, as CAPZ does.
func isBefore(version, other string) bool {
	a, aErr := semver.Parse(strings.TrimPrefix(version, "v"))
	b, bErr := semver.Parse(strings.TrimPrefix(other, "v"))
	return bErr == nil && (aErr != nil || a.LT(b))
}

func checkSecurity(p *rule.Pass, plane controlPlane) {
	profile, path := plane.SecurityProfile, plane.Path.Child("securityProfile")
	if profile == nil {
		return
	}
	if profile.WorkloadIdentity != nil && !plane.issuesTokens() {
		p.Fault(path.Child("workloadIdentity"), "", "workload identity needs the OIDC issuer").Fix("set oidcIssuerProfile.enabled to true")
	}
	kms, path := profile.AzureKeyVaultKms, path.Child("azureKeyVaultKms")
	if kms == nil {
		return
	}
	if !plane.hasOwnIdentity() {
		p.Fault(path, "", "KMS needs a user-assigned identity").Fix("set identity.type to UserAssigned")
	}
	access, hasVault := ptr.Deref(kms.KeyVaultNetworkAccess, infrav1.KeyVaultNetworkAccessTypesPublic), ptr.Deref(kms.KeyVaultResourceID, "") != ""
	if access == infrav1.KeyVaultNetworkAccessTypesPrivate && !hasVault || access == infrav1.KeyVaultNetworkAccessTypesPublic && hasVault {
		p.Fault(path.Child("keyVaultResourceID"), access, "the vault's ID is given exactly when keyVaultNetworkAccess is Private").Fix("set both, or neither")
	}
}

func checkDataplane(p *rule.Pass, plane controlPlane) {
	ciliumPolicy, dataplane := ptr.Deref(plane.NetworkPolicy, "") == "cilium", ptr.Deref(plane.NetworkDataplane, "")
	if dataplane == infrav1.NetworkDataplaneTypeCilium && (!plane.isOverlay() || !ciliumPolicy) || dataplane == infrav1.NetworkDataplaneTypeAzure && ciliumPolicy {
		p.Fault(plane.Path.Child("networkDataplane"), dataplane, "Cilium is both the dataplane and the policy, in overlay mode").
			Fix("set networkDataplane and networkPolicy to cilium, and networkPluginMode to overlay")
	}
}

func checkOutbound(p *rule.Pass, plane controlPlane) {
	lb, path := plane.LoadBalancerProfile, plane.Path.Child("loadBalancerProfile")
	if lb == nil {
		return
	}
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

func checkAPIServerAccess(p *rule.Pass, plane controlPlane) {
	access, parent := plane.APIServerAccessProfile, plane.Path.Child("apiServerAccessProfile")
	if access == nil {
		return
	}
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
