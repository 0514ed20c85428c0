package aks

import (
	"fmt"
	"net/netip"
	"slices"

	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	model "github.com/capz-armguard/armguard/internal/lower/aks"
	"github.com/capz-armguard/armguard/internal/lower/network"
)

func subnetRules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "aks-network-range", Severity: rule.Error, Check: onCluster(checkNetworkRanges),
			Summary: "The cluster's subnets are clear of the pod, service and reserved ranges.",
			Doc: "Without a service range AKS uses `10.0.0.0/16`, and no subnet of the network may overlap that. The pod range " +
				"counts with kubenet and overlay mode. An AzureManagedControlPlane's subnet also lies inside its network; what " +
				"CAPZ admits there is only a warning if the network has a resource group of its own, and so may exist already.",
		},
		{
			ID: "aks-subnet-network", Severity: rule.Error, Check: onPool(checkOneNetwork),
			Summary: "All node and pod subnets of a cluster are in one virtual network.",
			Doc:     "Subnets are compared if both are given by ARM ID, or both by name.",
		},
		{
			ID: "aks-subnet-delegation", Severity: rule.Error, Check: onPool(checkNotDelegated),
			Summary: "A node subnet is not delegated to a service.",
			Doc:     "The subnet must be an ASO object that is known.",
		},
		{
			ID: "aks-subnet-capacity", Severity: rule.Error, Check: onPool(checkSubnetCapacity),
			Summary: "A subnet has enough addresses for its pools.",
			Doc: "Azure keeps 5. A node takes one, and with flat Azure CNI one more for each of its `maxPods`, which is 30 by " +
				"default. It is a warning if only autoscaling or the surge of an upgrade needs more, and for a pod subnet with " +
				"fewer than 16 addresses for each node.",
		},
		{
			ID: "aks-subnet-name-length", Severity: rule.Warning, Check: onPool(checkSubnetNames),
			Summary: "In overlay mode, the names of the subnet, its network and their group have at most 63 characters.",
			Doc:     "AKS puts them in labels of the nodes.",
		},
		{
			ID: "aks-api-subnet", Severity: rule.Error, Check: onCluster(checkAPISubnet),
			Summary: "VNet integration on one's own network has a subnet for the API server alone.",
			Doc: "That subnet is a /28 or larger, and holds no nodes. It is a warning if it is not delegated to " +
				"`Microsoft.ContainerService/managedClusters`, since AKS may do that itself.",
		},
	}
}

// nodeSubnetsOf returns each subnet once.
func nodeSubnetsOf(c *cluster) []*model.Subnet {
	var subnets []*model.Subnet
	if c.OwnSubnet != nil {
		subnets = append(subnets, c.OwnSubnet)
	}
	for _, np := range c.Pools {
		if np.Subnet != nil && !slices.ContainsFunc(subnets, func(s *model.Subnet) bool { return s.Key == np.Subnet.Key }) {
			subnets = append(subnets, np.Subnet)
		}
	}
	return subnets
}

func checkNetworkRanges(p *rule.Pass, c *cluster) {
	if plane, isPlane := p.Object.(*infrav1.AzureManagedControlPlane); isPlane {
		checkOwnNetwork(p, plane, c.OwnSubnet.MayExist)
	}
	subnets := nodeSubnetsOf(c)
	for _, subnet := range subnets {
		for _, text := range subnet.Ranges {
			checkSubnetNotReserved(p, c, subnet, text)
		}
	}
	for _, services := range serviceRangesOf(c) {
		checkClearOfSubnets(p, c, services, "service", subnets)
	}
	for _, pods := range podRangesOf(c) {
		checkClearOfSubnets(p, c, pods, "pod", subnets)
	}
}

func checkSubnetNotReserved(p *rule.Pass, c *cluster, subnet *model.Subnet, text doc.Text) {
	reserved, found := overlap(text.Text, reservedRanges...)
	if !found {
		return
	}
	if c.API == model.Managed {
		p.At(text, "the subnet %s overlaps the reserved range %s", text.Text, reserved).
			Fix("give them separate addresses").WarnIf(subnet.MayExist || reserved != linkLocalRange)
	} else {
		p.At(c.Network, "the node subnet %s overlaps the reserved range %s", text.Text, reserved).
			Fix("give the subnet other addresses").Given(text, "the subnet").Keyed(text.Text).Warn()
	}
}

// checkClearOfSubnets reports the first subnet that a pod or service range overlaps.
func checkClearOfSubnets(p *rule.Pass, c *cluster, text doc.Text, use string, subnets []*model.Subnet) {
	prefix, valid := cidr.Parse(text.Text)
	if !valid {
		return
	}
	for _, subnet := range subnets {
		candidates := subnet.Ranges
		if use == "service" && subnet.Resource != nil {
			for _, sibling := range network.Overlapping(subnet.Resource, prefix) {
				candidates = append(slices.Clip(candidates), sibling.Text)
			}
		}
		i := slices.IndexFunc(candidates, func(candidate doc.Text) bool {
			_, overlaps := overlap(candidate.Text, text.Text)
			return overlaps
		})
		if i < 0 {
			continue
		}
		// An AzureManagedControlPlane describes its subnet itself. Any other cluster joins one that others may use too.
		place, other := text, candidates[i]
		if subnet == c.OwnSubnet {
			place, other = other, place
		}
		finding := p.At(place, "the subnet %s overlaps %s", candidates[i].Text, describeRange(text, use)).
			Fix("give them separate addresses").Keyed(candidates[i].Text+use).Given(other, "the other range").
			WarnIf(subnet.MayExist || use == "pod" && !c.Network.UsesPodRange())
		if user := slices.IndexFunc(c.Pools, func(np *pool) bool { return np.Subnet == subnet }); user >= 0 && subnet != c.OwnSubnet {
			finding.Given(c.Pools[user].SubnetReference, "a pool in that network")
		}
		return
	}
}

