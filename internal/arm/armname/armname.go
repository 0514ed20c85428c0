// Package armname holds Azure's rules for the names of resources.
package armname

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// Rule is Azure's rule for one type of resource.
type Rule struct {
	Noun        string
	Least, Most int
	// Characters says in words what Valid accepts.
	Characters string
	Valid      func(string) bool
	// IsGlobal marks names that are unique in all of Azure.
	IsGlobal bool
	// IsDoubtful marks a rule that Azure does not document.
	IsDoubtful bool
}

// Allows reports whether Azure accepts a name.
func (r Rule) Allows(name string) bool {
	length := utf8.RuneCountInString(name)
	return length >= r.Least && length <= r.Most && r.Valid(name)
}

// For returns the rule of a type, if one is known.
func For(t armid.Type) (Rule, bool) {
	r, found := byFoldedType()[strings.ToLower(string(t))]
	return r, found
}

// IsGlobal reports whether names of the type are unique in all of Azure.
func IsGlobal(t armid.Type) bool {
	r, _ := For(t)
	return r.IsGlobal
}

var byFoldedType = sync.OnceValue(func() map[string]Rule {
	folded := map[string]Rule{}
	for t, r := range table() {
		folded[strings.ToLower(string(t))] = r
	}
	return folded
})

func matching(pattern string) func(string) bool { return regexp.MustCompile(pattern).MatchString }

func table() map[armid.Type]Rule {
	isStandard := matching(`^[[:alnum:]]([\w.-]*\w)?$`)
	standard := func(noun string, least, most int) Rule {
		return Rule{
			Noun: noun, Least: least, Most: most, Valid: isStandard,
			Characters: "letters, digits and _.-, starting with a letter or digit and not ending in . or -",
		}
	}
	natGateway := standard("NAT gateway", 1, 80)
	natGateway.IsDoubtful = true
	identity := func(noun string, most int) Rule {
		return Rule{
			Noun: noun, Least: 3, Most: most, Valid: matching(`^[[:alnum:]][\w-]*$`),
			Characters: "letters, digits and _-, starting with a letter or digit",
		}
	}
	server := Rule{
		Noun: "database server", Least: 3, Most: 63, IsGlobal: true, Valid: matching(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`),
		Characters: "lower-case letters, digits and inner hyphens",
	}
	isBusName := matching(`^[[:alpha:]][[:alnum:]-]*[[:alnum:]]$`)

	return map[armid.Type]Rule{
		armid.ResourceGroup: {
			Noun: "resource group", Least: 1, Most: 90,
			Valid:      func(name string) bool { return armid.CheckGroupName(name) == nil },
			Characters: "letters, digits and _.-(), not ending in .",
		},
		armid.AKSCluster: {
			Noun: "AKS cluster", Least: 1, Most: 63,
			Valid:      matching(`^[[:alnum:]]([\w-]*[[:alnum:]])?$`),
			Characters: "letters, digits and inner _-",
		},
		armid.AgentPool: {
			Noun: "agent pool", Least: 1, Most: 12,
			Valid:      matching(`^[a-z][a-z0-9]*$`),
			Characters: "lower-case letters and digits, starting with a letter",
		},
		armid.PrivateDNSZone: {
			Noun: "private DNS zone", Least: 3, Most: 253,
			Valid:      matching(`^[^.]*(\.[^.]*){1,33}$`),
			Characters: "characters in 2 to 34 labels",
		},
		armid.RoleAssignment: {
			Noun: "role assignment", Least: 32, Most: 36,
			Valid:      matching(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`),
			Characters: "characters that form a UUID, or leave azureName out for ASO to derive one",
		},
		armid.StorageAccount: {
			Noun: "storage account", Least: 3, Most: 24, IsGlobal: true,
			Valid:      matching(`^[a-z0-9]+$`),
			Characters: "lower-case letters and digits",
		},
		armid.BlobContainer: {
			Noun: "blob container", Least: 3, Most: 63,
			Valid:      matching(`^(\$root|\$web|[a-z0-9]+(-[a-z0-9]+)*)$`),
			Characters: "lower-case letters, digits and single inner hyphens",
		},
		armid.KeyVault: {
			Noun: "vault", Least: 3, Most: 24, IsGlobal: true,
			Valid:      matching(`^[[:alpha:]][[:alnum:]]*(-[[:alnum:]]+)*$`),
			Characters: "letters, digits and single inner hyphens, starting with a letter",
		},
		armid.Registry: {
			Noun: "registry", Least: 5, Most: 50, IsGlobal: true,
			Valid:      matching(`^[[:alnum:]]+$`),
			Characters: "letters and digits",
		},
		armid.ServiceBus: {
			Noun: "Service Bus namespace", Least: 6, Most: 50, IsGlobal: true,
			Valid: func(name string) bool {
				return isBusName(name) && !strings.HasSuffix(name, "-sb") && !strings.HasSuffix(name, "-mgmt")
			},
			Characters: "letters, digits and inner hyphens, starting with a letter and not ending in -sb or -mgmt",
		},
		armid.Redis: {
			Noun: "Redis cache", Least: 1, Most: 63, IsGlobal: true,
			Valid:      matching(`^[[:alnum:]]+(-[[:alnum:]]+)*$`),
			Characters: "letters, digits and single inner hyphens",
		},

		armid.PostgreSQLServer:         server,
		armid.MySQLServer:              server,
		armid.UserAssignedIdentity:     identity("managed identity", 128),
		armid.FederatedCredential:      identity("federated credential", 120),
		armid.NATGateway:               natGateway,
		armid.VirtualNetwork:           standard("virtual network", 2, 64),
		armid.PrivateEndpoint:          standard("private endpoint", 2, 64),
		armid.VirtualMachine:           standard("virtual machine", 1, 64),
		armid.ScaleSet:                 standard("scale set", 1, 64),
		armid.Subnet:                   standard("subnet", 1, 80),
		armid.Peering:                  standard("peering", 1, 80),
		armid.SecurityGroup:            standard("security group", 1, 80),
		armid.SecurityRule:             standard("security rule", 1, 80),
		armid.ApplicationSecurityGroup: standard("application security group", 1, 80),
		armid.RouteTable:               standard("route table", 1, 80),
		armid.Route:                    standard("route", 1, 80),
		armid.LoadBalancer:             standard("load balancer", 1, 80),
		armid.PublicIP:                 standard("public IP", 1, 80),
		armid.PublicIPPrefix:           standard("public IP prefix", 1, 80),
		armid.NetworkInterface:         standard("network interface", 1, 80),
		armid.Bastion:                  standard("bastion", 1, 80),
		armid.PrivateDNSLink:           standard("DNS link", 1, 80),
		armid.AvailabilitySet:          standard("availability set", 1, 80),
		armid.Disk:                     standard("disk", 1, 80),
	}
}
