package rights_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/rules/rights"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	. "github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const (
	client, principal = "c1c1c1c1-0000-4000-8000-000000000002", "d1d1d1d1-0000-4000-8000-000000000003"
	someGroup         = "e1e1e1e1-0000-4000-8000-000000000004"
	home              = "/subscriptions/" + Home
	ofCAPZ, ofASO     = "system:serviceaccount:capz-system:capz-manager", "system:serviceaccount:capz-system:azureserviceoperator-default"
	// networkContributor is the GUID of that built-in role.
	networkContributor = "4d97b98b-1d4f-4787-a291-c67834d212e7"
)

var (
	identity, common = ID(Home, armid.UserAssignedIdentity), GroupID(Home, "common")
	hubSubnet        = armid.Format(Home, "hub", armid.Subnet, "net", "apps")

	known = Offering().
		Says("~ManagedIdentity/userAssignedIdentities", "{value: [{id: "+identity+", properties: {clientId: "+strings.ToUpper(client)+", principalId: "+principal+"}}]}").
		Says("~Authorization/denyAssignments", "{value: []}").
		Says("~Authorization/roleDefinitions", `{value: [
		{id: contributor, properties: {permissions: [{actions: ['*'], notActions: ['Microsoft.Authorization/*/Write']}]}},
		{id: assigner, properties: {permissions: [{actions: ['microsoft.authorization/roleAssignments/*']}]}},
		{id: `+networkContributor+`, properties: {permissions: [{actions: ['Microsoft.Network/*']}]}},
		{id: builder, properties: {permissions: [{actions: ['*/read', 'Microsoft.Network/*', 'Microsoft.Compute/*']}]}},
		{id: operator, properties: {permissions: [{actions: ['Microsoft.ManagedIdentity/userAssignedIdentities/*/assign/action']}]}},
		{id: reader, properties: {permissions: [{actions: ['*/read']}]}}]}`)
)

func role(name, scope string, more ...string) string {
	return fmt.Sprintf("{id: %s, properties: {principalId: %s, roleDefinitionId: /roles/%[1]s, scope: %[3]q, %s}}", name, principal, scope, strings.Join(more, ""))
}

// having also says what the manager would learn of its own rights: that it may only read.
func having(roles ...string) Azure {
	return known.Says("~Authorization/roleAssignments", "{value: ["+strings.Join(roles, ", ")+"]}").
		Says(common+"/providers/Microsoft.Authorization/permissions", "{value: [{actions: ['*/read']}]}")
}

func signedIn(kind, name string, fields ...string) Manifest {
	return Manifest{}.WithCredential("aso-credential", Home).Set("Secret", "stringData.AZURE_CLIENT_ID", client).AddASO(kind, name, "{owner: {armId: "+common+"}}").Spec(fields...)
}

func TestRules(t *testing.T) {
	Run(t, rights.Rules(), Table{"azure-rights": rightsCases(), "azure-federation": federationCases()})
}

