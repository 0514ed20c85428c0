package subscription

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// machines are those that one request asks for: one by itself, a scale set, or a pool of AKS.
type machines struct {
	sent.Request
	// profile is the name of a pool that is written inside its cluster.
	profile doc.Text
	// settings has the storage profile and the like, or all of a pool of AKS.
	settings doc.Value

	location, size, priority doc.Text
	zones                    doc.List[doc.Text]
	count                    doc.Int
}

func textAt(v doc.Value, name string, more ...string) (text doc.Text) {
	text.Fill(v.Get(name, more...))
	return text
}

func switchAt(v doc.Value, name string, more ...string) (on doc.Bool) {
	on.Fill(v.Get(name, more...))
	return on
}

func numberAt(v doc.Value, name string, more ...string) (n doc.Int) {
	n.Fill(v.Get(name, more...))
	return n
}

func itemsAt(v doc.Value, name string, more ...string) []doc.Value {
	list, items := doc.As[[]any](v.Get(name, more...))
	values := make([]doc.Value, len(items))
	for i := range items {
		values[i] = list.Index(i)
	}
	return values
}

// machinesOf leaves out a machine that has been made, since it is never sent again.
func machinesOf(p *rule.Pass) []*machines {
	return memo.Get(&p.Memo, "machines that are sent", func() (all []*machines) {
		if machine, isMachine := p.Object.(*infrav1.AzureMachine); isMachine && ptr.Deref(machine.Spec.ProviderID, "") != "" {
			return nil
		}
		for _, r := range placed(p) {
			switch {
			case r.Type.Is(armid.VirtualMachine):
				all = append(all, virtualMachine(r))
			case r.Type.Is(armid.ScaleSet):
				all = append(all, scaleSet(r))
			case r.Type.Is(armid.AgentPool):
				all = append(all, agentPool(r, r.Body().Get("properties")))
			case r.Type.Is(armid.AKSCluster):
				all = append(all, profilesOf(r)...)
			}
		}
		return all
	})
}

func virtualMachine(r sent.Request) *machines {
	m := &machines{Request: r, settings: r.Body().Get("properties"), location: r.Location()}
	m.size, m.priority = textAt(m.settings, "hardwareProfile", "vmSize"), textAt(m.settings, "priority")
	m.zones.Fill(r.Body().Get("zones"))
	return m
}

func scaleSet(r sent.Request) *machines {
	m := &machines{Request: r, settings: r.Body().Get("properties", "virtualMachineProfile"), location: r.Location()}
	m.size, m.count, m.priority = r.Text("sku", "name"), numberAt(r.Body(), "sku", "capacity"), textAt(m.settings, "priority")
	if m.size.Is("Mix") {
		m.size = doc.Text{} // Azure picks among several.
	}
	m.zones.Fill(r.Body().Get("zones"))
	return m
}

func agentPool(r sent.Request, settings doc.Value) *machines {
	m := &machines{Request: r, settings: settings, location: r.Location()}
	m.size, m.count, m.priority = textAt(settings, "vmSize"), numberAt(settings, "count"), textAt(settings, "scaleSetPriority")
	if m.count.IsAbsent() {
		m.count = numberAt(settings, "minCount")
	}
	m.zones.Fill(settings.Get("availabilityZones"))
	return m
}

// profilesOf leaves out the pools that CAPZ takes from other objects, which have requests of their own.
func profilesOf(cluster sent.Request) (all []*machines) {
	if cluster.ASO == nil {
		return nil
	}
	for _, profile := range itemsAt(cluster.Body(), "properties", "agentPoolProfiles") {
		if written := profile.Place().Object; written != nil && object.KeyOf(written) == cluster.Node.Key() {
			pool := agentPool(cluster, profile)
			pool.profile = textAt(profile, "name")
			all = append(all, pool)
		}
	}
	return all
}

func onMachines(check func(*rule.Pass, *machines)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, m := range machinesOf(p) {
			check(p, m)
		}
	}
}

func (m *machines) isOfAKS() bool { return m.Type.Is(armid.AgentPool) || m.Type.Is(armid.AKSCluster) }

// isOfCAPZ is set where CAPZ has demands of its own on a size.
func (m *machines) isOfCAPZ() bool { return m.ASO == nil && !m.isOfAKS() }

// region is empty if it is not known.
func (m *machines) region() string { return regionOf(m.location) }

func regionOf(location doc.Text) string {
	if strings.ContainsAny(location.Text, "${") {
		return ""
	}
	return facts.Plain(location.Text)
}

// zoneNames are sorted. They leave out what is not known.
func (m *machines) zoneNames() (names []string) {
	for _, zone := range m.zones.Items {
		if zone.IsSet() {
			names = append(names, zone.Text)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// running returns the machines as Azure has them, and whether it does.
func (m *machines) running() (facts.Pool, bool) { return poolIn(m.Existing(), m.Type, m.profile.Text) }

// poolIn takes the name of a profile if the resource is a cluster.
func poolIn(existing facts.Fact[facts.Resource], t armid.Type, profile string) (facts.Pool, bool) {
	if existing.Problem != nil {
		return facts.Pool{}, false
	}
	switch found := existing.Value; {
	case t.Is(armid.ScaleSet):
		return facts.Pool{Size: found.SKU.Name, Count: found.SKU.Capacity}, true
	case t.Is(armid.VirtualMachine):
		return facts.Pool{Size: found.Properties.Hardware.Size, Count: 1}, true
	case t.Is(armid.AgentPool):
		return found.Properties.Pool, true
	default:
		for _, pool := range found.Properties.Pools {
			if strings.EqualFold(profile, pool.Name) {
				return pool.Pool, true
			}
		}
	}
	return facts.Pool{}, false
}

// mayRunSize reports whether Azure has the machines in the size that is asked for, or may have them unseen.
func (m *machines) mayRunSize() bool {
	pool, exists := m.running()
	return exists && m.size.Is(pool.Size) || m.MayExistUnseen()
}
