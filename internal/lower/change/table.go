package change

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Rows returns what is known of a kind's fields. Of any other field, the effect is not known.
func Rows(kind schema.GroupKind) []Row {
	return slices.Concat(everyKind, table()[kind])
}

var everyKind = []Row{
	{Field: "location", Effect: Fixed},
	{Field: "extendedLocation", Effect: Fixed, IsDoubtful: true},
	{Field: "tags", Effect: InPlace},
}

var table = sync.OnceValue(func() map[schema.GroupKind][]Row {
	rows := map[schema.GroupKind][]Row{object.ManagedClusterKind: clusterRows(), object.AgentPoolKind: poolRows()}
	maps.Copy(rows, networkRows())
	maps.Copy(rows, serviceRows())
	return rows
})

func each(like Row, fields ...string) []Row {
	rows := make([]Row, len(fields))
	for i, field := range fields {
		rows[i] = like
		rows[i].Field = field
	}
	return rows
}

func fixed(fields ...string) []Row { return each(Row{Effect: Fixed}, fields...) }

func probablyFixed(fields ...string) []Row {
	return each(Row{Effect: Fixed, IsDoubtful: true}, fields...)
}

func inPlace(fields ...string) []Row { return each(Row{Effect: InPlace}, fields...) }

func (e Edit) was(words ...string) bool { return isAnyOf(e.Before(), words) }

func (e Edit) is(words ...string) bool { return isAnyOf(e.After(), words) }

func isAnyOf(value any, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, fmt.Sprint(value)) })
}

// when returns the reason if the edit is refused.
func when(isRefused bool, reason string) string {
	if isRefused {
		return reason
	}
	return ""
}

// staysOn refuses only a value that is written as off. What is left out, Azure mostly keeps.
func staysOn(e Edit) string {
	return when(e.was("true", "Enabled") && e.Is.IsSet(), "this cannot be turned off again")
}

func onlyGrows(e Edit) string {
	was, wasErr := strconv.ParseFloat(fmt.Sprint(e.Before()), 64)
	is, isErr := strconv.ParseFloat(fmt.Sprint(e.After()), 64)
	return when(wasErr == nil && isErr == nil && is < was, "this can only go up")
}

func networkRows() map[schema.GroupKind][]Row {
	return map[schema.GroupKind][]Row{
		// A subnet's range is fixed only while the subnet is in use.
		object.SubnetKind:          probablyFixed("addressPrefix"),
		object.PublicIPKind:        probablyFixed("sku", "zones", "publicIPAddressVersion", "publicIPPrefix", "ipTags"),
		object.NATGatewayKind:      probablyFixed("sku", "zones"),
		object.ZoneLinkKind:        probablyFixed("virtualNetwork"),
		object.PrivateEndpointKind: probablyFixed("subnet", "privateLinkServiceConnections", "ipConfigurations", "customNetworkInterfaceName"),
		object.ScaleSetKind:        {{Field: "zones", Refuses: keepsZones, IsDoubtful: true}},
	}
}

func keepsZones(e Edit) string {
	was, _ := e.Before().([]any)
	is, _ := e.After().([]any)
	kept := sets.New[string]()
	for _, zone := range is {
		kept.Insert(fmt.Sprint(zone))
	}
	losesOne := slices.ContainsFunc(was, func(zone any) bool { return !kept.Has(fmt.Sprint(zone)) })
	return when(losesOne, "a scale set can gain zones, but not lose one")
}

func serviceRows() map[schema.GroupKind][]Row {
	return map[schema.GroupKind][]Row{
		object.RoleAssignmentKind: slices.Concat(fixed("principalId"), probablyFixed("roleDefinitionReference")),
		object.StorageAccountKind: slices.Concat(
			[]Row{
				{Field: "sku.name", Refuses: keepsStorageClass, IsDoubtful: true},
				{Field: "kind", Refuses: onlyMovesToStorageV2, IsDoubtful: true},
				{Field: "largeFileSharesState", Refuses: staysOn},
			},
			each(Row{Effect: Fixed, Default: false}, "isHnsEnabled", "isNfsV3Enabled"),
			probablyFixed("encryption.requireInfrastructureEncryption", "dnsEndpointType"),
		),
		object.VaultKind: {
			{Field: "properties.softDeleteRetentionInDays", Effect: Fixed, Default: int64(90), IsDoubtful: true},
			{Field: "properties.enablePurgeProtection", Refuses: staysOn},
		},
		object.RegistryKind: probablyFixed("zoneRedundancy"),
		object.PostgreSQLKind: slices.Concat(
			fixed("administratorLogin"),
			probablyFixed("network.delegatedSubnetResourceReference", "backup.geoRedundantBackup", "dataEncryption.type"),
			each(Row{Refuses: onlyGrows}, "storage.storageSizeGB", "version"),
		),
		object.MySQLKind: slices.Concat(
			probablyFixed("administratorLogin", "network.delegatedSubnetResourceReference", "network.privateDnsZoneResourceReference", "backup.geoRedundantBackup"),
			[]Row{{Field: "storage.storageSizeGB", Refuses: onlyGrows}},
		),
		object.MySQLUserKind: {
			{Field: "aadUser.alias", Effect: Fixed},
			{Field: "aadUser", Refuses: keepsUserType},
			{Field: "localUser", Refuses: keepsUserType},
		},
		object.ServiceBusKind: slices.Concat(
			[]Row{{Field: "sku.name", Refuses: keepsPremium}},
			probablyFixed("premiumMessagingPartitions"),
		),
		object.QueueKind: each(Row{Effect: Fixed, Default: false, IsDoubtful: true}, "requiresSession", "requiresDuplicateDetection", "enablePartitioning"),
		object.RedisKind: slices.Concat(
			[]Row{{Field: "sku.name", Refuses: keepsRedisTier, IsDoubtful: true}},
			probablyFixed("subnetReference", "staticIP", "zones"),
		),
	}
}

func keepsStorageClass(e Edit) string {
	was, is := fmt.Sprint(e.Before()), fmt.Sprint(e.After())
	changesClass := strings.HasPrefix(was, "Premium") != strings.HasPrefix(is, "Premium")
	changesZones := strings.HasSuffix(was, "ZRS") != strings.HasSuffix(is, "ZRS")
	return when(changesClass || changesZones, "an account stays Standard or Premium, and zone-redundant or not")
}

func onlyMovesToStorageV2(e Edit) string {
	return when(!e.is("StorageV2"), "the kind can change only to StorageV2")
}

func keepsUserType(e Edit) string {
	return when(e.Was.IsSet() && e.Is.IsAbsent(), "a user stays local, or one of Entra ID")
}

func keepsPremium(e Edit) string {
	return when(e.Was.IsSet() && e.Is.IsSet() && e.was("Premium") != e.is("Premium"), "a namespace cannot move to or from Premium")
}

func keepsRedisTier(e Edit) string {
	return when(e.was("Premium") || e.was("Standard") && e.is("Basic"), "a cache cannot move to a lower tier")
}
