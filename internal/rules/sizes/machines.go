package sizes

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/aks"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// machine is what the rules read of any kind of pool or machine.
type machine struct {
	size doc.Text
	// premiumDisks are the fields that ask for premium storage, and ephemeral the one for an OS disk on the host.
	premiumDisks []doc.Value
	ephemeral    doc.Value
	osDiskGB     doc.Int
	image        image
}

// image is what can be told about an image from its name.
type image struct {
	doc.Value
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
		machines = append(machines, fromCAPZ(p.Node, written))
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
		m.image = image{Value: pool.OSType.Value, architecture: x64, leastGB: linuxImageGB}
	}
	if pool.OSDiskType.Is("Ephemeral") {
		m.ephemeral = pool.OSDiskType.Value
	}
	return m
}

type virtualMachine struct {
	Size    doc.Text `doc:"hardwareProfile.vmSize"`
	Storage Storage  `doc:"storageProfile"`
}

type scaleSet struct {
	Size    doc.Text `doc:"sku.name"`
	Storage Storage  `doc:"virtualMachineProfile.storageProfile"`
}

// Storage has the fields that ASO's storage profile and CAPZ's machines share.
type Storage struct {
	OSDiskGB  doc.Int        `doc:"osDisk.diskSizeGB"`
	Ephemeral doc.Value      `doc:"osDisk.diffDiskSettings"`
	OSDisk    disk           `doc:"osDisk"`
	DataDisks doc.List[disk] `doc:"dataDisks"`
	// Image is ASO's.
	Image marketplaceImage `doc:"imageReference"`
}

type disk struct {
	Type doc.Text `doc:"managedDisk.storageAccountType"`
}

type marketplaceImage struct {
	doc.Value
	Offer doc.Text `doc:"offer"`
	SKU   doc.Text `doc:"sku"`
}

func (i marketplaceImage) describe() image {
	if !i.Offer.IsSet() || !i.SKU.IsSet() {
		return image{}
	}
	name := strings.ToLower(i.Offer.Text + " " + i.SKU.Text)
	described := image{Value: i.Value, architecture: x64}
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

func fromStorage(size doc.Text, s *Storage) machine {
	m := machine{size: size, osDiskGB: s.OSDiskGB, ephemeral: s.Ephemeral, image: s.Image.describe()}
	for _, d := range append([]disk{s.OSDisk}, s.DataDisks.Items...) {
		if strings.HasPrefix(d.Type.Text, "Premium") || strings.HasPrefix(d.Type.Text, "Ultra") {
			m.premiumDisks = append(m.premiumDisks, d.Type.Value)
		}
	}
	return m
}

// capzMachine is the part of CAPZ's machines that the rules read.
type capzMachine struct {
	Storage
	Size        doc.Text         `doc:"vmSize"`
	Image       doc.Value        `doc:"image"`
	Marketplace marketplaceImage `doc:"image.marketplace"`
}

func fromCAPZ(n *graph.Node, written object.Machine) machine {
	part := struct {
		VMSize    string             `json:"vmSize"`
		Image     *infrav1.Image     `json:"image,omitempty"`
		OSDisk    infrav1.OSDisk     `json:"osDisk"`
		DataDisks []infrav1.DataDisk `json:"dataDisks,omitempty"`
	}{VMSize: written.VMSize, Image: written.Image, OSDisk: written.OSDisk, DataDisks: written.DataDisks}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&part) // It was decoded from such content.
	spec := doc.Decode[capzMachine](doc.New(n.Graph, doc.Place{Object: n.Object, Path: written.Path}, content))
	m := fromStorage(spec.Size, &spec.Storage)
	m.image = spec.Marketplace.describe()
	if spec.Image.IsAbsent() {
		m.image = image{Value: spec.Image, architecture: x64, leastGB: linuxImageGB}
	}
	return m
}
