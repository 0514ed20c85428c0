package aks

import (
	"strconv"
	"strings"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// Pool is an agent pool. The tags are ASO's spelling.
type Pool struct {
	body.Field
	API API
	// Cluster is never nil. Of one that was not found, all values are unknown.
	Cluster *Cluster
	// Parent is the MachinePool, or nil.
	Parent *object.MachineGroup
	// IsProfile marks an entry of a ManagedCluster's agentPoolProfiles.
	IsProfile bool
	// Subnet holds the nodes. It is nil unless the pool is known to name one.
	Subnet *Subnet

	Name    body.Text `body:"azureName"`
	Mode    body.Text `body:"mode"`
	Type    body.Text `body:"type"`
	Version body.Text `body:"orchestratorVersion"`

	Count       body.Int  `body:"count"`
	Autoscaling body.Bool `body:"enableAutoScaling"`
	MinCount    body.Int  `body:"minCount"`
	MaxCount    body.Int  `body:"maxCount"`
	ScaleDown   body.Text `body:"scaleDownMode"`
	MaxPods     body.Int  `body:"maxPods"`

	Size           body.Text            `body:"vmSize"`
	Priority       body.Text            `body:"scaleSetPriority"`
	EvictionPolicy body.Text            `body:"scaleSetEvictionPolicy"`
	SpotPrice      body.Number          `body:"spotMaxPrice"`
	Zones          body.List[body.Text] `body:"availabilityZones"`
	PlacementGroup body.Reference       `body:"proximityPlacementGroupReference"`
	SecureBoot     body.Bool            `body:"securityProfile.enableSecureBoot"`
	VTPM           body.Bool            `body:"securityProfile.enableVTPM"`

	OSType          body.Text `body:"osType"`
	OSSKU           body.Text `body:"osSKU"`
	OSDiskType      body.Text `body:"osDiskType"`
	OSDiskGB        body.Int  `body:"osDiskSizeGB"`
	FIPS            body.Bool `body:"enableFIPS"`
	Runtime         body.Text `body:"workloadRuntime"`
	MessageOfTheDay body.Text `body:"messageOfTheDay"`

	SubnetReference    body.Reference       `body:"vnetSubnetReference"`
	PodSubnetReference body.Reference       `body:"podSubnetReference"`
	PodAllocation      body.Text            `body:"podIPAllocationMode"`
	PublicIPs          body.Bool            `body:"enableNodePublicIP"`
	PublicIPPrefix     body.Reference       `body:"nodePublicIPPrefixReference"`
	HostPorts          body.List[HostPorts] `body:"networkProfile.allowedHostPorts"`
	NoOutboundNAT      body.Bool            `body:"windowsProfile.disableOutboundNat"`
	Gateway            body.Field           `body:"gatewayProfile"`
	GatewayPrefixSize  body.Int             `body:"gatewayProfile.publicIPPrefixSize"`

	Labels  body.Map[body.Text]  `body:"nodeLabels"`
	Taints  body.List[body.Text] `body:"nodeTaints"`
	Upgrade Upgrade              `body:"upgradeSettings"`
	Kubelet Kubelet              `body:"kubeletConfig"`
	Linux   Linux                `body:"linuxOSConfig"`
}

// HostPorts is a range of ports that is open on nodes with public addresses.
type HostPorts struct {
	Start body.Int `body:"portStart"`
	End   body.Int `body:"portEnd"`
}

// Upgrade is how a pool's nodes are replaced.
type Upgrade struct {
	MaxSurge       body.Text `body:"maxSurge"`
	MaxUnavailable body.Text `body:"maxUnavailable"`
	DrainTimeout   body.Int  `body:"drainTimeoutInMinutes"`
}

// Kubelet is the settings of a pool's kubelets.
type Kubelet struct {
	QuotaPeriod    body.Text            `body:"cpuCfsQuotaPeriod"`
	CPUPolicy      body.Text            `body:"cpuManagerPolicy"`
	TopologyPolicy body.Text            `body:"topologyManagerPolicy"`
	ImageGCLow     body.Int             `body:"imageGcLowThreshold"`
	ImageGCHigh    body.Int             `body:"imageGcHighThreshold"`
	UnsafeSysctls  body.List[body.Text] `body:"allowedUnsafeSysctls"`
	FailSwapOn     body.Bool            `body:"failSwapOn"`
}

// Linux is the settings of a pool's kernels.
type Linux struct {
	body.Field
	SwapMB         body.Int  `body:"swapFileSizeMB"`
	HugePages      body.Text `body:"transparentHugePageEnabled"`
	HugePageDefrag body.Text `body:"transparentHugePageDefrag"`
	LocalPorts     body.Text `body:"sysctls.netIpv4IpLocalPortRange"`
}

// IsWindows reports whether the pool is known to run Windows.
func (p *Pool) IsWindows() bool { return p.OSType.Is("Windows") }

// IsSystem reports whether the pool is known to be a System pool.
func (p *Pool) IsSystem() bool { return p.Mode.Is("System") }

// IsSpot reports whether the pool is known to use Spot machines.
func (p *Pool) IsSpot() bool { return p.Priority.Is("Spot") }

// MostNodes is how many nodes the pool may grow to, an upgrade's surge included. What is not known counts as none.
func (p *Pool) MostNodes() int64 {
	nodes := p.Nodes()
	if p.Autoscaling.Value {
		nodes = max(nodes, bounded(p.MaxCount.Value))
	}
	surge, _ := ParseAmount(p.Upgrade.MaxSurge.Value)
	return nodes + surge.Of(nodes)
}

// Nodes is how many nodes the pool starts with, or 0 if that is not known.
func (p *Pool) Nodes() int64 { return bounded(p.Count.Value) }

// bounded keeps sums and products of users' numbers from overflowing.
func bounded(n int64) int64 { return min(max(n, 0), 1<<20) }

// Amount is a number of nodes, or a percentage of a pool.
type Amount struct {
	Number       int64
	IsPercentage bool
}

// ParseAmount reads "3" or "33%".
func ParseAmount(text string) (Amount, bool) {
	digits, isPercentage := strings.CutSuffix(text, "%")
	number, err := strconv.ParseUint(digits, 10, 20)
	if err != nil {
		return Amount{}, false
	}
	return Amount{Number: int64(number), IsPercentage: isPercentage}, true
}

// Of returns the amount in a pool of some nodes. AKS rounds up.
func (a Amount) Of(nodes int64) int64 {
	if a.IsPercentage {
		return (nodes*a.Number + 99) / 100
	}
	return a.Number
}
