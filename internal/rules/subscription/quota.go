package subscription

import (
	"strings"
	"sync"

	"k8s.io/utils/ptr"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// quota is one of a subscription in a region.
type quota struct{ subscription, namespace, region, name string }

func (q quota) key() string { return strings.ToLower(q.subscription + " " + q.region + " " + q.name) }

// claim is what one request takes of a quota. It keeps no body, since those of a whole fleet are added up.
type claim struct {
	quota
	by      object.Key
	request string
	// Of its count, each takes so much of the quota.
	count, each int64
	// existing says how many Azure has already. That takes a question, which is not asked of what fits anyway.
	existing func() int64
}

func (c *claim) pending() int64 { return max(c.count-c.existing(), 0) }

// claimed is a claim of the node that is checked.
type claimed struct {
	*claim
	of sent.Request
	// machines is nil for a network resource.
	machines *machines
}

// The quotas of vCPUs that are not a family's.
const regionalQuota, spotQuota = "cores", "lowPriorityCores"

// networkQuotas has the names of those that count a type's resources.
var networkQuotas = map[armid.Type]string{
	armid.ApplicationGateway: "ApplicationGateways", armid.LoadBalancer: "LoadBalancers", armid.NATGateway: "NatGateways",
	armid.NetworkInterface: "NetworkInterfaces", armid.PrivateEndpoint: "PrivateEndpoints", armid.PublicIP: "PublicIPAddresses",
	armid.PublicIPPrefix: "PublicIpPrefixes", armid.RouteTable: "RouteTables", armid.SecurityGroup: "NetworkSecurityGroups",
	armid.VirtualNetwork: "VirtualNetworks",
}

func claimsOf(p *rule.Pass) (all []claimed) {
	add := func(r sent.Request, m *machines, q quota, count, each int64, existing func() int64) {
		if count > 0 && each > 0 {
			own := &claim{quota: q, by: p.Key(), request: r.Address(), count: count, each: each, existing: sync.OnceValue(existing)}
			if m != nil {
				own.request += " " + m.profile.Text
			}
			all = append(all, claimed{claim: own, of: r, machines: m})
		}
	}
	for _, m := range machinesOf(p) {
		size := m.offered().Value
		if size == nil {
			continue
		}
		names := []string{regionalQuota, size.Family}
		if m.priority.Is("Spot", "Low") {
			names = []string{spotQuota}
		}
		count, existing := m.wanted()
		for _, name := range names {
			add(m.Request, m, quota{subscription: m.Subscription, namespace: facts.Compute, region: m.region(), name: name}, count, size.VCPUs(), existing)
		}
	}
	for _, r := range placed(p) {
		for _, name := range networkQuotasOf(r) {
			count, existing := wantedOf(r)
			add(r, nil, quota{subscription: r.Subscription, namespace: facts.Network, region: regionOf(r.Location()), name: name}, count, 1, existing)
		}
	}
	return all
}

func networkQuotasOf(r sent.Request) []string {
	for t, name := range networkQuotas {
		switch {
		case !r.Type.Is(t) || regionOf(r.Location()) == "":
		case t == armid.PublicIP && r.Text("sku", "name").Is("Standard") && r.Text("properties", "publicIPAddressVersion").IsOrDefaultsTo("IPv4"):
			return []string{name, "IPv4StandardSkuPublicIpAddresses", "StandardSkuPublicIpAddresses"}
		case t == armid.LoadBalancer && r.Text("sku", "name").Is("Standard"):
			return []string{name, "StandardSkuLoadBalancers"}
		default:
			return []string{name}
		}
	}
	return nil
}

// wantedOf returns how many resources a request stands for, and how to count those that are there.
func wantedOf(r sent.Request) (count int64, existing func() int64) {
	azure, subscription, group := r.Azure, r.Subscription, r.Group()
	if machines := r.Machines(); machines != nil {
		// Their names are random, so those in the group are counted that have the right form.
		pattern := r.Pattern()
		count = max(ptr.Deref(machines.Replicas, 0), int64(machines.Shortfall))
		reported := count - int64(machines.Shortfall)
		if r.Node.Graph.IsLive {
			group = "" // Its status says how many there are.
		}
		return count, func() int64 { return max(reported, listedLike(azure, subscription, group, pattern)) }
	}
	isReported := r.ASO != nil && r.ASO.Applied() != nil && r.ASO.Applied().StatusID != ""
	isCountedByGroup := r.Node.Key().Kind == object.AzureMachineKind && object.IsGenerated(r.Node.Object)
	if isReported || isCountedByGroup {
		return 0, nil
	}
	id, hasID := r.ID, r.HasID()
	return 1, func() int64 {
		if hasID && azure.Resource(id).Problem == nil {
			return 1
		}
		return 0
	}
}

func listedLike(azure facts.Facts, subscription, group, pattern string) (count int64) {
	if group == "" {
		return 0
	}
	if all := azure.Contents(subscription, group); all.Problem == nil {
		for _, resource := range all.Value.Value {
			if wildcard.Match(pattern, resource.ID) {
				count++
			}
		}
	}
	return count
}

// wanted is wantedOf for the machines of a request.
func (m *machines) wanted() (count int64, existing func() int64) {
	if m.Type.Is(armid.VirtualMachine) {
		return wantedOf(m.Request)
	}
	count, reported := min(max(m.count.Int, 0), 1<<20), int64(0)
	if parents := m.Node.Parents(); len(parents) > 0 && !m.profile.IsSet() {
		count = max(count, int64(parents[0].Shortfall))
		reported = count - int64(parents[0].Shortfall)
	}
	// In a running cluster a MachinePool's status says how many there are, which saves a read for each pool of a fleet.
	isAsked := m.HasID() && (!m.Node.Graph.IsLive || len(m.Node.Parents()) == 0)
	azure, id, profile, size := m.Azure, m.ID, m.profile.Text, m.size.Text
	return count, func() int64 {
		if !isAsked {
			return reported
		}
		if pool, exists := poolIn(azure.Resource(id), id.Type, profile); exists && strings.EqualFold(pool.Size, size) {
			return max(reported, pool.Count)
		}
		return reported
	}
}

// ledger is all claims on each quota, in the order of the input.
type ledger map[string][]*claim

func ledgerOf(p *rule.Pass) ledger {
	return rule.OfPeers(p, "claims on quota", func() ledger {
		all := ledger{}
		note := func(of *rule.Pass) {
			for _, c := range claimsOf(of) {
				all[c.key()] = append(all[c.key()], c.claim)
			}
		}
		if len(p.Peers) == 1 {
			note(p)
			return all
		}
		for peer := range p.Copies() {
			if peer.Text.Unread == nil {
				note(p.On(peer))
			}
		}
		return all
	})
}

// upTo adds up a claim and those before it. It stops short of asking what exists if all would fit.
func (l ledger) upTo(own *claim, free int64) (needed int64) {
	var before []*claim
	for _, c := range l[own.key()] {
		if c.by == own.by && c.request == own.request {
			break
		}
		before, needed = append(before, c), needed+c.count*c.each
	}
	if needed += own.count * own.each; needed <= free {
		return needed
	}
	needed = own.pending() * own.each
	for _, c := range before {
		needed += c.pending() * c.each
	}
	return needed
}

func checkQuotas(p *rule.Pass) {
	for _, c := range claimsOf(p) {
		usages := c.of.Azure.Usages(c.subscription, c.namespace, c.region)
		switch {
		case usages.Problem != nil && c.machines != nil:
			c.machines.sizeUnanswered(p, usages.Problem)
			continue
		case usages.Problem != nil:
			p.UnansweredOnce(c.of, c.of.Cause(), usages.Problem, "the quota of network resources in "+c.region+" was")
			continue
		}
		usage := usages.Value.Find(c.name)
		if usage == nil {
			continue // Azure sets no such limit here.
		}
		needed := ledgerOf(p).upTo(c.claim, usage.Free())
		switch {
		case needed <= usage.Free() || c.pending() == 0:
		case c.machines == nil:
			p.At(c.of.Cause(), "with %s, %d more are needed of the quota %q in %s, where %d are free", c.of.Name(), needed, c.name, c.region, usage.Free()).
				Fix("ask Azure for more quota, or delete what is not in use").Keyed(c.key())
		default:
			finding := p.At(c.machines.size, "with these %d machines, %d more vCPUs are needed of the quota %q in %s, where %d are free", c.pending(), needed, c.name, c.region, usage.Free()).
				Fix("ask Azure for more quota, or use fewer or smaller machines").Keyed(c.key())
			if c.name != spotQuota {
				finding.RestingOn(c.machines.priority) // A variable may make them count against another quota.
			}
		}
	}
}