func checkOneNetwork(p *rule.Pass, np *pool) {
	own := np.Subnet
	if own == nil {
		return
	}
	const remedy = "use subnets of one network"
	if pods := model.SubnetOf(np.PodSubnetReference); pods != nil && pods.InOtherNetworkThan(own) {
		p.At(np.PodSubnetReference, "the pod subnet is in another virtual network than the node subnet").Fix(remedy).Keyed(pods.Key)
	}
	// The cluster is made with a System pool, whose network therefore counts.
	pools := np.Cluster.Pools
	i := slices.IndexFunc(pools, func(other *pool) bool { return other.IsSystem() && other.Subnet != nil })
	if i < 0 {
		i = slices.IndexFunc(pools, func(other *pool) bool { return other.Subnet != nil })
	}
	if i >= 0 && own.InOtherNetworkThan(pools[i].Subnet) {
		p.At(np.SubnetReference, "the subnet is in another virtual network than that of the pool %.100q", pools[i].Name.Text).
			Fix(remedy).Keyed(own.Key).Given(pools[i].SubnetReference, "the other subnet")
	}
}

func checkNotDelegated(p *rule.Pass, np *pool) {
	if np.Subnet == nil {
		return
	}
	for _, delegation := range np.Subnet.Spec.Delegations.Items {
		if service := delegation.Service; service.IsSet() {
			p.At(np.SubnetReference, "the subnet is delegated to %.100q, so it cannot hold nodes", service.Text).
				Fix("use another subnet, or remove the delegation").Keyed(np.Subnet.Key).Given(service, "the delegation")
			return
		}
	}
}

// addressesForEachNode is what a node takes from its subnet. If a setting is unknown, it is the least possible.
func addressesForEachNode(np *pool) int64 {
	pods, isKnown := np.MaxPods.Or(30)
	podsShareSubnet := np.Cluster.Network.IsFlat() && np.PodSubnetReference.IsAbsent()
	if !podsShareSubnet || !isKnown || np.MaxPods.IsOutside(leastPods, mostPods) {
		return 1
	}
	return 1 + pods
}

// usableAddresses leaves out the 5 addresses that Azure reserves in each subnet.
func usableAddresses(prefix netip.Prefix) int64 { return max(int64(1)<<(32-prefix.Bits())-5, 0) }

func checkSubnetCapacity(p *rule.Pass, np *pool) {
	check := func(subnet *model.Subnet, perNode func(*pool) int64, isUncertain bool) {
		if subnet == nil {
			return
		}
		written, prefix, found := subnet.IPv4()
		if !found {
			return
		}
		room := usableAddresses(prefix)
		what := fmt.Sprintf("the subnet %s has %d addresses", prefix, room)
		if finding := checkRoom(p, np, room, perNode, what); finding != nil {
			finding.Fix("use a larger subnet, fewer nodes or a lower maxPods").Given(written, "the subnet").WarnIf(isUncertain || subnet.MayExist)
		}
	}
	check(np.Subnet, func(other *pool) int64 {
		if other.Subnet == nil || other.Subnet.Key != np.Subnet.Key {
			return 0
		}
		return addressesForEachNode(other)
	}, false)
	check(model.SubnetOf(np.PodSubnetReference), func(other *pool) int64 {
		if other.PodSubnetReference.Key() != np.PodSubnetReference.Key() {
			return 0
		}
		return 16
	}, true)
}

func checkSubnetNames(p *rule.Pass, np *pool) {
	if np.Subnet == nil || !np.Cluster.Network.IsOverlay() {
		return
	}
	if i := slices.IndexFunc(np.Subnet.Names, func(name string) bool { return len(name) > 63 }); i >= 0 {
		name := np.Subnet.Names[i]
		p.At(np.SubnetReference, "%.100q has %d characters, too many for a label of the nodes", name, len(name)).Fix("use names of at most 63").Keyed(name)
	}
}

func checkAPISubnet(p *rule.Pass, c *cluster) {
	api := &c.APIServer
	if !api.VNetIntegration.IsOn {
		return
	}
	subnet := model.SubnetOf(api.Subnet)
	for _, np := range c.Pools {
		if np.Subnet != nil && api.Subnet.IsAbsent() {
			p.At(api.Subnet, "VNet integration on one's own network needs a subnet for the API server").Fix("set it").Given(np.SubnetReference, "a node subnet")
			return
		}
		if np.Subnet != nil && subnet != nil && np.Subnet.Key == subnet.Key {
			p.At(api.Subnet, "the API server cannot share a subnet with nodes").Fix("give it a subnet of its own").Given(np.SubnetReference, "the node subnet")
			return
		}
	}
	if subnet == nil {
		return
	}
	if written, prefix, found := subnet.IPv4(); found && prefix.Bits() > 28 {
		p.At(api.Subnet, "the subnet %s is too small for the API server", prefix).Fix("use a /28 or larger").Given(written, "the subnet's range")
	}
	if subnet.Spec.LacksDelegationTo(string(armid.AKSCluster)) {
		p.At(api.Subnet, "the subnet is not delegated to %s", armid.AKSCluster).
			Fix("add that delegation").Keyed("delegation").Given(subnet.Spec.Delegations, "the delegations").WarnIf(!subnet.Spec.Delegations.IsSet())
	}
}
