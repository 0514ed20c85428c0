package verify

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// demand is what an object asks of a VM size. A nil path is for what it does not ask.
type demand struct {
	size      string
	sizePath  *fieldpath.Path
	zones     []string
	count     int
	isSpot    bool
	osDiskGiB int

	// madeByCAPZ is set outside AKS, where CAPZ has demands of its own on a size.
	madeByCAPZ bool

	premium, ephemeral, ultra, accelerated, hostEncryption *fieldpath.Path
}

func pathIf(asked bool, path *fieldpath.Path) *fieldpath.Path {
	if !asked {
		return nil
	}
	return path
}

func sortedOnce(zones []string) []string { return slices.Compact(slices.Sorted(slices.Values(zones))) }

func shortfall(subject *graph.Node) int {
	count := 0
	for _, parent := range subject.Parents() {
		count += parent.Shortfall
	}
	return count
}

// demandOf has no size for an object that makes no new machine.
func demandOf(subject *graph.Node) demand {
	if pool, isAKS := subject.Object.(*infrav1.AzureManagedMachinePool); isAKS {
		return agentPoolOf(&pool.Spec).demand(specPath, "sku", shortfall(subject))
	}
	m, isMachine := object.MachineOf(subject.Object)
	if !isMachine || ptr.Deref(m.ProviderID, "") != "" {
		return demand{}
	}
	d := demand{
		size: m.VMSize, sizePath: m.Path.Child("vmSize"), madeByCAPZ: true, count: shortfall(subject),
		isSpot: m.SpotVMOptions != nil, osDiskGiB: int(ptr.Deref(m.OSDisk.DiskSizeGB, 0)),
	}
	for _, parent := range subject.Parents() {
		d.zones = append(d.zones, parent.Zones...)
	}
	if zone := ptr.Deref(m.FailureDomain, ""); zone != "" {
		d.zones = append(d.zones, zone)
	}
	d.zones = sortedOnce(d.zones)
	d.readCapabilities(&m)
	return d
}

func (d *demand) readCapabilities(m *object.Machine) {
	disk := func(path *fieldpath.Path, managed *infrav1.ManagedDiskParameters) {
		typePath := path.Child("managedDisk", "storageAccountType")
		switch {
		case managed == nil:
		case strings.HasPrefix(managed.StorageAccountType, "Premium"):
			d.premium = typePath
		case strings.HasPrefix(managed.StorageAccountType, "Ultra"):
			d.ultra = typePath
		}
	}
	for i, data := range slices.Backward(m.DataDisks) {
		disk(m.Path.Child("dataDisks").Index(i), data.ManagedDisk)
	}
	disk(m.Path.Child("osDisk"), m.OSDisk.ManagedDisk)
	d.ephemeral = pathIf(m.OSDisk.DiffDiskSettings != nil, m.Path.Child("osDisk", "diffDiskSettings"))
	d.hostEncryption = pathIf(m.SecurityProfile != nil && ptr.Deref(m.SecurityProfile.EncryptionAtHost, false), m.Path.Child("securityProfile", "encryptionAtHost"))
	for i, nic := range slices.Backward(m.NetworkInterfaces) {
		if ptr.Deref(nic.AcceleratedNetworking, false) {
			d.accelerated = m.Path.Child("networkInterfaces").Index(i).Child("acceleratedNetworking")
		}
	}
	if ptr.Deref(m.AcceleratedNetworking, false) {
		d.accelerated = m.Path.Child("acceleratedNetworking")
	}
}
