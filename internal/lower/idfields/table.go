package idfields

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Table returns every row, grouped by kind.
var Table = sync.OnceValue(func() []*Field {
	const template = "spec.template.spec"
	return slices.Concat(
		on(object.AzureClusterKind, "spec", clusterClass(), clusterNetwork()),
		on(object.AzureClusterTemplateKind, template, clusterClass()),
		on(object.IdentityKind, "spec", []Field{{Path: "resourceID", Route: Informational, Types: is(armid.UserAssignedIdentity)}}),
		on(object.AzureMachineKind, "spec", machine()),
		on(object.AzureMachineTemplateKind, template, machine()),
		on(object.AzureMachinePoolKind, "spec", under("template", virtualMachine(Dropped)), identities(), scaleSet()),
		on(object.AzureMachinePoolMachineKind, "spec", []Field{providerID("providerID", armid.ScaleSetInstance, armid.VirtualMachine)}),
		on(object.AKSControlPlaneKind, "spec", aksControlPlane()),
		on(object.AKSControlPlaneTemplateKind, template, aksControlPlane()),
		on(object.AKSPoolKind, "spec", aksPool(), []Field{providerID("providerIDList[]", armid.ScaleSetInstance)}),
		on(object.AKSPoolTemplateKind, template, aksPool()),
	)
})

var byKind = sync.OnceValue(func() map[schema.GroupKind][]*Field {
	index := map[schema.GroupKind][]*Field{}
	for _, f := range Table() {
		index[f.Kind] = append(index[f.Kind], f)
	}
	return index
})

func clusterClass() []Field {
	return slices.Concat(
		[]Field{{Path: "subscriptionID", Form: SubscriptionID, Route: URLPath}},
		under("networkSpec.subnets[]", privateEndpoints()),
		under("bastionSpec.azureBastion.subnet", privateEndpoints()),
	)
}

func clusterNetwork() []Field {
	attachments := []Field{
		{Path: "securityGroup.id", Route: ByName, Types: is(armid.SecurityGroup)},
		{Path: "routeTable.id", Route: ByName, Types: is(armid.RouteTable)},
		{Path: "natGateway.id", Route: ByName, Types: is(armid.NATGateway), FoundIn: ClusterGroup},
	}
	const bastion = "bastionSpec.azureBastion.subnet"
	return slices.Concat(
		under("networkSpec", []Field{
			{Path: "vnet.id", Route: ByName, Types: is(armid.VirtualNetwork)},
			{Path: "subnets[].id", Route: ByName, Types: is(armid.Subnet), Marker: true},
			{Path: "apiServerLB.id", Route: ByName, Types: is(armid.LoadBalancer), FoundIn: ClusterGroup},
			{Path: "nodeOutboundLB.id", Route: ByName, Types: is(armid.LoadBalancer), FoundIn: ClusterGroup},
			{Path: "controlPlaneOutboundLB.id", Route: ByName, Types: is(armid.LoadBalancer), FoundIn: ClusterGroup},
		}),
		under("networkSpec.subnets[]", attachments),
		under(bastion, []Field{
			{
				Path: "id", Route: ByName, Types: is(armid.Subnet), Condition: "without private endpoints",
				When: holder(func(s *infrav1.SubnetSpec) bool { return len(s.PrivateEndpoints) == 0 }),
			},
			{
				Path: "id", Route: ThroughASO, Types: is(armid.Subnet), Subscription: UndocumentedSubscription,
				Condition: "with private endpoints",
				When:      holder(func(s *infrav1.SubnetSpec) bool { return len(s.PrivateEndpoints) > 0 }),
			},
		}),
		under(bastion, attachments),
	)
}

func privateEndpoints() []Field {
	return under("privateEndpoints[]", []Field{
		{Path: "privateLinkServiceConnections[].privateLinkServiceID", Route: ThroughASO, NotEmpty: true},
		{
			Path: "applicationSecurityGroups[]", Route: ThroughASO, NotEmpty: true,
			Types: is(armid.ApplicationSecurityGroup), Subscription: UndocumentedSubscription,
		},
	})
}

func machine() []Field {
	return slices.Concat(virtualMachine(Direct), identities(), []Field{
		{Path: "capacityReservationGroupID", Route: Parsed, NotEmpty: true, Types: is(armid.CapacityReservationGroup)},
		providerID("providerID", armid.VirtualMachine),
	})
}

// virtualMachine has the fields that machines and pools share. Only machines send the OS disk's guest state key.
func virtualMachine(guestStateKey Route) []Field {
	encryptionSet := func(path string, route Route) Field {
		return Field{Path: path + ".diskEncryptionSet.id", Route: route, Types: is(armid.DiskEncryptionSet), Subscription: SameSubscription}
	}
	return []Field{
		{
			Path: "image.id", Types: is(armid.Image, armid.GalleryImage, armid.GalleryImageVersion),
			UnverifiedTypes: []string{"*image*", "versions"},
		},
		{Path: "image.computeGallery.subscriptionID", Form: SubscriptionID, NotEmpty: true},
		{Path: "image.sharedGallery.subscriptionID", Form: SubscriptionID},
		encryptionSet("osDisk.managedDisk", Direct),
		encryptionSet("osDisk.managedDisk.securityProfile", guestStateKey),
		encryptionSet("dataDisks[].managedDisk", Direct),
		encryptionSet("dataDisks[].managedDisk.securityProfile", Dropped),
		{Path: "diagnostics.boot.userManaged.storageAccountURI", Form: URL},
	}
}

