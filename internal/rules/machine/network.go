package machine

import (
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

func checkInterfaces(p *rule.Pass, m *object.Machine) {
	if !rule.HasItems(p, m.NetworkInterfaces) {
		return
	}
	if m.SubnetName != "" {
		p.At(p.Field(&m.SubnetName), "subnetName and networkInterfaces exclude each other").Fix("move it into the interface")
	}
	if m.AcceleratedNetworking != nil {
		p.At(p.Field(&m.AcceleratedNetworking), "acceleratedNetworking and networkInterfaces exclude each other").
			Fix("move it into the interface").WarnIf(m.IsPool).Keyed("")
	}
	for i := range m.NetworkInterfaces {
		if nic := &m.NetworkInterfaces[i]; nic.PrivateIPConfigs < 0 { // CAPZ turns 0 into 1.
			p.At(p.Field(&nic.PrivateIPConfigs),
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
	check := func(field *string, isFirst bool) {
		if name := *field; name != "" && !subnets.Has(name) {
			p.At(p.Field(field), "%s has no subnet %.100q", p.Cluster().DefiningKey(), name).
				Fix("%s", suggest.DidYouMean(name, candidates, "use one of its subnets, or add this one there")).RestingOn(unknownSubnetName(p))
		} else if name == "" && isFirst && m.IsPool && len(subnets.ForNodes) > 1 {
			p.At(p.Field(field), "%s has %d subnets for nodes, and CAPZ will not pick one", p.Cluster().DefiningKey(), len(subnets.ForNodes)).
				Fix("name one, such as %q", subnets.ForNodes[0]).RestingOn(p.Field(&m.NetworkInterfaces))
		}
	}
	if len(m.NetworkInterfaces) == 0 {
		check(&m.SubnetName, true)
	}
	for i := range m.NetworkInterfaces {
		check(&m.NetworkInterfaces[i].SubnetName, i == 0)
	}
}

// unknownSubnetName returns one of subnetNames that is not known, or the zero value. A cluster may have thousands.
func unknownSubnetName(p *rule.Pass) doc.Value {
	return memo.Get(&p.Cluster().Memo, "unknown subnet name", func() (unknown doc.Value) {
		for _, name := range subnetNames(p) {
			value := name.AsValue()
			if value.HoldsVariable() {
				return value
			}
			if unknown.Document == nil && value.Why().Note != "" {
				unknown = value
			}
		}
		return unknown
	})
}

// subnetNames returns the fields that name the subnets of the cluster.
func subnetNames(p *rule.Pass) []doc.Valued {
	if plane := p.Cluster().AKS; plane != nil {
		return []doc.Valued{p.FieldOf(plane, &plane.Spec.VirtualNetwork.Subnet.Name)}
	}
	cluster := p.Cluster().SelfManaged
	if cluster == nil {
		return nil
	}
	return rule.InEach(p, cluster, cluster.Spec.NetworkSpec.Subnets, func(s *infrav1.SubnetSpec) any { return &s.Name })
}
