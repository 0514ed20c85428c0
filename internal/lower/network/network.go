// Package network is the model of ASO's virtual networks and subnets, which rules on networks and on AKS both read.
package network

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// Network is a virtual network.
type Network struct {
	body.Field
	Location body.Text            `body:"location"`
	Ranges   body.List[body.Text] `body:"addressSpace.addressPrefixes"`
}

// Set returns the network's ranges, and whether it has some and all are known and well-formed.
func (n *Network) Set() (cidr.Set, bool) {
	set, allValid := cidr.SetOf(Values(n.Ranges.Items)...)
	return set, allValid && len(set) > 0
}

// Subnet is a part of a virtual network.
type Subnet struct {
	body.Field
	Name          body.Text             `body:"azureName"`
	Prefix        body.Text             `body:"addressPrefix"`
	Prefixes      body.List[body.Text]  `body:"addressPrefixes"`
	Delegations   body.List[Delegation] `body:"delegations"`
	SecurityGroup body.Reference        `body:"networkSecurityGroup.reference"`
	RouteTable    body.Reference        `body:"routeTable.reference"`
	NATGateway    body.Reference        `body:"natGateway.reference"`
}

// Delegation gives a subnet to one service.
type Delegation struct {
	Service body.Text `body:"serviceName"`
}

// Ranges returns those that are known, from either field. CAPZ writes the first into both.
func (s *Subnet) Ranges() []body.Text {
	var ranges []body.Text
	if s.Prefix.IsSet() {
		ranges = append(ranges, s.Prefix)
	}
	for _, text := range s.Prefixes.Items {
		if text.IsSet() && text.Value != s.Prefix.Value {
			ranges = append(ranges, text)
		}
	}
	return ranges
}

// LacksDelegationTo reports whether the subnet is known not to be delegated to a service.
func (s *Subnet) LacksDelegationTo(service string) bool {
	mayBeIt := func(d Delegation) bool { return !d.Service.IsNot(service) }
	return s.Delegations.IsKnown() && !slices.ContainsFunc(s.Delegations.Items, mayBeIt)
}

// Values returns the texts, with an empty one for each that is not set.
func Values(texts []body.Text) []string {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = text.Value
	}
	return values
}
