package rights

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/recordings"
)

// written returns the actions in this package's tables.
func written() []string {
	actions := slices.Concat(slices.Concat(slices.Collect(maps.Values(toFollow))...), readNodes, []string{readSizes, adminKubeconfig, userKubeconfig})
	for _, l := range links {
		for _, to := range l.to {
			actions = append(actions, actionOf(to, l.verb))
		}
	}
	for _, t := range withKeys {
		actions = append(actions, actionOf(t, "listKeys/action"))
	}
	for t, verbs := range toExportSecrets {
		for _, verb := range verbs {
			actions = append(actions, actionOf(armid.Type(t), verb))
		}
	}
	return actions
}

// inNoRole are those that no built-in role spells out, in lower case. The first three are in the tables of Azure's manual, and the rest
// follow from the paths of ASO's own calls.
var inNoRole = strings.Fields(`
	microsoft.containerservice/locations/operations/read
	microsoft.network/applicationsecuritygroups/joinipconfiguration/action
	microsoft.network/firewallpolicies/join/action
	microsoft.apimanagement/service/subscriptions/listsecrets/action
	microsoft.appconfiguration/configurationstores/listkeys/action
	microsoft.cache/redis/listkeys/action
	microsoft.cache/redisenterprise/databases/listkeys/action
	microsoft.devices/iothubs/listkeys/action
	microsoft.eventgrid/topics/listkeys/action
	microsoft.eventhub/namespaces/authorizationrules/listkeys/action
	microsoft.eventhub/namespaces/eventhubs/authorizationrules/listkeys/action
	microsoft.notificationhubs/namespaces/authorizationrules/listkeys/action
	microsoft.notificationhubs/namespaces/notificationhubs/authorizationrules/listkeys/action
	microsoft.redhatopenshift/openshiftclusters/listadmincredentials/action
	microsoft.redhatopenshift/openshiftclusters/listcredentials/action
	microsoft.search/searchservices/listquerykeys/action
	microsoft.servicebus/namespaces/authorizationrules/listkeys/action
	microsoft.servicebus/namespaces/topics/authorizationrules/listkeys/action`)

func TestAnActionIsSpeltAsABuiltInRoleSpellsIt(t *testing.T) {
	g, spelt := NewWithT(t), map[string]bool{}
	roles, err := recordings.BuiltInRoles(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	for _, role := range roles {
		for _, block := range role.Properties.Permissions {
			for _, action := range slices.Concat(block.Actions, block.NotActions) {
				spelt[strings.ToLower(action)] = true
			}
		}
	}
	unspelt := slices.DeleteFunc(strings.Fields(strings.ToLower(strings.Join(written(), " "))), func(action string) bool { return spelt[action] })
	slices.Sort(unspelt)
	g.Expect(slices.Compact(unspelt)).To(ConsistOf(inNoRole))
}

func TestTheRoleThatARemedyNamesHasTheAction(t *testing.T) {
	g := NewWithT(t)
	roles, err := recordings.BuiltInRoles(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	has := func(name, action string) bool {
		return slices.ContainsFunc(roles, func(role facts.Role) bool {
			return role.Properties.Name == name && slices.ContainsFunc(role.Properties.Permissions, func(p facts.Permission) bool { return p.Has(action) })
		})
	}
	assign := actionOf(armid.RoleAssignment, "write")
	for _, action := range append(written(), assign, actionOf(armid.RoleDefinition, "write"), actionOf(armid.ResourceGroup, "write")) {
		g.Expect(has(RoleWith(action), action)).To(BeTrue(), action)
	}
	g.Expect(has("Contributor", assign)).To(BeFalse(), "its notActions count")
	g.Expect(has("Reader", actionOf(armid.Subnet, join))).To(BeFalse())
}
