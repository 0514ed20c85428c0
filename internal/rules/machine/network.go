package machine

import (
	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func checkInterfaces(p *rule.Pass, m *object.Machine) {
	if len(m.NetworkInterfaces) == 0 {
		return
	}
	if m.SubnetName != "" {
		p.Report(m.Path.Child("subnetName"), m.SubnetName, "subnetName and networkInterfaces exclude each other").Fix("move it into the interface")
	}
	if m.AcceleratedNetworking != nil {
		p.Report(m.Path.Child("acceleratedNetworking"), "", "acceleratedNetworking and networkInterfaces exclude each other").
			Fix("move it into the interface").WarnIf(m.IsPool)
	}
	for i, nic := range m.NetworkInterfaces {
		if nic.PrivateIPConfigs < 0 { // CAPZ turns 0 into 1.
			p.Report(m.Path.Child("networkInterfaces").Index(i).Child("privateIPConfigs"), nic.PrivateIPConfigs,
				"an interface cannot have %d IP configurations", nic.PrivateIPConfigs).Fix("use 1 or more").WarnIf(m.IsPool)
		}
	}
}

// maxCandidates bounds the search for a near name, which is made for each wrong one.
const maxCandidates = 256

func checkSubnet(p *rule.Pass, m *object.Machine) {
	subnets := p.Cluster().Subnets()
	if subnets == nil {
		return
	}
	var candidates []string
	if len(subnets.All) <= maxCandidates {
		candidates = subnets.All
	}
	check := func(path *fieldpath.Path, name string, isFirst bool) {
		if name != "" && !subnets.Has(name) {
			p.Report(path, name, "%s has no subnet %.100q", p.Cluster().Holder(), name).
				Fix("%s", suggest.DidYouMean(name, candidates, "use one of its subnets, or add this one there"))
		} else if name == "" && isFirst && m.IsPool && len(subnets.ForNodes) > 1 {
			p.Report(path, "", "%s has %d subnets for nodes, and CAPZ will not pick one", p.Cluster().Holder(), len(subnets.ForNodes)).
				Fix("name one, such as %q", subnets.ForNodes[0])
		}
	}
	if len(m.NetworkInterfaces) == 0 {
		check(m.Path.Child("subnetName"), m.SubnetName, true)
	}
	for i, nic := range m.NetworkInterfaces {
		check(m.Path.Child("networkInterfaces").Index(i).Child("subnetName"), nic.SubnetName, i == 0)
	}
}
