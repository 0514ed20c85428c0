package network

import (
	"net/netip"
	"slices"
	"sort"

	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// Subnets is the ranges of all the subnets of one network.
type Subnets struct {
	// Sorted is by address, and the wider range first.
	Sorted []SubnetRange
	// byPrefix holds the positions in Sorted of the first two subnets with each range. One of those may be the subnet
	// that is being checked, and the other then shows the overlap.
	byPrefix map[netip.Prefix][]int
}

// SubnetRange is one range of one subnet.
type SubnetRange struct {
	Text   doc.Text
	Prefix netip.Prefix
	Of     *graph.Resource
}

// SubnetsOf indexes a family of subnets, once. The family may be nil.
func SubnetsOf(family *graph.Family) *Subnets {
	if family == nil {
		return &Subnets{}
	}
	return memo.Get(&family.Memo, "subnets", func() *Subnets {
		s := &Subnets{byPrefix: map[netip.Prefix][]int{}}
		for _, member := range family.Members {
			for _, text := range body.Read[Subnet](member).Ranges() {
				if prefix, valid := cidr.Parse(text.Text); valid {
					s.Sorted = append(s.Sorted, SubnetRange{Text: text, Prefix: prefix.Masked(), Of: member})
				}
			}
		}
		slices.SortStableFunc(s.Sorted, func(a, b SubnetRange) int { return cidr.Compare(a.Prefix, b.Prefix) })
		for i, r := range s.Sorted {
			if len(s.byPrefix[r.Prefix]) < 2 {
				s.byPrefix[r.Prefix] = append(s.byPrefix[r.Prefix], i)
			}
		}
		return s
	})
}

// Overlapping returns a few ranges that overlap prefix: those that hold it, widest first, and then the first inside it.
func (s *Subnets) Overlapping(prefix netip.Prefix) []SubnetRange {
	var found []SubnetRange
	for bits := range prefix.Bits() + 1 {
		for _, i := range s.byPrefix[netip.PrefixFrom(prefix.Addr(), bits).Masked()] {
			found = append(found, s.Sorted[i])
		}
	}
	next := sort.Search(len(s.Sorted), func(i int) bool { return cidr.Compare(s.Sorted[i].Prefix, prefix.Masked()) > 0 })
	if next < len(s.Sorted) && prefix.Overlaps(s.Sorted[next].Prefix) {
		found = append(found, s.Sorted[next])
	}
	return found
}
