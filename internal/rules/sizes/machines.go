package sizes

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/aks"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// machine is what the rules read of any kind of pool or machine.
type machine struct {
	size body.Text
	// premiumDisks are the fields that ask for premium storage, and ephemeral the one for an OS disk on the host.
	premiumDisks []body.Field
	ephemeral    body.Field
	osDiskGB     body.Int
	image        image
}

// image is what can be told about an image from its name.
type image struct {
	body.Field
	architecture architecture
	// leastGB is 0 if it is not known.
	leastGB int64
}

type architecture int

const (
	unknownArchitecture architecture = iota
	x64
	arm
)

// The usual sizes of images. Windows also has images for small disks, which say so in their names.
const linuxImageGB, windowsImageGB = 30, 127

func machinesOf(p *rule.Pass) []machine {
	var machines []machine
	if written, isMachine := object.MachineOf(p.Object); isMachine {
		machines = append(machines, fromCAPZ(p.Object, written))
	}
	if aks.MayConcern(p.Node) {
		for _, pool := range p.AKS().Pools {
			machines = append(machines, fromAgentPool(pool))
		}
	}
	for _, r := range p.Sent() {
		switch object.KindOf(r) {
		case object.VirtualMachineKind:
			spec := body.Read[virtualMachine](r)
			machines = append(machines, fromStorage(spec.Size, &spec.Storage))
		case object.ScaleSetKind:
			spec := body.Read[scaleSet](r)
			machines = append(machines, fromStorage(spec.Size, &spec.Storage))
		}
	}
	return machines
}

func fromAgentPool(pool *aks.Pool) machine {
	m := machine{size: pool.Size, osDiskGB: pool.OSDiskGB, image: image{leastGB: linuxImageGB}}
	// AKS picks an image for the size, but has none of Windows for Arm.
	if pool.IsWindows() {
		m.image = image{Field: pool.OSType.Field, architecture: x64, leastGB: linuxImageGB}
	}
	if pool.OSDiskType.Is("Ephemeral") {
		m.ephemeral = pool.OSDiskType.Field
	}
	return m
}

type virtualMachine struct {
	Size    body.Text `body:"hardwareProfile.vmSize"`
	Storage Storage   `body:"storageProfile"`
}

type scaleSet struct {
	Size    body.Text `body:"sku.name"`
	Storage Storage   `body:"virtualMachineProfile.storageProfile"`
}

// Storage has the fields that ASO's storage profile and CAPZ's machines share.
type Storage struct {
	OSDiskGB  body.Int        `body:"osDisk.diskSizeGB"`
	Ephemeral body.Field      `body:"osDisk.diffDiskSettings"`
	OSDisk    disk            `body:"osDisk"`
	DataDisks body.List[disk] `body:"dataDisks"`
	// Image is ASO's.
	Image marketplaceImage `body:"imageReference"`
}

type disk struct {
	Type body.Text `body:"managedDisk.storageAccountType"`
}

type marketplaceImage struct {
	body.Field
	Offer body.Text `body:"offer"`
	SKU   body.Text `body:"sku"`
}

func (i marketplaceImage) describe() image {
	if !i.Offer.IsSet() || !i.SKU.IsSet() {
		return image{}
	}
	name := strings.ToLower(i.Offer.Value + " " + i.SKU.Value)
	described := image{Field: i.Field, architecture: x64}
	if strings.Contains(name, "arm64") || strings.Contains(name, "aarch64") {
		described.architecture = arm
	}
	if strings.Contains(name, "windows") && !strings.Contains(name, "smalldisk") {
		described.leastGB = windowsImageGB
	} else if strings.Contains(name, "ubuntu") {
		described.leastGB = linuxImageGB
	}
	return described
}

func fromStorage(size body.Text, s *Storage) machine {
	m := machine{size: size, osDiskGB: s.OSDiskGB, ephemeral: s.Ephemeral, image: s.Image.describe()}
	for _, d := range append([]disk{s.OSDisk}, s.DataDisks.Items...) {
		if strings.HasPrefix(d.Type.Value, "Premium") || strings.HasPrefix(d.Type.Value, "Ultra") {
			m.premiumDisks = append(m.premiumDisks, d.Type.Field)
		}
	}
	return m
}

// capzMachine is the part of CAPZ's machines that the rules read.
type capzMachine struct {
	Storage
	Size        body.Text        `body:"vmSize"`
	Image       body.Field       `body:"image"`
	Marketplace marketplaceImage `body:"image.marketplace"`
}

func fromCAPZ(obj object.Object, written object.Machine) machine {
	part := struct {
		VMSize    string             `json:"vmSize"`
		Image     *infrav1.Image     `json:"image,omitempty"`
		OSDisk    infrav1.OSDisk     `json:"osDisk"`
		DataDisks []infrav1.DataDisk `json:"dataDisks,omitempty"`
	}{VMSize: written.VMSize, Image: written.Image, OSDisk: written.OSDisk, DataDisks: written.DataDisks}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&part) // It was decoded from such content.
	spec := body.Decode[capzMachine](body.New(obj, written.Path, content))
	m := fromStorage(spec.Size, &spec.Storage)
	m.image = spec.Marketplace.describe()
	if spec.Image.IsAbsent() {
		m.image = image{Field: spec.Image, architecture: x64, leastGB: linuxImageGB}
	}
	return m
}
