package aks

import (
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
)

func checkUpdate(p *rule.Pass, is controlPlane) {
	if p.Old == nil {
		return
	}
	was, _ := controlPlaneOf(p.Old.Object)
	takenBack := func(field doc.Value, remedy string) {
		p.At(field, "this cannot be taken back once it is set").Fix("%s", remedy).Keyed("")
	}
	kept := func(name string, wasSet, isSet bool) {
		if wasSet && !isSet {
			takenBack(p.Field(&is.SecurityProfile).Get(name), "keep it, and turn it off with enabled: false")
		}
	}
	none := infrav1.ManagedClusterSecurityProfile{}
	before := ptr.Deref(was.SecurityProfile, none)
	after := ptr.Deref(is.SecurityProfile, none)
	kept("azureKeyVaultKms", before.AzureKeyVaultKms != nil, after.AzureKeyVaultKms != nil)
	kept("defender", before.Defender != nil, after.Defender != nil)
	kept("imageCleaner", before.ImageCleaner != nil, after.ImageCleaner != nil)
	kept("workloadIdentity", before.WorkloadIdentity != nil, after.WorkloadIdentity != nil)
	if was.AADProfile != nil && is.AADProfile == nil {
		takenBack(p.Field(&is.AADProfile), "put it back")
	} else if was.AADProfile != nil {
		if was.AADProfile.Managed && !is.AADProfile.Managed {
			takenBack(p.Field(&is.AADProfile.Managed), "leave it true")
		}
		if len(was.AADProfile.AdminGroupObjectIDs) > 0 && len(is.AADProfile.AdminGroupObjectIDs) == 0 {
			takenBack(p.Field(&is.AADProfile.AdminGroupObjectIDs), "keep one group")
		}
	}
	if is.Whole == nil {
		return
	}

	if was.issuesTokens() && !is.issuesTokens() {
		takenBack(p.Field(&is.OIDCIssuerProfile).Get("enabled"), "leave it true")
	}
	if was.hasUpgradeChannel() && !is.hasUpgradeChannel() {
		takenBack(p.Field(&is.AutoUpgradeProfile).Get("upgradeChannel"), "set it to none")
	}
	checkAddonsKept(p, was, is)
	if !was.isOverlay() && is.isOverlay() && was.NetworkPolicy != nil {
		p.At(p.Field(&is.NetworkPluginMode), "a cluster with a network policy cannot move to overlay mode").Fix("remove the mode, or create a new cluster").
			Keyed("")
	}
}

func checkAddonsKept(p *rule.Pass, was, is controlPlane) {
	listed := sets.New[string]()
	for _, addon := range is.AddonProfiles {
		listed.Insert(addon.Name)
	}
	for _, addon := range was.AddonProfiles {
		if !listed.Has(addon.Name) {
			p.At(p.Field(&is.AddonProfiles), "the add-on %.100q cannot leave the list", addon.Name).Fix("keep it, with enabled: false").Keyed(addon.Name)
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
		p.At(p.Field(&plane.Version), "AKS cannot go back from %s", reached).Fix("use that version or a later one").ByWebhookIf(true)
	}
}

// isBefore compares two versions. As in CAPZ, a malformed one sorts before every valid one.
func isBefore(version, other string) bool {
	a, aErr := semver.Parse(strings.TrimPrefix(version, "v"))
	b, bErr := semver.Parse(strings.TrimPrefix(other, "v"))
	return bErr == nil && (aErr != nil || a.LT(b))
}
