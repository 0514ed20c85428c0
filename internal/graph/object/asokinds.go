package object

import "k8s.io/apimachinery/pkg/runtime/schema"

// ASO's kinds that have rules of their own, beside those that CAPZ makes for a cluster.
var (
	AliasKind               = aso("subscription", "Alias")
	AgentPoolKind           = aso("containerservice", "ManagedClustersAgentPool")
	SecurityRuleKind        = aso("network", "NetworkSecurityGroupsSecurityRule")
	RouteKind               = aso("network", "RouteTablesRoute")
	PeeringKind             = aso("network", "VirtualNetworksVirtualNetworkPeering")
	PublicIPKind            = aso("network", "PublicIPAddress")
	NATGatewayKind          = aso("network", "NatGateway")
	PrivateZoneKind         = aso("network", "PrivateDnsZone")
	ZoneLinkKind            = aso("network", "PrivateDnsZonesVirtualNetworkLink")
	PrivateEndpointKind     = aso("network", "PrivateEndpoint")
	FederatedCredentialKind = aso("managedidentity", "FederatedIdentityCredential")
	RoleAssignmentKind      = aso("authorization", "RoleAssignment")
	StorageAccountKind      = aso("storage", "StorageAccount")
	VaultKind               = aso("keyvault", "Vault")
	RegistryKind            = aso("containerregistry", "Registry")
	PostgreSQLKind          = aso("dbforpostgresql", "FlexibleServer")
	MySQLKind               = aso("dbformysql", "FlexibleServer")
	MySQLUserKind           = aso("dbformysql", "User")
	ServiceBusKind          = aso("servicebus", "Namespace")
	QueueKind               = aso("servicebus", "NamespacesQueue")
	TopicKind               = aso("servicebus", "NamespacesTopic")
	RedisKind               = aso("cache", "Redis")
	VirtualMachineKind      = aso("compute", "VirtualMachine")
	ScaleSetKind            = aso("compute", "VirtualMachineScaleSet")
)

func aso(group, kind string) schema.GroupKind {
	return schema.GroupKind{Group: group + ".azure.com", Kind: kind}
}
