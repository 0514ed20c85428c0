package lookup

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

// demand is what an object asks of a VM size. A nil path is for what it does not ask.
type demand struct {
	size      string
	sizePath  *field.Path
	exactCase bool
	zones     []string
	count     int
	isSpot    bool
	osDiskGiB int

	premium, ephemeral, ultra, accelerated *field.Path
}

// demandOf has no size for an object that makes no new machine.
func demandOf(subject *resolve.Subject) demand {
	var d demand
	for _, parent := range subject.Parents {
		d.count, d.zones = d.count+parent.Shortfall, append(d.zones, parent.Zones...)
	}
	if pool, isAKS := subject.Object.(*infrav1.AzureManagedMachinePool); isAKS {
		d.readAgentPool(&pool.Spec)
	} else if m, isMachine := object.MachineOf(subject.Object); isMachine && ptr.Deref(m.ProviderID, "") == "" {
		d.readMachine(&m)
	}
	slices.Sort(d.zones)
	d.zones = slices.Compact(d.zones)
	return d
}

func (d *demand) readAgentPool(spec *infrav1.AzureManagedMachinePoolSpec) {
	d.size, d.sizePath, d.zones = spec.SKU, specPath.Child("sku"), slices.Clone(spec.AvailabilityZones)
	d.isSpot, d.osDiskGiB = ptr.Deref(spec.ScaleSetPriority, "") == "Spot", ptr.Deref(spec.OSDiskSizeGB, 0)
	if ptr.Deref(spec.OsDiskType, "") == "Ephemeral" {
		d.ephemeral = specPath.Child("osDiskType")
	}
	if ptr.Deref(spec.EnableUltraSSD, false) {
		d.ultra = specPath.Child("enableUltraSSD")
	}
}

func (d *demand) readMachine(m *object.Machine) {
	d.size, d.sizePath, d.exactCase = m.VMSize, m.Path.Child("vmSize"), true
	d.isSpot, d.osDiskGiB = m.SpotVMOptions != nil, int(ptr.Deref(m.OSDisk.DiskSizeGB, 0))
	if zone := ptr.Deref(m.FailureDomain, ""); zone != "" {
		d.zones = append(d.zones, zone)
	}
	disk := func(path *field.Path, managed *infrav1.ManagedDiskParameters) {
		switch path := path.Child("managedDisk", "storageAccountType"); {
		case managed == nil:
		case strings.HasPrefix(managed.StorageAccountType, "Premium"):
			d.premium = path
		case strings.HasPrefix(managed.StorageAccountType, "Ultra"):
			d.ultra = path
		}
	}
	for i, data := range slices.Backward(m.DataDisks) {
		disk(m.Path.Child("dataDisks").Index(i), data.ManagedDisk)
	}
	disk(m.Path.Child("osDisk"), m.OSDisk.ManagedDisk)
	if m.OSDisk.DiffDiskSettings != nil {
		d.ephemeral = m.Path.Child("osDisk", "diffDiskSettings")
	}
	for i, nic := range slices.Backward(m.NetworkInterfaces) {
		if ptr.Deref(nic.AcceleratedNetworking, false) {
			d.accelerated = m.Path.Child("networkInterfaces").Index(i).Child("acceleratedNetworking")
		}
	}
	if ptr.Deref(m.AcceleratedNetworking, false) {
		d.accelerated = m.Path.Child("acceleratedNetworking")
	}
}
