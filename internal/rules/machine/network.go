package machine

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
)

func checkInterfaces(p *rule.Pass, m *object.Machine) {
	if len(m.NetworkInterfaces) == 0 {
		return
	}
	if m.SubnetName != "" {
		p.Fault(m.Path.Child("subnetName"), m.SubnetName, "subnetName and networkInterfaces exclude each other").Fix("move it into the interface")
	}
	if m.AcceleratedNetworking != nil {
		p.Fault(m.Path.Child("acceleratedNetworking"), "", "acceleratedNetworking and networkInterfaces exclude each other").
			Fix("move it into the interface").WarnIf(m.IsPool)
	}
	for i, nic := range m.NetworkInterfaces {
		if nic.PrivateIPConfigs < 0 { // CAPZ turns 0 into 1.
			p.Fault(m.Path.Child("networkInterfaces").Index(i).Child("privateIPConfigs"), nic.PrivateIPConfigs,
				"an interface cannot have %d IP configurations", nic.PrivateIPConfigs).Fix("use 1 or more").WarnIf(m.IsPool)
		}
	}
}

func checkSubnet(p *rule.Pass, m *object.Machine) {
	var names, nodeSubnets []string
	switch cluster := p.Cluster(); {
	case cluster.SelfManaged != nil:
		for _, subnet := range cluster.SelfManaged.Spec.NetworkSpec.Subnets {
			if names = append(names, subnet.Name); subnet.Role == infrav1.SubnetNode || subnet.Role == infrav1.SubnetCluster {
				nodeSubnets = append(nodeSubnets, subnet.Name)
			}
		}
	case cluster.AKS != nil:
		names = []string{cluster.AKS.Spec.VirtualNetwork.Subnet.Name}
	default:
		return
	}
	known := map[string]bool{}
	for _, name := range names {
		known[strings.ToLower(name)] = true
	}
	check := func(path *field.Path, name string, isFirst bool) {
		if name != "" && !known[strings.ToLower(name)] {
			p.Fault(path, name, "%s has no subnet %.100q", p.Cluster().Holder(), name).
				Fix("%s", suggest.DidYouMean(name, names, "use one of its subnets, or add this one there"))
		} else if name == "" && isFirst && m.IsPool && len(nodeSubnets) > 1 {
			p.Fault(path, "", "%s has %d subnets for nodes, and CAPZ will not pick one", p.Cluster().Holder(), len(nodeSubnets)).
				Fix("name one, such as %q", nodeSubnets[0])
		}
	}
	if len(m.NetworkInterfaces) == 0 {
		check(m.Path.Child("subnetName"), m.SubnetName, true)
	}
	for i, nic := range m.NetworkInterfaces {
		check(m.Path.Child("networkInterfaces").Index(i).Child("subnetName"), nic.SubnetName, i == 0)
	}
}
