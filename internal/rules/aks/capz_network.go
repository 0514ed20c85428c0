package aks

import (
	"net/netip"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

func (c controlPlane) subnetOutside(p *rule.Pass) *rule.Finding {
	text := c.VirtualNetwork.Subnet.CIDRBlock
	return p.At(p.Field(&c.VirtualNetwork.Subnet.CIDRBlock), "the subnet %s is not inside the network %s", text, c.VirtualNetwork.CIDRBlock).
		Fix("give it a range inside the network").See(p.Field(&c.VirtualNetwork.CIDRBlock), "the network's range")
}

// checkSubnetStartsInside makes CAPZ's own check, and returns the ranges that pass it.
func checkSubnetStartsInside(p *rule.Pass, plane controlPlane) (network, subnet netip.Prefix) {
	parse := func(text *string) netip.Prefix {
		prefix, valid := cidr.Parse(*text)
		if !valid {
			p.At(p.Field(text), "%.100q is not an address range", *text).Fix("write it like 10.1.0.0/16")
		}
		return prefix
	}
	network = parse(&plane.VirtualNetwork.CIDRBlock)
	subnet = parse(&plane.VirtualNetwork.Subnet.CIDRBlock)
	if network.IsValid() && subnet.IsValid() && !network.Contains(subnet.Addr()) {
		plane.subnetOutside(p)
		return network, netip.Prefix{}
	}
	return network, subnet
}

func checkTemplateNetwork(p *rule.Pass, plane controlPlane) { checkSubnetStartsInside(p, plane) }

// checkOwnNetwork checks the network that CAPZ makes for an AzureManagedControlPlane.
func checkOwnNetwork(p *rule.Pass, obj *infrav1.AzureManagedControlPlane, mayExist bool) {
	plane, _ := controlPlaneOf(obj)
	network, subnet := checkSubnetStartsInside(p, plane)
	noHostBits := func(text *string, prefix netip.Prefix) {
		if prefix != prefix.Masked() {
			p.At(p.Field(text), "%s has host bits set", *text).Fix("write %s", prefix.Masked()).WarnIf(mayExist)
		}
	}
	noHostBits(&plane.VirtualNetwork.CIDRBlock, network)
	if subnet.IsValid() && subnet.Bits() < network.Bits() {
		plane.subnetOutside(p).WarnIf(mayExist)
	} else {
		noHostBits(&plane.VirtualNetwork.Subnet.CIDRBlock, subnet)
	}
}
