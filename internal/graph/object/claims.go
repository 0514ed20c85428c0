package object

import (
	"fmt"
	"net/netip"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/base/cidr"
)

// This file splits the ASO objects of one kind and owner by what they claim, such as a priority or some addresses. So an
// object is compared with the few that may clash with it, and not with thousands of siblings.

// claimFields has, for some kinds, the fields in which two siblings must agree to clash. The first that is set counts.
var claimFields = map[schema.GroupKind][]string{
	SecurityRuleKind:   {"priority"},
	RouteKind:          {"addressPrefix"},
	RoleAssignmentKind: {"principalId", "principalIdFromConfig"},
}

// ClaimKey is shared by the siblings that may claim the same as an object. For most kinds that is all of them.
func ClaimKey(a *ASO) Key {
	for _, field := range claimFields[KindOf(a)] {
		if value := a.Spec[field]; value != nil && value != "" {
			return claiming(a, fmt.Sprint(value))
		}
	}
	return SameOwnerKey(a)
}

// BlockOf returns the block of addresses that a range lies in. All ranges that are larger than a block get the zero Prefix.
func BlockOf(prefix netip.Prefix) netip.Prefix {
	// A block has room for at most 128 of Azure's smallest subnets.
	bits := 22
	if prefix.Addr().Is6() {
		bits = 60
	}
	if prefix.Bits() < bits {
		return netip.Prefix{}
	}
	return netip.PrefixFrom(prefix.Addr(), bits).Masked()
}

// BlockKey is shared by the siblings of a subnet that have a range in a block.
func BlockKey(subnet *ASO, block netip.Prefix) Key { return claiming(subnet, block.String()) }

// claimKeys has no key twice.
func claimKeys(a *ASO) []Key {
	if KindOf(a) != SubnetKind {
		return []Key{ClaimKey(a)}
	}
	var keys []Key
	seen := cidr.Set{}
	for _, text := range append(listAt[string](a.Spec, "addressPrefixes"), at[string](a.Spec, "addressPrefix")) {
		prefix, isValid := cidr.Parse(text)
		if _, isSeen := seen[BlockOf(prefix)]; isValid && !isSeen {
			seen[BlockOf(prefix)] = struct{}{}
			keys = append(keys, BlockKey(a, BlockOf(prefix)))
		}
	}
	return keys
}

func claiming(a *ASO, claim string) Key {
	key := SameOwnerKey(a)
	if key.Name != "" {
		key.Name = "claim/" + claim + "/" + key.Name
	}
	return key
}
