package aks

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/rule"
)

func checkUpdate(p *rule.Pass, is controlPlane) {
	if p.Old == nil {
		return
	}
	was, _ := controlPlaneOf(p.Old.Object)
	kept := func(path *field.Path, wasSet, isSet bool, remedy string) {
		if wasSet && !isSet {
			p.Fault(path, "", "this cannot be taken back once it is set").Fix("%s", remedy)
		}
	}

	const disable = "keep it, and turn it off with enabled: false"
	none, path := infrav1.ManagedClusterSecurityProfile{}, is.Path.Child("securityProfile")
	before, after := ptr.Deref(was.SecurityProfile, none), ptr.Deref(is.SecurityProfile, none)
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
		p.Fault(specPath.Child("networkPluginMode"), "", "a cluster with a network policy cannot move to overlay mode").Fix("remove the mode, or create a new cluster")
	}
}

func checkAddonsKept(p *rule.Pass, was, is controlPlane) {
	listed := sets.New[string]()
	for _, addon := range is.AddonProfiles {
		listed.Insert(addon.Name)
	}
	for _, addon := range was.AddonProfiles {
		if !listed.Has(addon.Name) {
			p.Fault(specPath.Child("addonProfiles"), addon.Name, "the add-on %.100q cannot leave the list", addon.Name).Fix("keep it, with enabled: false")
		}
	}
}
