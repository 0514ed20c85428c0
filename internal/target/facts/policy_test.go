package facts_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/target"
	"github.com/capz-armguard/armguard/internal/target/facts"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const (
	builtIn            = "/providers/Microsoft.Authorization/policyDefinitions"
	assignments        = "~Authorization/policyAssignments"
	exemptions         = "~Authorization/policyExemptions"
	isInWest, denyWest = "{field: location, equals: westus}", "mode: All, policyRule: {if: {field: location, equals: westus}, then: {effect: deny}}"
)

// deniers returns the assignments that certainly deny a storage account in westus.
func deniers(t *testing.T, azure facts.Facts, subscription string) (names []string) {
	t.Helper()
	policy := target.Default().AzurePolicyIn(azure, subscription)
	NewWithT(t).Expect(policy.Problem).To(BeNil())
	for _, result := range policy.Value.Put(azurepolicy.Request{
		ID: ID(subscription, armid.StorageAccount), Type: string(armid.StorageAccount), APIVersion: "2023-01-01",
		Body: func() any { return map[string]any{"location": "westus", "properties": map[string]any{"long": true}} },
	}) {
		if result.Refuses() {
			names = append(names, result.Rule.Assignment.Name)
		}
	}
	return names
}

func assigning(definition, more string) Azure {
	return Azure{}.Says(exemptions, "{value: []}").Says(assignments, "{value: [{name: west, id: "+Everywhere+"/providers/Microsoft.Authorization/policyAssignments/west, "+
		"properties: {scope: "+Everywhere+", policyDefinitionId: "+definition+", "+more+"}}]}")
}

func TestADefinitionIsFoundWhereverAzureHasIt(t *testing.T) {
	const (
		custom     = Everywhere + builtIn + "/own"
		initiative = "/providers/Microsoft.Authorization/policySetDefinitions/all"
	)
	lenient := "properties: {version: 2.0.0, mode: All, policyRule: {if: " + isInWest + ", then: {effect: audit}}}"
	versions := "{value: [{id: " + builtIn + "/west/versions/1.1.0, properties: {version: 1.1.0, " + denyWest + "}}, {id: " + builtIn + "/west/versions/2.0.0, " + lenient + "}]}"
	for name, c := range map[string]struct {
		azure    Azure
		isDenied bool
	}{
		"by itself":               {isDenied: true, azure: assigning(builtIn+"/west", "").Has(builtIn+"/west", "properties: {"+denyWest+"}")},
		"among the built-in ones": {isDenied: true, azure: assigning(builtIn+"/west", "").Says(builtIn, "{value: [{id: "+builtIn+"/WEST, properties: {"+denyWest+"}}]}")},
		"a management group's, in the list of the subscription": {
			isDenied: true, azure: assigning(custom, "").Says("~Authorization/policyDefinitions", "{value: [{id: "+custom+", properties: {"+denyWest+"}}]}"),
		},
		"through an initiative": {
			isDenied: true, azure: assigning(initiative, "").Has(builtIn+"/west", "properties: {"+denyWest+"}").
					Has(initiative, "properties: {policyDefinitions: [{policyDefinitionReferenceId: a, policyDefinitionId: "+builtIn+"/west}]}"),
		},
		"an older version": {isDenied: true, azure: assigning(builtIn+"/west", "definitionVersion: 1.*.*").Has(builtIn+"/west", lenient).Says(builtIn+"/west/versions", versions)},
		"the newest":       {azure: assigning(builtIn+"/west", "definitionVersion: 2.*.*").Has(builtIn+"/west", lenient).Says(builtIn+"/west/versions", versions)},
		"nowhere":          {azure: assigning(builtIn+"/west", "")},
	} {
		NewWithT(t).Expect(len(deniers(t, knowing(t, c.azure), Home)) > 0).To(Equal(c.isDenied), name)
	}
}

func TestAManagementGroupCountsOnlyWhereAzureListsIt(t *testing.T) {
	azure := knowing(t, Azure{}.Governed(Denying("west", isInWest)).Says("/subscriptions/"+Away+"/providers/Microsoft.Authorization/policyAssignments", "{value: []}"))
	g := NewWithT(t)
	g.Expect(deniers(t, azure, Home)).To(ConsistOf("west"))
	g.Expect(deniers(t, azure, Away)).To(BeEmpty())
}

func TestExemptionsCountAndTheirLackIsKnown(t *testing.T) {
	g, governed := NewWithT(t), Azure{}.Governed(Denying("west", isInWest))
	exempt := governed.Says(exemptions, "{value: [{id: /subscriptions/"+Home+"/providers/Microsoft.Authorization/policyExemptions/e, "+
		"properties: {policyAssignmentId: "+Everywhere+"/providers/Microsoft.Authorization/policyAssignments/west}}]}")
	g.Expect(deniers(t, knowing(t, exempt), Home)).To(BeEmpty())
	g.Expect(target.Default().AzurePolicyIn(knowing(t, governed), Home).Value.LacksExemptions).To(BeFalse())
	g.Expect(target.Default().AzurePolicyIn(knowing(t, governed.Fails(exemptions, "AuthorizationFailed")), Home).Value.LacksExemptions).To(BeTrue())
	g.Expect(target.Default().AzurePolicyIn(knowing(t, governed.Lacks(assignments)), Home).Problem).To(HaveField("Reason", facts.NotAsked))
}

func TestAnAliasComesFromItsProvider(t *testing.T) {
	const aliases = `{namespace: Microsoft.Storage, resourceTypes: [{resourceType: storageAccounts, aliases: [{name: Microsoft.Storage/storageAccounts/shortcut, defaultPath: properties.long}]}]}`
	g, governed := NewWithT(t), Azure{}.Governed(Denying("short", "{field: Microsoft.Storage/storageAccounts/shortcut, equals: true}"))
	g.Expect(deniers(t, knowing(t, governed), Home)).To(BeEmpty())
	g.Expect(deniers(t, knowing(t, governed.Says("/providers/Microsoft.Storage", aliases)), Home)).To(ConsistOf("short"))
	g.Expect(deniers(t, knowing(t, governed.Says("~Storage", aliases)), Home)).To(ConsistOf("short"))
}

func TestEveryEditOfASnapshotIsShown(t *testing.T) {
	old := Azure{}.Governed(Denying("west", isInWest)).Fails(common, "ResourceGroupNotFound")
	messages := func(current Azure) (all []string) {
		for _, each := range facts.Loosened(old.Snapshot(), current.Snapshot()) {
			all = append(all, each.Message)
		}
		return all
	}
	g := NewWithT(t)
	g.Expect(messages(old.Aged(3))).To(BeEmpty())
	g.Expect(messages(old.Has(common, ""))).To(ConsistOf(`it has another answer for "…/resourcegroups/common"`))
	g.Expect(messages(old.Lacks(common))).To(ConsistOf(`it no longer answers "…/resourcegroups/common"`))
	g.Expect(messages(old.Has(GroupID(Home, "more"), ""))).To(ConsistOf(`it now answers "…/resourcegroups/more"`))
	g.Expect(messages(old.Aged(31))).To(ConsistOf(HavePrefix("it is now too old for errors on")))
	g.Expect(messages(old.Says(assignments, "{value: []}"))).To(ContainElement(And(HavePrefix("in the subscription "+Home), ContainSubstring(`"west"`))))
	g.Expect(facts.Loosened(&facts.Snapshot{}, old.Snapshot())).To(BeEmpty(), "a first snapshot loosens nothing")
}
