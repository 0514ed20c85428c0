package resources

import (
	"slices"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

func tierRules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "aso-registry-tier", Severity: rule.Error, Check: on(object.RegistryKind, checkRegistry),
			Summary: "A container registry's SKU has the features that are used.",
			Doc: "Network rules, private access, encryption, data endpoints, retention and quarantine need Premium; zone redundancy " +
				"without it is a warning. Export can be off only without public access.",
		},
		{
			ID: "aso-service-bus-tier", Severity: rule.Error,
			Check:   all(on(object.ServiceBusKind, checkServiceBus), on(object.QueueKind, checkExpress), on(object.TopicKind, checkTopic)),
			Summary: "A Service Bus namespace's SKU fits its capacity, its queues and its topics.",
			Doc:     "Premium has 1, 2, 4, 8 or 16 units in 1, 2 or 4 partitions, and no express queues. Basic has no topics.",
		},
		{
			ID: "aso-redis-tier", Severity: rule.Error, Check: on(object.RedisKind, checkRedis),
			Summary: "A Redis cache's SKU is one that Azure has, with the features that are used.",
			Doc:     "Basic and Standard are C0 to C6, and Premium P1 to P5. A subnet, shards and persistence need Premium.",
		},
	}
}

func needsPremium(p *rule.Pass, sku body.Text, isUsed bool, feature body.Placed) {
	if isUsed && sku.IsOther("Premium") {
		p.At(feature, "this needs the Premium SKU, not %.100s", sku.Value).Fix("use Premium, or remove it").Given(sku, "the SKU")
	}
}

type registry struct {
	SKU           body.Text             `body:"sku.name"`
	DefaultAction body.Text             `body:"networkRuleSet.defaultAction"`
	IPRules       body.List[body.Field] `body:"networkRuleSet.ipRules"`
	PublicAccess  body.Text             `body:"publicNetworkAccess"`
	Zones         body.Text             `body:"zoneRedundancy"`
	Encryption    body.Text             `body:"encryption.status"`
	DataEndpoint  body.Bool             `body:"dataEndpointEnabled"`
	Retention     body.Text             `body:"policies.retentionPolicy.status"`
	Quarantine    body.Text             `body:"policies.quarantinePolicy.status"`
	Export        body.Text             `body:"policies.exportPolicy.status"`
}

func checkRegistry(p *rule.Pass, _ *graph.Resource, spec *registry) {
	needsPremium(p, spec.SKU, spec.DefaultAction.Is("Deny") || spec.IPRules.IsSet(), spec.DefaultAction)
	needsPremium(p, spec.SKU, spec.PublicAccess.Is("Disabled"), spec.PublicAccess)
	needsPremium(p, spec.SKU, spec.DataEndpoint.Value, spec.DataEndpoint)
	for _, status := range []body.Text{spec.Encryption, spec.Retention, spec.Quarantine} {
		needsPremium(p, spec.SKU, status.Is("enabled"), status)
	}
	if spec.Zones.Is("Enabled") && spec.SKU.IsOther("Premium") {
		p.At(spec.Zones, "zone redundancy may need the Premium SKU").Fix("use Premium, or remove it").Warn()
	}
	if spec.Export.Is("disabled") && spec.PublicAccess.IsNot("Disabled") {
		p.At(spec.Export, "export can be off only without public access").Fix("set publicNetworkAccess to Disabled")
	}
}

type serviceBus struct {
	SKU        body.Text `body:"sku.name"`
	Capacity   body.Int  `body:"sku.capacity"`
	Partitions body.Int  `body:"premiumMessagingPartitions"`
}

func checkServiceBus(p *rule.Pass, _ *graph.Resource, spec *serviceBus) {
	// Azure itself reports 0 or 1 partitions on the other SKUs.
	needsPremium(p, spec.SKU, spec.Partitions.Value > 1, spec.Partitions)
	if !spec.SKU.Is("Premium") {
		return
	}
	if spec.Capacity.IsSet() && !slices.Contains([]int64{1, 2, 4, 8, 16}, spec.Capacity.Value) {
		p.At(spec.Capacity, "Premium has no capacity of %d", spec.Capacity.Value).Fix("use 1, 2, 4, 8 or 16")
	}
	if spec.Partitions.IsSet() && !slices.Contains([]int64{1, 2, 4}, spec.Partitions.Value) {
		p.At(spec.Partitions, "Premium cannot have %d partitions", spec.Partitions.Value).Fix("use 1, 2 or 4")
	}
}

// entity is a queue or a topic.
type entity struct {
	body.Field
	Express body.Bool `body:"enableExpress"`
}

func checkExpress(p *rule.Pass, r *graph.Resource, spec *entity) {
	if sku := ofKind[serviceBus](object.ServiceBusKind, r.Parent()).SKU; spec.Express.Value && sku.Is("Premium") {
		p.At(spec.Express, "a Premium namespace has no express entities").Fix("turn it off").Given(sku, "the namespace's SKU")
	}
}

func checkTopic(p *rule.Pass, r *graph.Resource, spec *entity) {
	checkExpress(p, r, spec)
	if sku := ofKind[serviceBus](object.ServiceBusKind, r.Parent()).SKU; spec.IsSet() && sku.Is("Basic") {
		p.At(spec, "a Basic namespace has no topics").Fix("use Standard or Premium").Given(sku, "the namespace's SKU").IsOftenPending = true
	}
}

type redis struct {
	SKU      body.Text      `body:"sku.name"`
	Family   body.Text      `body:"sku.family"`
	Capacity body.Int       `body:"sku.capacity"`
	Subnet   body.Reference `body:"subnetReference"`
	Shards   body.Int       `body:"shardCount"`
	RDB      body.Text      `body:"redisConfiguration.rdb-backup-enabled"`
	AOF      body.Text      `body:"redisConfiguration.aof-backup-enabled"`
}

func checkRedis(p *rule.Pass, _ *graph.Resource, spec *redis) {
	switch {
	case spec.SKU.Is("Premium") && spec.Family.IsOther("P"):
		p.At(spec.Family, "Premium has the family P").Fix("use that")
	case spec.SKU.Is("Premium"):
		between(p, spec.Capacity, 1, 5, "")
	case spec.SKU.IsSet() && spec.Family.IsOther("C"):
		p.At(spec.Family, "Basic and Standard have the family C").Fix("use that")
	case spec.SKU.IsSet():
		between(p, spec.Capacity, 0, 6, "")
	}
	needsPremium(p, spec.SKU, spec.Subnet.IsSet(), spec.Subnet)
	needsPremium(p, spec.SKU, spec.Shards.Value > 0, spec.Shards)
	needsPremium(p, spec.SKU, spec.RDB.Is("true"), spec.RDB)
	needsPremium(p, spec.SKU, spec.AOF.Is("true"), spec.AOF)
}
