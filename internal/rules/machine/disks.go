package machine

import (
	"slices"
	"strings"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

const ultraDisk = "UltraSSD_LRS"

var storageTypes = []string{"Premium_LRS", "PremiumV2_LRS", "Premium_ZRS", "Standard_LRS", "StandardSSD_LRS", "StandardSSD_ZRS", ultraDisk}

func checkOSDisk(p *rule.Pass, m *object.Machine) {
	disk, path := &m.OSDisk, m.Path.Child("osDisk")
	if disk.DiskSizeGB != nil {
		p.Between(path.Child("diskSizeGB"), int(*disk.DiskSizeGB), 1, 2048, "GB")
	}
	if disk.OSType == "" {
		p.Report(path.Child("osType"), "", "the OS type is empty").Fix("use Linux or Windows")
	}
	managed, path := disk.ManagedDisk, path.Child("managedDisk")
	if managed == nil {
		return
	}
	checkStorageType(p, path, managed, false)
	if managed.StorageAccountType == ultraDisk {
		p.Report(path.Child("storageAccountType"), ultraDisk, "an Ultra disk cannot be an OS disk").Fix("use Premium_LRS or another type")
	}
	if disk.DiffDiskSettings != nil && managed.DiskEncryptionSet != nil {
		p.Report(path.Child("diskEncryptionSet"), "", "an ephemeral OS disk takes no encryption set").Fix("remove either it or diffDiskSettings")
	}
	if profile := managed.SecurityProfile; profile != nil && profile.DiskEncryptionSet != nil &&
		profile.SecurityEncryptionType != infrav1.SecurityEncryptionTypeDiskWithVMGuestState {
		p.Report(path.Child("securityProfile", "diskEncryptionSet"), profile.SecurityEncryptionType, "this encryption type takes no encryption set").
			Fix("set securityEncryptionType to DiskWithVMGuestState, or remove the set")
	}
}

// checkStorageType only warns where CAPZ does not check, since Azure may know more types.
func checkStorageType(p *rule.Pass, path *fieldpath.Path, disk *infrav1.ManagedDiskParameters, leftToAzure bool) {
	if given := disk.StorageAccountType; !slices.Contains(storageTypes, given) {
		p.Report(path.Child("storageAccountType"), given, "%.100q is not a storage type", given).
			Fix("%s", suggest.DidYouMean(given, storageTypes, "use one of "+strings.Join(storageTypes, ", "))).WarnIf(leftToAzure)
	}
}

// CheckDataDisks applies CAPZ's limits to a machine's data disks, and Azure's wider ones to a pool's, which CAPZ
// neither checks nor defaults.
func CheckDataDisks(p *rule.Pass, m *object.Machine) {
	leastGB, mostGB := 4, 32767
	if m.IsPool {
		leastGB, mostGB = 1, 65536
	}
	// These hold the last disk to have each LUN and suffix.
	luns := map[int32]*fieldpath.Path{}
	suffixes := map[string]*fieldpath.Path{}
	for i, disk := range m.DataDisks {
		path := m.Path.Child("dataDisks").Index(i)
		p.Between(path.Child("diskSizeGB"), int(disk.DiskSizeGB), leastGB, mostGB, "GB")

		if suffix := disk.NameSuffix; suffix == "" {
			p.Report(path.Child("nameSuffix"), "", "the disk has no name suffix").Fix("set one, which the CRD requires").WarnIf(m.IsPool)
		} else if suffixes[suffix] != nil {
			p.Report(path.Child("nameSuffix"), suffix, "two disks have the suffix %.100q", suffix).
				Fix("give each its own").WarnIf(m.IsPool).See(p.Value().At(suffixes[suffix].Child("nameSuffix")), "the other disk")
		}
		suffixes[disk.NameSuffix] = path

		switch lun := disk.Lun; {
		case lun == nil && m.IsPool:
			p.Report(path.Child("lun"), "", "Azure needs a LUN, and CAPZ assigns none on a pool").Fix("set one from 0 to 63").Warn()
		case lun == nil:
		case luns[*lun] != nil:
			p.Report(path.Child("lun"), *lun, "two disks have LUN %d", *lun).
				Fix("give each its own").See(p.Value().At(luns[*lun].Child("lun")), "the other disk")
		default:
			luns[*lun] = path
			p.Between(path.Child("lun"), int(*lun), 0, 63, "")
		}

		if disk.ManagedDisk == nil {
			continue
		}
		checkStorageType(p, path.Child("managedDisk"), disk.ManagedDisk, m.IsPool)
		// CAPZ sends no caching to a scale set.
		isCached := !m.IsPool && disk.CachingType != "" && disk.CachingType != "None"
		if isCached && disk.ManagedDisk.StorageAccountType == ultraDisk {
			p.Report(path.Child("cachingType"), disk.CachingType, "an Ultra disk cannot be cached").Fix("set cachingType to None")
		}
	}
}
