package graph

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

// Subnets are the names of a cluster's subnets.
type Subnets struct {
	All, ForNodes []string
	lowerCase     sets.Set[string]
}

// Has ignores letter case, as Azure does.
func (s *Subnets) Has(name string) bool { return s.lowerCase.Has(strings.ToLower(name)) }

// Subnets returns nil if the cluster's network is not known.
func (c *Cluster) Subnets() *Subnets {
	return memo.Get(&c.Memo, "subnets", c.listSubnets)
}

func (c *Cluster) listSubnets() *Subnets {
	s := &Subnets{lowerCase: sets.New[string]()}
	switch {
	case c.SelfManaged != nil:
		for _, subnet := range c.SelfManaged.Spec.NetworkSpec.Subnets {
			s.All = append(s.All, subnet.Name)
			if subnet.Role == infrav1.SubnetNode || subnet.Role == infrav1.SubnetCluster {
				s.ForNodes = append(s.ForNodes, subnet.Name)
			}
		}
	case c.AKS != nil:
		s.All = []string{c.AKS.Spec.VirtualNetwork.Subnet.Name}
	default:
		return nil
	}
	for _, name := range s.All {
		s.lowerCase.Insert(strings.ToLower(name))
	}
	return s
}
