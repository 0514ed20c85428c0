package network

import (
	"net/netip"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// block is one address range of the network or of a subnet.
type block struct {
	path      *fieldpath.Path
	text      string
	prefix    netip.Prefix
	valid     bool
	subnet    string
	isBastion bool
}

func blocks(parent *fieldpath.Path, texts []string, subnet string) []block {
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

// isSameAs is also true for the bastion's subnet and its entry in the list of subnets.
func (b block) isSameAs(other block) bool {
	return b.path == other.path || b.isBastion != other.isBastion && armid.SameName(b.subnet, other.subnet)
}

func (b block) malformed(p *rule.Pass) *rule.Finding {
	return p.Report(b.path, b.text, "%.100q is not an address range", b.text).Fix("write it like 10.1.0.0/16")
}

func (b block) outside(p *rule.Pass, n sharedNetwork) *rule.Finding {
	ranges := n.Vnet.CIDRBlocks
	return p.Report(b.path, b.text, "%s, of subnet %.100q, is not inside the network's %s", b.text, b.subnet, ranges[:min(len(ranges), 5)]).
		Fix("give the subnet a range inside the network, or widen the network").
		See(p.Value().At(n.path.Child("vnet", "cidrBlocks")), "the network's ranges")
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
			b.outside(p, n)
		}
	}
}

func checkSubnetsFit(p *rule.Pass, cluster *infrav1.AzureCluster) {
	doubts := doubtsOf(p, cluster)
	subnets := subnetBlocks(cluster)
	for _, b := range append(networkOf(cluster).ownBlocks(), subnets...) {
		if b.valid && b.prefix != b.prefix.Masked() {
			p.Report(b.path, b.text, "%s has host bits set", b.text).Fix("write %s, or use a longer prefix", b.prefix.Masked()).WarnIf(doubts.aboutAll)
		}
	}
	network, known := cidr.SetOf(cluster.Spec.NetworkSpec.Vnet.CIDRBlocks...)
	for _, b := range subnets {
		switch {
		case !b.valid && b.isBastion:
			b.malformed(p).WarnIf(doubts.aboutAll)
		case !b.valid, !known, network.Holds(b.prefix):
		// checkRanges reports a listed subnet that starts outside the network.
		case b.isBastion, network.Holds(cidr.Single(b.prefix.Addr())):
			b.outside(p, networkOf(cluster)).WarnIf(doubts.about(b.path, networkPath.Child("vnet", "cidrBlocks")))
		}
	}
}

// checkSubnetsApart reports the narrower range, which is the same one however the list is ordered.
func checkSubnetsApart(p *rule.Pass, cluster *infrav1.AzureCluster) {
	doubts := doubtsOf(p, cluster)
	subnets := subnetBlocks(cluster)
	all := cidr.Set{}
	first := map[netip.Prefix]block{}
	for _, b := range subnets {
		if _, seen := all[b.prefix.Masked()]; b.valid && !seen {
			all[b.prefix.Masked()] = struct{}{}
			first[b.prefix.Masked()] = b
		}
	}
	for _, b := range subnets {
		if widest, found := all.Widest(b.prefix); found && !first[widest].isSameAs(b) {
			other := first[widest]
			value := b.text
			if b.isBastion != other.isBastion {
				value += " " + b.subnet + " " + other.subnet // With the same name they would be one subnet.
			}
			p.Report(b.path, value, "%s, of subnet %.100q, overlaps %s, of subnet %.100q", b.text, b.subnet, other.text, other.subnet).
				Fix("give each subnet its own addresses").WarnIf(doubts.about(b.path, other.path)).See(p.Graph.ValueOf(cluster).At(other.path), "the other subnet")
		}
	}
}

func checkClusterRanges(p *rule.Pass, cluster *infrav1.AzureCluster) {
	capi := p.Cluster().CAPI
	if capi == nil {
		return
	}
	pods := cidr.RangesOf(capi.Pods...)
	services := cidr.RangesOf(capi.Services...)
	for _, b := range subnetBlocks(cluster) {
		report := func(what, field string, ranges cidr.Ranges) {
			if other, found := ranges.Overlap(b.text); found {
				p.Report(b.path, b.text, "%s, of subnet %.100q, overlaps the %s range %s of Cluster %q", b.text, b.subnet, what, other, capi.Name).
					Fix("move one of them").See(p.Graph.ValueOf(capi).At(fieldpath.New("spec", "clusterNetwork", field)), "the "+what+" range")
			}
		}
		report("pod", "pods", pods)
		report("service", "services", services)
	}
}

func checkRoles(p *rule.Pass, n sharedNetwork) {
	// Without a control plane, CAPZ leaves its subnets alone.
	single := map[infrav1.SubnetRole]bool{infrav1.SubnetCluster: true, infrav1.SubnetControlPlane: n.APIServerLB != nil}
	first := map[infrav1.SubnetRole]*fieldpath.Path{}
	for i, subnet := range n.Subnets {
		path := n.subnetPath(i).Child("role")
		if first[subnet.Role] == nil {
			first[subnet.Role] = path
		} else if single[subnet.Role] {
			p.Report(path, subnet.Role, "an earlier subnet has the role %s too", subnet.Role).
				Fix("keep one, or give this one the role node").See(p.Value().At(first[subnet.Role]), "the earlier subnet")
		}
	}
}
