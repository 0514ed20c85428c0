package network

import (
	"net/netip"

	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/cidr"
	"github.com/capz-armguard/armguard/internal/rule"
)

// block is one address range of the network or of a subnet.
type block struct {
	path      *field.Path
	text      string
	prefix    netip.Prefix
	valid     bool
	subnet    string
	isBastion bool
}

func blocks(parent *field.Path, texts []string, subnet string) []block {
	list := make([]block, len(texts))
	for i, text := range texts {
		list[i] = block{path: parent.Child("cidrBlocks").Index(i), text: text, subnet: subnet}
		list[i].prefix, list[i].valid = cidr.Parse(text)
	}
	return list
}

func (n sharedNetwork) ownBlocks() []block {
	return blocks(n.path.Child("vnet"), n.Vnet.CIDRBlocks, "")
}

func (n sharedNetwork) listedBlocks() []block {
	var list []block
	for i, subnet := range n.Subnets {
		list = append(list, blocks(n.subnetPath(i), subnet.CIDRBlocks, subnet.Name)...)
	}
	return list
}

// subnetBlocks includes the bastion's.
func subnetBlocks(cluster *infrav1.AzureCluster) []block {
	list := networkOf(cluster).listedBlocks()
	if bastion := cluster.Spec.BastionSpec.AzureBastion; bastion != nil {
		for _, b := range blocks(bastionPath.Child("subnet"), bastion.Subnet.CIDRBlocks, bastion.Subnet.Name) {
			b.isBastion = true
			list = append(list, b)
		}
	}
	return list
}

func (b block) malformed(p *rule.Pass) *rule.Finding {
	return p.Fault(b.path, b.text, "%.100q is not an address range", b.text).Fix("write it like 10.1.0.0/16")
}

func (b block) outside(p *rule.Pass, ranges []string) *rule.Finding {
	return p.Fault(b.path, b.text, "%s, of subnet %.100q, is not inside the network's %s", b.text, b.subnet, ranges[:min(len(ranges), 5)]).
		Fix("give the subnet a range inside the network, or widen the network")
}

// checkRanges makes CAPZ's own check, and checkSubnetsFit the rest.
func checkRanges(p *rule.Pass, n sharedNetwork) {
	for _, b := range n.ownBlocks() {
		if !b.valid {
			b.malformed(p)
		}
	}
	network, known := cidr.SetOf(n.Vnet.CIDRBlocks...)
	for _, b := range n.listedBlocks() {
		switch {
		case !b.valid:
			b.malformed(p)
		case known && !network.Holds(cidr.Single(b.prefix.Addr())):
			b.outside(p, n.Vnet.CIDRBlocks)
		}
	}
}

func checkSubnetsFit(p *rule.Pass, cluster *infrav1.AzureCluster) {
	ignored, subnets := p.Cluster().NetworkMayExist(), subnetBlocks(cluster)
	for _, b := range append(networkOf(cluster).ownBlocks(), subnets...) {
		if b.valid && b.prefix != b.prefix.Masked() {
			p.Fault(b.path, b.text, "%s has host bits set", b.text).Fix("write %s, or use a longer prefix", b.prefix.Masked()).WarnIf(ignored)
		}
	}
	network, known := cidr.SetOf(cluster.Spec.NetworkSpec.Vnet.CIDRBlocks...)
	for _, b := range subnets {
		if !b.valid && b.isBastion {
			b.malformed(p).WarnIf(ignored)
		} else if b.valid && known && !network.Holds(b.prefix) && (b.isBastion || network.Holds(cidr.Single(b.prefix.Addr()))) {
			b.outside(p, cluster.Spec.NetworkSpec.Vnet.CIDRBlocks).WarnIf(ignored)
		}
	}
}

// checkSubnetsApart reports the narrower range, which is the same one however the list is ordered.
func checkSubnetsApart(p *rule.Pass, cluster *infrav1.AzureCluster) {
	subnets, all, first := subnetBlocks(cluster), cidr.Set{}, map[netip.Prefix]block{}
	for _, b := range subnets {
		if _, seen := all[b.prefix.Masked()]; b.valid && !seen {
			all[b.prefix.Masked()], first[b.prefix.Masked()] = struct{}{}, b
		}
	}
	ignored := p.Cluster().NetworkMayExist()
	for _, b := range subnets {
		if widest, found := all.Widest(b.prefix); found && first[widest].path != b.path {
			other := first[widest]
			p.Fault(b.path, b.text, "%s, of subnet %.100q, overlaps %s, of subnet %.100q", b.text, b.subnet, other.text, other.subnet).
				Fix("give each subnet its own addresses").WarnIf(ignored)
		}
	}
}

func checkClusterRanges(p *rule.Pass, cluster *infrav1.AzureCluster) {
	capi := p.Cluster().CAPI
	if capi == nil {
		return
	}
	pods, services := cidr.RangesOf(capi.Pods...), cidr.RangesOf(capi.Services...)
	for _, b := range subnetBlocks(cluster) {
		report := func(what string, ranges cidr.Ranges) {
			if other, found := ranges.Overlap(b.text); found {
				p.Fault(b.path, b.text, "%s, of subnet %.100q, overlaps the %s range %s of Cluster %q", b.text, b.subnet, what, other, capi.Name).
					Fix("move one of them")
			}
		}
		report("pod", pods)
		report("service", services)
	}
}

func checkRoles(p *rule.Pass, n sharedNetwork) {
	// Without a control plane, CAPZ leaves its subnets alone.
	single := map[infrav1.SubnetRole]bool{infrav1.SubnetCluster: true, infrav1.SubnetControlPlane: n.APIServerLB != nil}
	seen := map[infrav1.SubnetRole]bool{}
	for i, subnet := range n.Subnets {
		if single[subnet.Role] && seen[subnet.Role] {
			p.Fault(n.subnetPath(i).Child("role"), subnet.Role, "an earlier subnet has the role %s too", subnet.Role).Fix("keep one, or give this one the role node")
		}
		seen[subnet.Role] = true
	}
}
