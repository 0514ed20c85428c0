package ids

import (
	"cmp"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/lower/idfields"
)

func checkIgnored(p *rule.Pass, v idfields.Value) {
	if v.Route == idfields.Dropped {
		p.At(valueOf(p, v), "CAPZ never sends this field to Azure, so the disk will not use this encryption set").
			Fix("remove it, or set the disk's managedDisk.diskEncryptionSet")
		return
	}
	if v.Route != idfields.ByName || v.ID == nil || !v.Accepts(v.ID.Type) {
		return
	}
	name := v.Match.Sibling("name")
	if name == "" {
		p.At(valueOf(p, v), "CAPZ ignores this ID and, with no name beside it, will attach no such resource").
			Fix("set the name, or remove the ID")
		return
	}

	cluster := p.Cluster()
	placement := cluster.Placement()
	group := placement.NetworkGroup
	if v.FoundIn == idfields.ClusterGroup {
		group = placement.Group
	}
	group = cmp.Or(group, v.ID.Group)
	names := []string{name}
	if v.ID.Type.Is(armid.Subnet) {
		names = []string{cluster.SelfManaged.Spec.NetworkSpec.Vnet.Name, name}
	}
	// What is not known cannot disagree.
	used := armid.Format(cmp.Or(placement.Subscription, v.ID.Subscription), group, v.Types[0], names...)
	if !armid.SameName(used, v.ID.String()) {
		p.At(valueOf(p, v), "CAPZ ignores this ID and will use, or create, %q instead",
			armid.Format(cmp.Or(placement.Subscription, "{CAPZ's subscription}"), group, v.Types[0], names...)).
			Fix("make the name and resource group agree with the ID, or remove it; CAPZ looks in no other subscription")
	}
}
