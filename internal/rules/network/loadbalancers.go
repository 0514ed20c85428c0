package network

import (
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
)

const maxOutboundFrontends = 16

func checkAPIServerLB(p *rule.Pass, n sharedNetwork) {
	lb, path := n.APIServerLB, n.path.Child("apiServerLB")
	if lb == nil {
		return
	}
	if lb.SKU != infrav1.SKUStandard {
		p.Report(path.Child("sku"), lb.SKU, "CAPZ does not support the SKU %.100q", lb.SKU).Fix("use Standard")
	}
	checkIdleTimeout(p, path, lb)
	if lb.Type != infrav1.Public && lb.Type != infrav1.Internal {
		p.Report(path.Child("type"), lb.Type, "%.100q is not a type of load balancer", lb.Type).Fix("use Public or Internal")
	} else if !n.isTemplate {
		checkFrontends(p, n, path)
	}
}

func checkFrontends(p *rule.Pass, n sharedNetwork, path *fieldpath.Path) {
	lb := n.APIServerLB
	var public, private []int
	for i, frontend := range lb.FrontendIPs {
		if frontend.PublicIP != nil {
			public = append(public, i)
		}
		if frontend.PrivateIPAddress != "" {
			private = append(private, i)
		}
	}
	frontends := path.Child("frontendIPs")
	checkPrivateIP := func(i int) {
		check := addressCheck(p, "the control plane's subnet", controlPlaneSubnet(n.NetworkSpec).CIDRBlocks)
		check(frontends.Index(i).Child("privateIP"), lb.FrontendIPs[i].PrivateIPAddress)
	}

	switch lb.Type {
	case infrav1.Public:
		if len(public) != 1 {
			p.Report(frontends, len(public), "a public API server has one public IP, not %d", len(public)).Fix("give exactly one frontend a publicIP")
		}
		if count := ptr.Deref(lb.FrontendIPsCount, 1); count != 1 {
			p.Report(path.Child("frontendIPsCount"), count, "a public API server has one frontend, not %d", count).Fix("remove the count")
		}
		if len(private) > 0 {
			checkPrivateIP(private[len(private)-1])
		}
	case infrav1.Internal:
		for _, i := range public {
			p.Report(frontends.Index(i).Child("publicIP"), "", "an internal API server has no public IP").Fix("remove it, or set type to Public")
		}
		if len(private) != 1 || private[0] != 0 {
			p.Report(frontends, private, "an internal API server has one private IP, on its first frontend").Fix("give that one, and no other, a privateIP")
		} else {
			checkPrivateIP(0)
		}
	}
}

func checkOutboundLBs(p *rule.Pass, network sharedNetwork) {
	lb := network.NodeOutboundLB
	path := network.path.Child("nodeOutboundLB")
	if lb != nil && defaults.HasIPv6Nodes(network.NetworkSpec) {
		checkOutboundLimits(p, path, lb)
	} else if lb != nil && *lb.FrontendIPsCount < 0 {
		p.Report(path.Child("frontendIPsCount"), *lb.FrontendIPsCount, "the count is negative").Fix("use 0 or more")
	}

	lb = network.ControlPlaneOutboundLB
	path = network.path.Child("controlPlaneOutboundLB")
	switch {
	case lb == nil || network.APIServerLB == nil:
	case network.APIServerLB.Type == infrav1.Public:
		p.Report(path, "", "a public API server's load balancer carries the control plane's outbound traffic too").Fix("remove controlPlaneOutboundLB")
	default:
		checkOutboundLimits(p, path, lb)
	}
}

func checkOutboundLimits(p *rule.Pass, path *fieldpath.Path, lb *infrav1.LoadBalancerSpec) {
	p.Between(path.Child("frontendIPsCount"), int(*lb.FrontendIPsCount), 0, maxOutboundFrontends, "")
	checkIdleTimeout(p, path, lb)
}

func checkIdleTimeout(p *rule.Pass, path *fieldpath.Path, lb *infrav1.LoadBalancerSpec) {
	p.Between(path.Child("idleTimeoutInMinutes"), int(*lb.IdleTimeoutInMinutes), 4, 30, "minutes")
}
