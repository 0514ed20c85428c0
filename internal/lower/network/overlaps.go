package network

import (
	"net/netip"
	"slices"
	"sort"

	"github.com/capz-armguard/armguard/internal/base/cidr"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// SubnetRange is one range of one subnet.
type SubnetRange struct {
	Text   doc.Text
	Prefix netip.Prefix
	Of     *graph.Resource
}

// Overlapping returns a few ranges of a subnet and its siblings that overlap prefix: those that hold it, widest first, and
// then the first inside it.
func Overlapping(subnet *graph.Resource, prefix netip.Prefix) []SubnetRange {
	var wide netip.Prefix
	block := object.BlockOf(prefix)
	if block == wide {
		return rangesOf(subnet.SameOwner(), func(netip.Prefix) bool { return true }).overlapping(prefix)
	}
	var found []SubnetRange
	for _, in := range []netip.Prefix{wide, block} {
		isIn := func(other netip.Prefix) bool { return object.BlockOf(other) == in }
		found = append(found, rangesOf(subnet.InBlock(in), isIn).overlapping(prefix)...)
	}
	return found
}

// subnetRanges is an index of the ranges of some subnets.
type subnetRanges struct {
	// sorted is by address, and the wider range first.
	sorted []SubnetRange
	// byPrefix holds the positions in sorted of the first two subnets with each range. One of those may be the subnet
	// that is being checked, and the other then shows the overlap.
	byPrefix map[netip.Prefix][]int
}

// rangesOf indexes the ranges for which the subnets were picked, once.
func rangesOf(subnets *graph.Siblings, isPicked func(netip.Prefix) bool) *subnetRanges {
	return memo.Get(&subnets.Memo, "ranges", func() *subnetRanges {
		s := &subnetRanges{byPrefix: map[netip.Prefix][]int{}}
		for _, member := range subnets.Members {
			for _, text := range body.Read[Subnet](member).Ranges() {
				if prefix, valid := cidr.Parse(text.Text); valid && isPicked(prefix) {
					s.sorted = append(s.sorted, SubnetRange{Text: text, Prefix: prefix.Masked(), Of: member})
				}
			}
		}
		slices.SortStableFunc(s.sorted, func(a, b SubnetRange) int { return cidr.Compare(a.Prefix, b.Prefix) })
		for i, r := range s.sorted {
			if len(s.byPrefix[r.Prefix]) < 2 {
				s.byPrefix[r.Prefix] = append(s.byPrefix[r.Prefix], i)
			}
		}
		return s
	})
}

func (s *subnetRanges) overlapping(prefix netip.Prefix) []SubnetRange {
	var found []SubnetRange
	for bits := range prefix.Bits() + 1 {
		for _, i := range s.byPrefix[netip.PrefixFrom(prefix.Addr(), bits).Masked()] {
			found = append(found, s.sorted[i])
		}
	}
	next := sort.Search(len(s.sorted), func(i int) bool { return cidr.Compare(s.sorted[i].Prefix, prefix.Masked()) > 0 })
	if next < len(s.sorted) && prefix.Overlaps(s.sorted[next].Prefix) {
		found = append(found, s.sorted[next])
	}
	return found
}