func rightsCases() []Case {
	contributor := role("contributor", common)
	account, assignment := signedIn("storage/StorageAccount", "logs"), signedIn("authorization/RoleAssignment", "auditors")
	endpoint := signedIn("network/PrivateEndpoint", "link", "subnet.reference.armId", hubSubnet)
	joining := func(principalID string) Manifest {
		m := Manifest{}.AddASO("authorization/RoleAssignment", "join", "{owner: {armId: "+hubSubnet+"}, principalId: "+principalID+
			", roleDefinitionReference: {armId: "+home+"/providers/Microsoft.Authorization/roleDefinitions/"+networkContributor+"}}").Join(endpoint)
		m.Kind, m.Path = endpoint.Kind, endpoint.Path
		return m
	}
	denied := func(fields string) Azure {
		return having(contributor).Says("~Authorization/denyAssignments", "{value: [{id: d, properties: {denyAssignmentName: stack, scope: "+common+
			", permissions: [{actions: ['*'], notActions: ['*/read']}], principals: [{id: 00000000-0000-0000-0000-000000000000}], "+fields+"}}]}")
	}
	ofGroup := strings.ReplaceAll(role("contributor", home, "principalType: Group"), principal, someGroup)
	const poolIdentity, subnetField = "spec.userAssignedIdentities[0].providerID", "spec.subnet.reference"
	withIdentity := SelfManaged().Set(Pool, "spec.identity", "UserAssigned").SetText(Pool, poolIdentity, "azure://"+identity)
	inOwnGroup := having(role("contributor", GroupID(Home, "atlas-rg"))).Has(GroupID(Home, "atlas-rg"), "")
	// One role on the group mends the gateway, the address and the link between them.
	withAddress := signedIn("network/NatGateway", "out", "publicIpAddresses[0].reference", Named("network/PublicIPAddress", "ip")).
		AddASO("network/PublicIPAddress", "ip", "{owner: {armId: "+common+"}}")
	withAddress.Kind = "NatGateway"
	return []Case{
		Clean(account).Knowing(having(contributor)), Clean(account).Knowing(having(role("contributor", Everywhere))), Clean(account).Knowing(having(role("contributor", "/"))),
		Error(account, `Secret default/aso-credential lacks Microsoft.Storage/storageAccounts/write on "`+common+`/providers/Microsoft.Storage/storageAccounts/logs", which storageAccounts/logs needs; `+
			"grant it with `az role assignment create --assignee-object-id "+principal+" --assignee-principal-type ServicePrincipal --role 'Contributor' --scope "+common+"`").
			At("spec").Knowing(having(role("reader", home))),
		Error(account, "lacks").At("spec").Knowing(having(role("contributor", common+"-2"))),
		Warning(account, "unless it is a member of a group that has, such as "+someGroup).At("spec").Knowing(having(ofGroup)),
		Warning(account, "too long ago").At("spec").Knowing(having().Aged(60)),
		Clean(account.Set("StorageAccount", ReconcilePolicy, "skip")).Knowing(having(role("reader", home))),
		Error(assignment, "lacks Microsoft.Authorization/roleAssignments/write").At("spec").Knowing(having(contributor)),
		Clean(assignment).Knowing(having(contributor, role("assigner", common))),
		Clean(assignment).Knowing(having(contributor, role("assigner", common, "condition: some"))),
		Clean(assignment).Knowing(having(role("unlisted", common))),
		Error(endpoint, `lacks Microsoft.Network/virtualNetworks/subnets/join/action on "`+hubSubnet+`", which privateEndpoints/link needs`).At(subnetField).Knowing(having(contributor)),
		Clean(endpoint).Knowing(having(contributor, role(networkContributor, GroupID(Home, "hub")))),
		Clean(joining(principal)).Knowing(having(contributor, role("assigner", home))),
		Error(joining(someGroup), "--role 'Network Contributor' --scope "+hubSubnet).At(subnetField).Knowing(having(contributor, role("assigner", home))),
		Warning(signedIn("network/NatGateway", "out", "publicIpAddresses[0].reference.armId", armid.Format(Home, "hub", armid.PublicIP, "ip")), "publicIPAddresses/join/action").
			At("spec.publicIpAddresses[0].reference").Knowing(having(contributor)),
		Error(account, `the deny assignment "stack" keeps Secret default/aso-credential from Microsoft.Storage/storageAccounts/write`).At("spec").Knowing(denied("")),
		Clean(account).Knowing(denied("excludePrincipals: [{id: " + principal + "}]")), Clean(account).Knowing(denied("doNotApplyToChildScopes: true")),
		Warning(account, "a group that is left out").At("spec").Knowing(denied("excludePrincipals: [{id: " + someGroup + ", type: Group}]")),
		Clean(SelfManaged()).Knowing(inOwnGroup),
		Error(withAddress, "--role 'Network Contributor' --scope "+common+"`").At("spec").Knowing(having(role("reader", home))),
		Clean(withIdentity).Knowing(having(role("contributor", GroupID(Home, "atlas-rg")), role("operator", identity)).Has(GroupID(Home, "atlas-rg"), "")),
		Error(withIdentity, "AzureClusterIdentity default/deployer lacks Microsoft.ManagedIdentity/userAssignedIdentities/assign/action").Knowing(inOwnGroup),
		Error(SelfManaged().Set(AzureCluster, "spec.resourceGroup", "atlas-rg"), "lacks Microsoft.Resources/subscriptions/resourceGroups/write").At("spec").
			Knowing(having(role("builder", home)).Fails(GroupID(Home, "atlas-rg"), "ResourceGroupNotFound")),
		Clean(SelfManaged()).Knowing(having(role("builder", home)).Has(GroupID(Home, "atlas-rg"), "")),
	}
}

func federationCases() []Case {
	trusting := func(subjects ...string) Azure {
		for i, subject := range subjects {
			subjects[i] = fmt.Sprintf("{name: f%d, properties: {subject: %q, audiences: ['api://AzureADTokenExchange']}}", i, subject)
		}
		return having(role("contributor", home)).Says(identity+"/federatedIdentityCredentials", "{value: ["+strings.Join(subjects, ", ")+"]}")
	}
	cluster, account := AKS().Set(Identity, "spec.clientID", client), signedIn("storage/StorageAccount", "logs")
	const alone = "system:serviceaccount:azureserviceoperator-system:azureserviceoperator-default"
	ownTrust := account.AddASO("managedidentity/FederatedIdentityCredential", "aso", "{owner: {armId: "+identity+"}, subject: '"+ofASO+"'}")
	return []Case{
		Clean(cluster).Knowing(trusting(ofCAPZ, ofASO)),
		Error(account, "has no federated credential for "+alone).At("spec").Knowing(trusting()),
		Warning(cluster, `the managed identity "one" has no federated credential for `+ofASO+" with the audience api://AzureADTokenExchange, so that controller cannot sign in").
			Knowing(trusting(ofCAPZ, alone)),
		Clean(cluster).Knowing(trusting(strings.Replace(ofCAPZ, "capz-system", "azure", 1), strings.Replace(ofASO, "capz-system", "azure", 1))),
		Clean(cluster).Knowing(trusting("")),
		Clean(cluster.Set(Identity, "spec.type", "UserAssignedMSI")).Knowing(trusting()),
		Clean(account).Knowing(trusting(alone)), Clean(account).Knowing(trusting(ofASO)), Clean(ownTrust).Knowing(trusting()),
		Clean(account.Set("Secret", "stringData.AZURE_CLIENT_SECRET", "s")).Knowing(trusting()),
		Warning(account, "az identity federated-credential create --name azureserviceoperator-default --identity-name one --resource-group common").At("spec").
			Knowing(trusting("system:serviceaccount:default:azureserviceoperator-default")),
	}
}
