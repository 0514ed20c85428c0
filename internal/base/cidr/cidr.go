// Package cidr compares address ranges in time that does not grow with the square of their number.
package cidr

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
)

// Parse reads a range exactly as leniently as CAPZ does. Host bits are kept.
func Parse(text string) (netip.Prefix, bool) {
	ip, network, err := net.ParseCIDR(text)
	if err != nil {
		return netip.Prefix{}, false
	}
	address, _ := netip.AddrFromSlice(ip)
	ones, size := network.Mask.Size()
	if size == 8*net.IPv4len {
		address = address.Unmap()
	}
	return netip.PrefixFrom(address, ones), true
}

// ParseAddress reads one address as a range of its own.
func ParseAddress(text string) (netip.Prefix, bool) {
	address, ok := netip.AddrFromSlice(net.ParseIP(text))
	return Single(address.Unmap()), ok
}

// Single is the range that holds only address.
func Single(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, address.BitLen()) }

// Set is a set of ranges without host bits.
type Set map[netip.Prefix]struct{}

// SetOf parses ranges, and reports whether all were valid.
func SetOf(texts ...string) (set Set, allValid bool) {
	set, allValid = Set{}, true
	for _, text := range texts {
		if prefix, ok := Parse(text); ok {
			set[prefix.Masked()] = struct{}{}
		} else {
			allValid = false
		}
	}
	return set, allValid
}

// Widest returns the widest member that holds all of prefix. Two ranges overlap only if one holds the other.
func (s Set) Widest(prefix netip.Prefix) (netip.Prefix, bool) {
	for bits := range prefix.Bits() + 1 {
		outer := netip.PrefixFrom(prefix.Addr(), bits).Masked()
		if _, found := s[outer]; found {
			return outer, true
		}
	}
	return netip.Prefix{}, false
}

// Holds reports whether one member holds all of prefix.
func (s Set) Holds(prefix netip.Prefix) bool {
	_, found := s.Widest(prefix)
	return found
}

// Ranges are prepared for many questions about overlaps.
type Ranges struct {
	set     Set
	sorted  []netip.Prefix
	written map[netip.Prefix]string
}

// RangesOf leaves out what is not a range.
func RangesOf(texts ...string) Ranges {
	r := Ranges{set: Set{}, written: map[netip.Prefix]string{}}
	for _, text := range texts {
		if prefix, valid := Parse(text); valid {
			masked := prefix.Masked()
			r.set[masked] = struct{}{}
			r.written[masked] = text
			r.sorted = append(r.sorted, masked)
		}
	}
	slices.SortFunc(r.sorted, Compare)
	return r
}

// Compare orders ranges by address, and puts the wider first.
func Compare(a, b netip.Prefix) int { return cmp.Or(a.Addr().Compare(b.Addr()), a.Bits()-b.Bits()) }

// Overlap returns, as it was written, a range that overlaps text.
func (r Ranges) Overlap(text string) (string, bool) {
	prefix, valid := Parse(text)
	if !valid || len(r.sorted) == 0 {
		return "", false
	}
	if outer, found := r.set.Widest(prefix); found {
		return r.written[outer], true
	}
	if next, _ := slices.BinarySearchFunc(r.sorted, prefix.Masked(), Compare); next < len(r.sorted) && prefix.Overlaps(r.sorted[next]) {
		return r.written[r.sorted[next]], true
	}
	return "", false
}
