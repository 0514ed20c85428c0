package resources

import (
	"path"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/body"
	"github.com/capz-armguard/armguard/internal/lower/network"
)

func databaseRules() []rule.Rule {
	both := func(check func(*rule.Pass, *graph.Resource, *server)) func(*rule.Pass) {
		return all(on(object.PostgreSQLKind, check), on(object.MySQLKind, check))
	}
	return []rule.Rule{
		{
			ID: "aso-database-create", Severity: rule.Error, Check: both(checkCreation),
			Summary: "A PostgreSQL or MySQL server has what its `createMode` needs.",
			Doc: "A replica or a restore names its source. A new server has a SKU, a version, and a login with a password unless " +
				"password sign-in is off; since the server may exist, a missing one is a warning. Azure forbids logins such as `admin` and `root`.",
		},
		{
			ID: "aso-database-network", Severity: rule.Error, Check: both(checkServerNetwork),
			Summary: "A server in a subnet has a private DNS zone, no public access, and a subnet that is delegated to it.",
			Doc:     "The zone's name ends in `.postgres.database.azure.com` or `.mysql.database.azure.com`. For MySQL a missing zone is a warning.",
		},
		{
			ID: "aso-database-capacity", Severity: rule.Error, Check: both(checkServerCapacity),
			Summary: "A server's backups, storage and high availability are within what Azure offers.",
			Doc: "PostgreSQL keeps backups 7 to 35 days, and MySQL 1 to 35. MySQL has 20 GB or more, which grow by themselves under " +
				"high availability. The Burstable tier has no high availability.",
		},
	}
}

// server has the fields of PostgreSQL's kind and of MySQL's, which differ only in the name of the zone's.
type server struct {
	CreateMode   body.Text      `body:"createMode"`
	Source       body.Reference `body:"sourceServerResourceReference"`
	SKU          body.Field     `body:"sku"`
	Tier         body.Text      `body:"sku.tier"`
	Version      body.Text      `body:"version"`
	Login        body.Text      `body:"administratorLogin"`
	Password     body.Field     `body:"administratorLoginPassword"`
	PasswordAuth body.Text      `body:"authConfig.passwordAuth"`

	Subnet         body.Reference `body:"network.delegatedSubnetResourceReference"`
	PostgreSQLZone body.Reference `body:"network.privateDnsZoneArmResourceReference"`
	MySQLZone      body.Reference `body:"network.privateDnsZoneResourceReference"`
	PublicAccess   body.Text      `body:"network.publicNetworkAccess"`

	BackupDays       body.Int  `body:"backup.backupRetentionDays"`
	StorageGB        body.Int  `body:"storage.storageSizeGB"`
	AutoGrow         body.Text `body:"storage.autoGrow"`
	HighAvailability body.Text `body:"highAvailability.mode"`
}

func isMySQL(r *graph.Resource) bool { return object.KindOf(r) == object.MySQLKind }

var reservedLogins = []string{"azure_superuser", "azure_pg_admin", "admin", "administrator", "root", "guest", "public"}

func checkCreation(p *rule.Pass, r *graph.Resource, spec *server) {
	if spec.Login.Is(reservedLogins...) || !isMySQL(r) && strings.HasPrefix(spec.Login.Value, "pg_") {
		p.At(spec.Login, "Azure does not allow the login %.100q", spec.Login.Value).Fix("use another")
	}
	if spec.CreateMode.Is("Replica", "PointInTimeRestore", "GeoRestore") && spec.Source.IsAbsent() {
		p.At(spec.Source, "the mode %s needs a source server", spec.CreateMode.Value).Fix("name one")
	}
	if !spec.CreateMode.IsOrDefaultsTo("Default") && !spec.CreateMode.Is("Create") {
		return
	}
	needed := []body.Field{spec.SKU}
	if !isMySQL(r) {
		needed = append(needed, spec.Version.Field)
	}
	if spec.PasswordAuth.IsNot("Disabled") {
		needed = append(needed, spec.Login.Field, spec.Password)
	}
	for _, field := range needed {
		if field.IsAbsent() {
			p.At(field, "a new server needs this field").Fix("set it").Warn()
		}
	}
}

func checkServerNetwork(p *rule.Pass, r *graph.Resource, spec *server) {
	if !spec.Subnet.IsSet() {
		return
	}
	zone, ending := spec.PostgreSQLZone, ".postgres.database."
	if isMySQL(r) {
		zone, ending = spec.MySQLZone, ".mysql.database."
	}
	name := body.Text{}
	if zone.Target() != nil {
		name = body.Of(zone.Target()).Text("azureName")
	}
	if id, err := armid.Parse(zone.ARMID); err == nil && zone.IsSet() {
		name.Value = path.Base(id.String())
	}
	if zone.IsAbsent() {
		p.At(zone, "a server in a subnet needs a private DNS zone").Fix("name one").WarnIf(isMySQL(r))
	} else if name.Value != "" && !strings.Contains(strings.ToLower(name.Value), ending) {
		p.At(zone, "the server cannot use the zone %.200q", name.Value).Fix("use one that ends in %sazure.com", ending).Keyed(name.Value).Given(name, "the zone's name")
	}
	if spec.PublicAccess.Is("Enabled") {
		p.At(spec.PublicAccess, "a server in a subnet has no public access").Fix("set it to Disabled")
	}
	if subnet := ofKind[network.Subnet](object.SubnetKind, spec.Subnet.Target()); subnet.LacksDelegationTo(string(r.Table.Type)) {
		p.At(spec.Subnet, "the subnet is not delegated to %s", r.Table.Type).Fix("add that delegation").Given(subnet.Delegations, "the delegations").IsOftenPending = true
	}
}

func checkServerCapacity(p *rule.Pass, r *graph.Resource, spec *server) {
	isHighlyAvailable := spec.HighAvailability.IsOther("Disabled")
	if isHighlyAvailable && spec.Tier.Is("Burstable") {
		p.At(spec.HighAvailability, "the Burstable tier has no high availability").Fix("use another tier, or Disabled").Warn()
	}
	if !isMySQL(r) {
		between(p, spec.BackupDays, 7, 35, "days")
		return
	}
	between(p, spec.BackupDays, 1, 35, "days")
	between(p, spec.StorageGB, 20, 32768, "GB")
	if isHighlyAvailable && spec.AutoGrow.Is("Disabled") {
		p.At(spec.AutoGrow, "high availability needs storage that grows by itself").Fix("set it to Enabled")
	}
}
