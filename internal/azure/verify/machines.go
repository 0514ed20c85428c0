package verify

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// demand is what an object asks of a VM size. Its fields are addresses, which are nil for what it does not ask.
type demand struct {
	size string

	zones     []string
	count     int
	isSpot    bool
	osDiskGiB int

	// madeByCAPZ is set outside AKS, where CAPZ has demands of its own on a size.
	madeByCAPZ bool

	// value returns that of a field.
	value func(field any) doc.Value

	sizeField, spot, premium, ephemeral, ultra, accelerated, hostEncryption any
}

// spotUnlessSet returns the field in which a variable may make the machines count against another quota.
func (d demand) spotUnlessSet() []doc.Valued {
	if d.isSpot {
		return nil
	}
	return []doc.Valued{d.value(d.spot)}
}

func fieldIf(asked bool, field any) any {
	if !asked {
		return nil
	}
	return field
}

func sortedOnce(zones []string) []string { return slices.Compact(slices.Sorted(slices.Values(zones))) }

func shortfall(node *graph.Node) int {
	count := 0
	for _, parent := range node.Parents() {
		count += parent.Shortfall
	}
	return count
}

// demandOf has no size for an object that makes no new machine.
func demandOf(node *graph.Node) demand {
	p := &rule.Pass{Node: node}
	if written, isAKS := node.Object.(*infrav1.AzureManagedMachinePool); isAKS {
		pool := agentPoolOf(&written.Spec)
		p.View(&pool.Size, &written.Spec.SKU)
		p.View(&pool, &written.Spec)
		return pool.demand(p.Field, shortfall(node))
	}
	m := p.Machine()
	if m == nil || ptr.Deref(m.ProviderID, "") != "" {
		return demand{}
	}
	d := demand{
		size: m.VMSize, sizeField: &m.VMSize, value: p.Field, spot: &m.SpotVMOptions, madeByCAPZ: true, count: shortfall(node),
		isSpot: m.SpotVMOptions != nil, osDiskGiB: int(ptr.Deref(m.OSDisk.DiskSizeGB, 0)),
	}
	for _, parent := range node.Parents() {
		d.zones = append(d.zones, parent.Zones...)
	}
	if zone := ptr.Deref(m.FailureDomain, ""); zone != "" {
		d.zones = append(d.zones, zone)
	}
	d.zones = sortedOnce(d.zones)
	d.readCapabilities(m)
	return d
}

func (d *demand) readCapabilities(m *object.Machine) {
	disk := func(managed *infrav1.ManagedDiskParameters) {
		switch {
		case managed == nil:
		case strings.HasPrefix(managed.StorageAccountType, "Premium"):
			d.premium = &managed.StorageAccountType
		case strings.HasPrefix(managed.StorageAccountType, "Ultra"):
			d.ultra = &managed.StorageAccountType
		}
	}
	for _, data := range slices.Backward(m.DataDisks) {
		disk(data.ManagedDisk)
	}
	disk(m.OSDisk.ManagedDisk)
	d.ephemeral = fieldIf(m.OSDisk.DiffDiskSettings != nil, m.OSDisk.DiffDiskSettings)
	if profile := m.SecurityProfile; profile != nil {
		d.hostEncryption = fieldIf(ptr.Deref(profile.EncryptionAtHost, false), profile.EncryptionAtHost)
	}
	for _, nic := range slices.Backward(m.NetworkInterfaces) {
		if ptr.Deref(nic.AcceleratedNetworking, false) {
			d.accelerated = nic.AcceleratedNetworking
		}
	}
	if ptr.Deref(m.AcceleratedNetworking, false) {
		d.accelerated = m.AcceleratedNetworking
	}
}
