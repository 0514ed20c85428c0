package aks

import (
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/cidr"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

const defaultServiceRange = "10.0.0.0/16"

var reservedRanges = []string{"169.254.0.0/16", "172.30.0.0/16", "172.31.0.0/16", "192.0.2.0/24"}

// usesPodRange is false for plain Azure CNI, whose pods get their addresses from the subnet.
func usesPodRange(plane *infrav1.AzureManagedControlPlane) bool {
	return plane != nil && (ptr.Deref(plane.Spec.NetworkPlugin, "") == "kubenet" ||
		ptr.Deref(plane.Spec.NetworkPluginMode, "") == infrav1.NetworkPluginModeOverlay)
}

func patchesRanges(plane *infrav1.AzureManagedControlPlane) bool {
	return plane != nil && slices.ContainsFunc(plane.Spec.ASOManagedClusterPatches, func(patch string) bool {
		return strings.Contains(patch, "Cidr")
	})
}

func malformed(p *rule.Pass, path *field.Path, text string) *rule.Finding {
	return p.Fault(path, text, "%.100q is not an address range", text).Fix("write it like 10.1.0.0/16")
}

func (c controlPlane) rangePaths() (network, subnet *field.Path) {
	return c.Path.Child("virtualNetwork", "cidrBlock"), c.Path.Child("virtualNetwork", "subnet", "cidrBlock")
}

func (c controlPlane) subnetOutside(p *rule.Pass) *rule.Finding {
	_, path := c.rangePaths()
	text := c.VirtualNetwork.Subnet.CIDRBlock
	return p.Fault(path, text, "the subnet %s is not inside the network %s", text, c.VirtualNetwork.CIDRBlock).Fix("give it a range inside the network")
}

// checkSubnetStartsInside makes CAPZ's own check, and returns the ranges that pass it.
func checkSubnetStartsInside(p *rule.Pass, plane controlPlane) (network, subnet netip.Prefix) {
	networkPath, subnetPath := plane.rangePaths()
	parse := func(path *field.Path, text string) netip.Prefix {
		prefix, valid := cidr.Parse(text)
		if !valid {
			malformed(p, path, text)
		}
		return prefix
	}
	network, subnet = parse(networkPath, plane.VirtualNetwork.CIDRBlock), parse(subnetPath, plane.VirtualNetwork.Subnet.CIDRBlock)
	if network.IsValid() && subnet.IsValid() && !network.Contains(subnet.Addr()) {
		plane.subnetOutside(p)
		return network, netip.Prefix{}
	}
	return network, subnet
}

func checkNetwork(p *rule.Pass, plane controlPlane) {
	network, subnet := checkSubnetStartsInside(p, plane)
	networkPath, subnetPath := plane.rangePaths()
	subnetText, mayExist := plane.VirtualNetwork.Subnet.CIDRBlock, p.Cluster().NetworkMayExist()
	noHostBits := func(path *field.Path, text string, prefix netip.Prefix) {
		if prefix != prefix.Masked() {
			p.Fault(path, text, "%s has host bits set", text).Fix("write %s", prefix.Masked()).WarnIf(mayExist)
		}
	}
	noHostBits(networkPath, plane.VirtualNetwork.CIDRBlock, network)
	if subnet.IsValid() && subnet.Bits() < network.Bits() {
		plane.subnetOutside(p).WarnIf(mayExist)
	} else {
		noHostBits(subnetPath, subnetText, subnet)
	}

	clearOf := func(what string, ranges []string, uncertain bool) {
		if other, found := cidr.RangesOf(ranges...).Overlap(subnetText); found {
			p.Fault(subnetPath, subnetText+what, "the subnet %s overlaps %s %s", subnetText, what, other).Fix("give them separate addresses").WarnIf(uncertain || mayExist)
		}
	}
	clearOf("the reserved range", reservedRanges, false)
	if capi := p.Cluster().CAPI; capi != nil {
		clearOf("the Cluster's service range", capi.Services, patchesRanges(plane.Whole))
		clearOf("the Cluster's pod range", capi.Pods, patchesRanges(plane.Whole) || !usesPodRange(plane.Whole))
		if len(capi.Services) == 0 {
			clearOf("AKS's default service range", []string{defaultServiceRange}, true)
		}
	}
}

func checkClusterRanges(p *rule.Pass, cluster *object.Cluster) {
	if cluster.ControlPlane.Kind != object.AKSControlPlaneKind {
		return
	}
	plane := p.Cluster().AKS
	check := func(name string, ranges, others []string, uncertain bool) {
		path := specPath.Child("clusterNetwork", name, "cidrBlocks")
		if len(ranges) > 1 {
			p.Fault(path, len(ranges), "CAPZ takes one range for AKS, not %d", len(ranges)).Fix("keep one")
			return
		}
		for i, text := range ranges {
			if _, valid := cidr.Parse(text); !valid {
				malformed(p, path.Index(i), text).WarnIf(uncertain)
			} else if other, found := cidr.RangesOf(reservedRanges...).Overlap(text); found {
				p.Fault(path.Index(i), text, "%s overlaps %s, which AKS reserves", text, other).Fix("use other addresses").WarnIf(uncertain)
			} else if other, found := cidr.RangesOf(others...).Overlap(text); found {
				p.Fault(path.Index(i), text, "%s overlaps the service range %s", text, other).Fix("give them separate addresses").WarnIf(uncertain)
			}
		}
	}
	check("services", cluster.Services, nil, patchesRanges(plane))
	check("pods", cluster.Pods, cluster.Services, patchesRanges(plane) || !usesPodRange(plane))
}

func checkDNSAddress(p *rule.Pass, plane *infrav1.AzureManagedControlPlane) {
	if plane.Spec.DNSServiceIP == nil {
		return
	}
	text, path, capi := *plane.Spec.DNSServiceIP, specPath.Child("dnsServiceIP"), p.Cluster().CAPI
	address, valid := cidr.ParseAddress(text)
	switch {
	case !valid || !strings.HasSuffix(text, ".10"):
		p.Fault(path, text, "%.100q is not an IPv4 address that ends in .10", text).Fix("use such an address from the service range, or leave it to CAPZ")
	case capi == nil:
	case len(capi.Services) == 0:
		p.Fault(path, text, "Cluster %q has no service range to hold this address", capi.Name).Fix("set its spec.clusterNetwork.services, or remove the address")
	default:
		if services, known := cidr.SetOf(capi.Services...); known && !services.Holds(address) {
			p.Fault(path, text, "%s is outside the service range %s of Cluster %q", text, capi.Services[0], capi.Name).Fix("use an address inside it")
		}
	}
}
