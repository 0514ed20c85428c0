package machine

import (
	"encoding/base64"
	"strings"

	"golang.org/x/crypto/ssh"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// checkImage leaves the parts of each source to the CRD, which requires them.
func checkImage(p *rule.Pass, m *object.Machine) {
	image, path := m.Image, m.Path.Child("image")
	if image == nil {
		return
	}
	var sources []string
	add := func(name string, given bool) {
		if given {
			sources = append(sources, name)
		}
	}
	add("id", image.ID != nil)
	add("marketplace", image.Marketplace != nil)
	add("computeGallery", image.ComputeGallery != nil)
	add("sharedGallery", image.SharedGallery != nil)

	if len(sources) == 0 {
		p.Report(path, "", "the image has no source").Fix("give id, marketplace or computeGallery, or remove image to use CAPZ's")
	} else if len(sources) > 1 {
		p.Report(path, sources, "the image has several sources: %s", strings.Join(sources, ", ")).Fix("keep one")
	}
	if image.ID != nil && *image.ID == "" {
		p.Report(path.Child("id"), "", "the image's ID is empty").Fix("set it, or remove it")
	}
	if gallery := image.ComputeGallery; gallery != nil && (gallery.SubscriptionID == nil) != (gallery.ResourceGroup == nil) {
		missing := "resourceGroup"
		if gallery.SubscriptionID == nil {
			missing = "subscriptionID"
		}
		p.Report(path.Child("computeGallery", missing), "", "a private gallery needs both subscriptionID and resourceGroup").
			Fix("set %s, or remove the other for a community gallery", missing)
	}
}

func checkSSHKey(p *rule.Pass) {
	var key string
	path := fieldpath.New("spec")
	if m, ok := object.MachineOf(p.Object); ok {
		key, path = m.SSHPublicKey, m.Path
	} else if plane, ok := p.Object.(*infrav1.AzureManagedControlPlane); ok {
		key = ptr.Deref(plane.Spec.SSHPublicKey, "")
	}
	if key == "" {
		return
	}
	problem := "the key is not base64"
	if line, err := base64.StdEncoding.DecodeString(key); err == nil {
		if _, _, _, _, err := ssh.ParseAuthorizedKey(line); err == nil {
			return
		}
		problem = "the decoded value is not an SSH public key"
	}
	p.Report(path.Child("sshPublicKey"), key, "%s", problem).Fix("encode the whole .pub file, as `base64 -w0 id_rsa.pub` does").Conceal()
}

func checkDiagnostics(p *rule.Pass, m *object.Machine) {
	if m.Diagnostics == nil || m.Diagnostics.Boot == nil {
		return
	}
	boot := m.Diagnostics.Boot
	path := m.Path.Child("diagnostics", "boot", "userManaged")
	switch boot.StorageAccountType {
	case infrav1.UserManagedDiagnosticsStorage:
		if boot.UserManaged == nil {
			p.Report(path, "", "UserManaged diagnostics need a storage account").Fix("set userManaged.storageAccountURI, or use Managed")
		}
	case infrav1.ManagedDiagnosticsStorage, infrav1.DisabledDiagnosticsStorage:
		if boot.UserManaged != nil {
			p.Report(path, boot.StorageAccountType, "%s diagnostics take no storage account", boot.StorageAccountType).
				Fix("remove userManaged, or use UserManaged")
		}
	}
}

func checkSpotEviction(p *rule.Pass, m *object.Machine) {
	if m.SpotVMOptions == nil || m.OSDisk.DiffDiskSettings == nil {
		return
	}
	policy := m.SpotVMOptions.EvictionPolicy
	path := m.Path.Child("spotVMOptions", "evictionPolicy")
	if policy == nil && m.IsPool {
		p.Report(path, "", "Azure's default is to deallocate a spot machine, which an ephemeral OS disk does not allow").
			Fix("set evictionPolicy to Delete").Warn()
	} else if ptr.Deref(policy, "") == infrav1.SpotEvictionPolicyDeallocate {
		p.Report(path, *policy, "a machine with an ephemeral OS disk cannot be deallocated").Fix("set evictionPolicy to Delete")
	}
}

func checkConfidentialVM(p *rule.Pass, m *object.Machine) {
	disk, profile := m.OSDisk.ManagedDisk, m.SecurityProfile
	if profile == nil || disk == nil || disk.SecurityProfile == nil || disk.SecurityProfile.SecurityEncryptionType == "" {
		return
	}
	encryption := disk.SecurityProfile.SecurityEncryptionType
	path := m.Path.Child("securityProfile")
	need := func(met bool, path *fieldpath.Path, value string) {
		if !met {
			p.Report(path, encryption, "this does not fit an OS disk with %s encryption", encryption).Fix("set it to %s", value)
		}
	}
	uefi := ptr.Deref(profile.UefiSettings, infrav1.UefiSettings{})
	need(profile.SecurityType == infrav1.SecurityTypesConfidentialVM, path.Child("securityType"), "ConfidentialVM")
	need(ptr.Deref(uefi.VTpmEnabled, false), path.Child("uefiSettings", "vTpmEnabled"), "true")
	if encryption == infrav1.SecurityEncryptionTypeDiskWithVMGuestState {
		need(ptr.Deref(uefi.SecureBootEnabled, false), path.Child("uefiSettings", "secureBootEnabled"), "true")
		need(!ptr.Deref(profile.EncryptionAtHost, false), path.Child("encryptionAtHost"), "false")
	}
}

func checkExtensions(p *rule.Pass, m *object.Machine) {
	if ptr.Deref(m.DisableExtensionOperations, false) && len(m.VMExtensions) > 0 {
		p.Report(m.Path.Child("vmExtensions"), "", "extensions cannot be installed with disableExtensionOperations").Fix("remove one of the two")
	}
}
