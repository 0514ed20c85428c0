package aks

import (
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

func checkUpdate(p *rule.Pass, is controlPlane) {
	if p.Old == nil {
		return
	}
	was, _ := controlPlaneOf(p.Old.Object)
	kept := func(path *fieldpath.Path, wasSet, isSet bool, remedy string) {
		if wasSet && !isSet {
			p.Report(path, "", "this cannot be taken back once it is set").Fix("%s", remedy)
		}
	}

	const disable = "keep it, and turn it off with enabled: false"
	none := infrav1.ManagedClusterSecurityProfile{}
	path := is.Path.Child("securityProfile")
	before := ptr.Deref(was.SecurityProfile, none)
	after := ptr.Deref(is.SecurityProfile, none)
	kept(path.Child("azureKeyVaultKms"), before.AzureKeyVaultKms != nil, after.AzureKeyVaultKms != nil, disable)
	kept(path.Child("defender"), before.Defender != nil, after.Defender != nil, disable)
	kept(path.Child("imageCleaner"), before.ImageCleaner != nil, after.ImageCleaner != nil, disable)
	kept(path.Child("workloadIdentity"), before.WorkloadIdentity != nil, after.WorkloadIdentity != nil, disable)

	kept(is.Path.Child("aadProfile"), was.AADProfile != nil, is.AADProfile != nil, "put it back")
	if was.AADProfile != nil && is.AADProfile != nil {
		kept(is.Path.Child("aadProfile", "managed"), was.AADProfile.Managed, is.AADProfile.Managed, "leave it true")
		kept(is.Path.Child("aadProfile", "adminGroupObjectIDs"), len(was.AADProfile.AdminGroupObjectIDs) > 0, len(is.AADProfile.AdminGroupObjectIDs) > 0, "keep one group")
	}
	if is.Whole == nil {
		return
	}

	kept(specPath.Child("oidcIssuerProfile", "enabled"), was.issuesTokens(), is.issuesTokens(), "leave it true")
	kept(specPath.Child("autoUpgradeProfile", "upgradeChannel"), was.hasUpgradeChannel(), is.hasUpgradeChannel(), "set it to none")
	checkAddonsKept(p, was, is)
	if !was.isOverlay() && is.isOverlay() && was.NetworkPolicy != nil {
		p.Report(specPath.Child("networkPluginMode"), "", "a cluster with a network policy cannot move to overlay mode").Fix("remove the mode, or create a new cluster")
	}
}

func checkAddonsKept(p *rule.Pass, was, is controlPlane) {
	listed := sets.New[string]()
	for _, addon := range is.AddonProfiles {
		listed.Insert(addon.Name)
	}
	for _, addon := range was.AddonProfiles {
		if !listed.Has(addon.Name) {
			p.Report(specPath.Child("addonProfiles"), addon.Name, "the add-on %.100q cannot leave the list", addon.Name).Fix("keep it, with enabled: false")
		}
	}
}

// checkManagedDowngrade is CAPZ's own check, which also holds for a cluster that Azure has not created.
func checkManagedDowngrade(p *rule.Pass, plane controlPlane) {
	old, _ := controlPlaneOf(p.Old.Object)
	reached := old.Version
	if old.Whole != nil && isBefore(reached, old.Whole.Status.AutoUpgradeVersion) {
		reached = old.Whole.Status.AutoUpgradeVersion
	}
	isWellFormed := fullVersion.MatchString(strings.TrimPrefix(plane.Version, "v"))
	if isWellFormed && plane.Version != old.Version && isBefore(plane.Version, reached) {
		p.Report(plane.Path.Child("version"), plane.Version, "AKS cannot go back from %s", reached).Fix("use that version or a later one").ByWebhookIf(true)
	}
}

// isBefore compares two versions. As in CAPZ, a malformed one sorts before every valid one.
func isBefore(version, other string) bool {
	a, aErr := semver.Parse(strings.TrimPrefix(version, "v"))
	b, bErr := semver.Parse(strings.TrimPrefix(other, "v"))
	return bErr == nil && (aErr != nil || a.LT(b))
}