func identities() []Field {
	return []Field{
		{
			Path: "userAssignedIdentities[].providerID", Route: Parsed, TakesPrefix: true, NotEmpty: true,
			Types: is(armid.UserAssignedIdentity),
		},
		{Path: "systemAssignedIdentityRole.scope", Form: Scope, Route: URLPath},
		{Path: "systemAssignedIdentityRole.definitionID", Form: RoleDefinition, Types: is(armid.RoleDefinition)},
	}
}

func scaleSet() []Field {
	return []Field{
		providerID("providerID", armid.ScaleSet),
		providerID("providerIDList[]", armid.ScaleSetInstance, armid.VirtualMachine),
	}
}

func providerID(path string, types ...armid.Type) Field {
	return Field{Path: path, Route: Informational, TakesPrefix: true, Types: types, Subscription: SameSubscription}
}

func aksControlPlane() []Field {
	reference := func(path string, t armid.Type) Field {
		return Field{Path: path, Route: ThroughASO, Types: is(t), Subscription: UndocumentedSubscription}
	}
	kmsEnabled := holder(func(kms *infrav1.AzureKeyVaultKms) bool { return kms.Enabled })
	return slices.Concat([]Field{
		{Path: "subscriptionID", Form: SubscriptionID, Route: URLPath},
		reference("identity.userAssignedIdentityResourceID", armid.UserAssignedIdentity),
		reference("kubeletUserAssignedIdentity", armid.UserAssignedIdentity),
		{
			Path: "apiServerAccessProfile.privateDNSZone", NotEmpty: true,
			Types: is(armid.PrivateDNSZone), Keywords: []string{"System", "None"},
		},
		{
			Path: "loadBalancerProfile.outboundIPs[]", Route: ThroughASO, NotEmpty: true,
			Types: is(armid.PublicIP), Subscription: UndocumentedSubscription,
		},
		{
			Path: "loadBalancerProfile.outboundIPPrefixes[]", Route: ThroughASO, NotEmpty: true,
			Types: is(armid.PublicIPPrefix), Subscription: UndocumentedSubscription,
		},
		{
			Path: "securityProfile.azureKeyVaultKms.keyVaultResourceID", Route: ThroughASO, Enabled: kmsEnabled,
			Types: is(armid.KeyVault), UnverifiedTypes: []string{"managedhsms"}, Subscription: UndocumentedSubscription,
		},
		{Path: "securityProfile.azureKeyVaultKms.keyID", Form: URL, Enabled: kmsEnabled},
		{
			Path: "securityProfile.defender.logAnalyticsWorkspaceResourceID", Route: ThroughASO,
			Types: is(armid.Workspace), Subscription: UndocumentedSubscription,
			Enabled: holder(func(d *infrav1.ManagedClusterSecurityProfileDefender) bool { return d.SecurityMonitoring.Enabled }),
		},
		addon("omsagent", "logAnalyticsWorkspaceResourceID", armid.Workspace, AnySubscription),
		addon("ingressApplicationGateway", "applicationGatewayId", armid.ApplicationGateway, AnySubscription),
		addon("ingressApplicationGateway", "subnetId", armid.Subnet, UndocumentedSubscription),
	}, under("virtualNetwork.subnet", privateEndpoints()))
}

func addon(name, key string, t armid.Type, subscription SubscriptionRule) Field {
	return Field{
		Path: "addonProfiles[].config[" + key + "]", Types: is(t), Subscription: subscription,
		Condition: "add-on " + name,
		When:      holder(func(a *infrav1.AddonProfile) bool { return strings.EqualFold(a.Name, name) }),
		Enabled:   holder(func(a *infrav1.AddonProfile) bool { return a.Enabled }),
	}
}

func aksPool() []Field {
	return []Field{{
		Path: "nodePublicIPPrefixID", Route: ThroughASO, NotEmpty: true,
		Types: is(armid.PublicIPPrefix), Subscription: SameSubscription,
	}}
}

func is(types ...armid.Type) []armid.Type { return types }

// holder turns a test of the struct around a field into a test of a match.
func holder[T any](test func(*T) bool) func(fieldpath.Match) bool {
	return func(match fieldpath.Match) bool {
		typed, ok := match.Holder().(*T)
		return ok && test(typed)
	}
}

func under(prefix string, fields []Field) []Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Path = prefix + "." + fields[i].Path
	}
	return fields
}

func on(kind schema.GroupKind, prefix string, groups ...[]Field) []*Field {
	var rows []*Field
	for _, f := range under(prefix, slices.Concat(groups...)) {
		f.Kind = kind
		f.selector = sync.OnceValue(func() fieldpath.Selector { return fieldpath.MustCompile(object.NewCAPZ(kind), f.Path) })
		rows = append(rows, &f)
	}
	return rows
}
