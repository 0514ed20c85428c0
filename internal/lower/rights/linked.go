package rights

import (
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/capz"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file has the actions that an ID in a body needs on its target. Without one, Azure answers LinkedAuthorizationFailed. It
// publishes no table of them, so only those that public errors show are certain.

// link is what a reference to some types needs.
type link struct {
	to   []armid.Type
	verb string
	// from are the types that refer, if not all do so in this way. in is a field on the way to the reference, if that matters.
	from []armid.Type
	in   string
	when When
}

func ofNetwork(names ...string) (types []armid.Type) {
	for _, name := range names {
		types = append(types, armid.Type(facts.Network+"/"+name))
	}
	return types
}

const join = "join/action"

// The first that fits counts.
var links = []link{
	{to: []armid.Type{armid.Subnet}, in: "virtualNetworkRules", verb: "joinViaServiceEndpoint/action", when: Probably},
	{to: []armid.Type{armid.Subnet}, in: "virtualNetworkSubnetId", verb: "joinViaServiceEndpoint/action", when: Probably},
	{
		to: []armid.Type{armid.Subnet}, verb: join,
		from: []armid.Type{armid.NetworkInterface, armid.ScaleSet, armid.LoadBalancer, armid.PrivateEndpoint, armid.Bastion, armid.ApplicationGateway, armid.AKSCluster, armid.AgentPool},
	},
	{to: ofNetwork("loadBalancers/backendAddressPools", "ddosProtectionPlans"), verb: join},
	{to: []armid.Type{armid.UserAssignedIdentity}, in: "userAssignedIdentities", verb: "assign/action"},
	{to: []armid.Type{armid.UserAssignedIdentity}, verb: "assign/action", when: Probably},
	{to: []armid.Type{armid.VirtualNetwork}, from: []armid.Type{armid.Peering}, verb: "peer/action", when: Probably},
	{to: []armid.Type{armid.ApplicationSecurityGroup}, from: []armid.Type{armid.SecurityGroup, armid.SecurityRule}, verb: "joinNetworkSecurityRule/action", when: Probably},
	{to: []armid.Type{armid.ApplicationSecurityGroup}, verb: "joinIpConfiguration/action", when: Probably},
	{
		to: append(ofNetwork(
			"virtualNetworks", "virtualNetworks/subnets", "networkSecurityGroups", "routeTables", "natGateways", "publicIPAddresses", "publicIPPrefixes",
			"networkInterfaces", "privateDnsZones", "serviceEndpointPolicies", "firewallPolicies", "dnsResolvers/outboundEndpoints",
			"loadBalancers/inboundNatRules", "loadBalancers/inboundNatPools", "loadBalancers/probes", "applicationGateways/backendAddressPools",
		), "Microsoft.App/managedEnvironments", "Microsoft.Web/serverFarms"),
		verb: join, when: Probably,
	},
	{to: []armid.Type{armid.CapacityReservationGroup}, verb: "deploy/action", when: Probably},
	{to: []armid.Type{armid.AvailabilitySet, armid.Disk, "Microsoft.Compute/proximityPlacementGroups"}, verb: "write", when: Probably},
	{to: []armid.Type{armid.DiskEncryptionSet, armid.Image, armid.GalleryImage, armid.GalleryImageVersion}, verb: "read", when: Probably},
	{to: []armid.Type{armid.Workspace}, from: []armid.Type{armid.AKSCluster}, verb: "sharedKeys/read", when: Probably},
	{
		// Without it the connection waits for someone's approval.
		to: []armid.Type{
			armid.StorageAccount, armid.KeyVault, armid.Registry, armid.Redis, armid.MySQLServer, armid.PostgreSQLServer, "Microsoft.Sql/servers",
			"Microsoft.DocumentDB/databaseAccounts", "Microsoft.EventHub/namespaces", "Microsoft.Network/privateLinkServices",
		},
		in: "privateLinkServiceConnections", verb: "privateEndpointConnectionsApproval/action", when: Probably,
	},
}

// linkOf returns nil if a reference needs nothing.
func linkOf(from, to armid.Type, at *fieldpath.Path) (*link, armid.Type) {
	for i, l := range links {
		if named := slices.IndexFunc(l.to, to.Is); named >= 0 && (l.from == nil || from.In(l.from)) && (l.in == "" || at.Has(l.in)) {
			return &links[i], l.to[named]
		}
	}
	return nil, ""
}

// linked returns the needs of all references in a request.
func linked(r sent.Request) (needs []Need) {
	add := func(to armid.Type, scope string, path *fieldpath.Path, at doc.Value) {
		l, spelt := linkOf(r.Type, to, path)
		// A load balancer refers to its own parts.
		if l != nil && !facts.Covers(r.Address(), scope) {
			needs = append(needs, Need{Action: actionOf(spelt, l.verb), Scope: scope, At: at, When: l.when})
		}
	}
	body := r.Body()
	for path, content := range fieldpath.All(body.Content(), nil) {
		text, _ := content.(string)
		// A sketch takes as long as a body, and every machine's bootstrap data is unknown.
		if _, isUnknown := content.(doc.Cause); isUnknown && r.ASO == nil && path != nil && strings.HasSuffix(strings.ToLower(path.Last().Name), "id") {
			if to := typeIn(sketchOf(r, path)); to != "" && !isOwnPart(r.Type, to) {
				add(to, "", path, body.At(path))
			}
		}
		if path != nil && path.Parent() != nil && path.Parent().Last().Name == "userAssignedIdentities" {
			text = path.Last().Name
		}
		if to := typeIn(text); to != "" {
			add(to, scopeOf(r, text), path, body.At(path))
		}
	}
	if r.ASO != nil {
		for _, ref := range aso.Refs(r.ASO, r.Node.Use(), request.AsReported) {
			if ref.Err != nil && ref.Relation == request.References && !isOwnPart(r.Type, ref.Type) {
				add(ref.Type, "", ref.Path, r.Node.Value().At(ref.Path))
			}
		}
	}
	return needs
}

func isOwnPart(whole, part armid.Type) bool {
	return !whole.Is(part) && facts.Covers(string(whole), string(part))
}

// scopeOf is empty for an ID that has a variable in it.
func scopeOf(r sent.Request, text string) string {
	if _, err := armid.Parse(text); err != nil || r.Node.Graph.IsVariable(text) {
		return ""
	}
	return text
}

// typeIn returns that of an ID whose names need not be known, or "".
func typeIn(text string) armid.Type {
	if !strings.HasPrefix(text, "/") {
		return ""
	}
	const marker = "/providers/"
	last := strings.LastIndex(strings.ToLower(text), marker)
	if last < 0 || last+len(marker) > len(text) {
		return ""
	}
	segments := strings.Split(text[last+len(marker):], "/")
	levels := []string{segments[0]}
	for i := 1; i+1 < len(segments); i += 2 {
		levels = append(levels, segments[i])
	}
	return armid.Type(strings.Join(levels, "/"))
}

// sketchOf returns what is known of an ID in one of CAPZ's bodies that has a random name, or lacks its subscription.
func sketchOf(r sent.Request, path *fieldpath.Path) string {
	for _, sketch := range memo.Get(&r.Node.Memo, "sketches", func() []*request.Request { return capz.Sketches(r.Node) }) {
		if sketch.Address() == r.Address() {
			text, _ := sketch.Body().At(path).Raw().(string)
			return text
		}
	}
	return ""
}
