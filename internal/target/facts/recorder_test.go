package facts_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/target"
	"github.com/capz-armguard/armguard/internal/target/facts"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

var taken = time.Date(2026, time.December, 30, 9, 0, 0, 0, time.UTC)

// record surveys the subscription Home, and returns the snapshot.
func record(t *testing.T, source facts.Source, regions ...string) []byte {
	t.Helper()
	recorder := &facts.Recorder{Source: source}
	azure := facts.Facts{Source: recorder}
	for _, step := range append(azure.Offers(Home, regions, []string{facts.Compute, facts.ContainerService}), azure.Inventory(Home)...) {
		step()
	}
	target.Default().AzurePolicyIn(azure, Home)
	text, err := recorder.Snapshot(taken, redact.Answer)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return text
}

func reread(t *testing.T, text []byte) *facts.Snapshot {
	t.Helper()
	snapshot := &facts.Snapshot{}
	NewWithT(t).Expect(snapshot.Add("again.json", text, taken)).To(Succeed())
	return snapshot
}

func TestWhatIsRecordedReadsTheSame(t *testing.T) {
	g, original := NewWithT(t), Offering().Governed(Denying("west", "{field: location, equals: westus}")).Fails("~Authorization/locks", "AuthorizationFailed")
	was, is := knowing(t, original), facts.Facts{Source: reread(t, record(t, original.Snapshot(), "northeurope", "westus"))}
	for _, location := range []string{"northeurope", "westus"} {
		sizes := *is.Sizes(Home, location).Value
		g.Expect(sizes).To(HaveLen(len(*was.Sizes(Home, location).Value)))
		for name, size := range *was.Sizes(Home, location).Value {
			g.Expect(sizes[name].In(location)).To(Equal(size.In(location)), name)
			g.Expect(sizes[name].Capabilities).To(ConsistOf(size.Capabilities), name)
		}
	}
	g.Expect(is.Usages(Home, facts.Compute, "northeurope").Value).To(Equal(was.Usages(Home, facts.Compute, "northeurope").Value))
	g.Expect(is.KubernetesVersions(Home, "northeurope").Value).To(Equal(was.KubernetesVersions(Home, "northeurope").Value))
	g.Expect(is.Locks(Home, "").Problem).To(HaveField("Reason", facts.Forbidden))
	g.Expect(is.Groups(Home).IsMissing()).To(BeFalse(), "what had no answer has not gone missing")
	g.Expect(deniers(t, is, Home)).To(ConsistOf("west"))
}

func TestASnapshotDoesNotDependOnAzuresOrder(t *testing.T) {
	groups := func(first, second string) string {
		return string(record(t, Azure{}.Says("/subscriptions/"+Home+"/resourceGroups", "{value: ["+first+", "+second+"]}").Snapshot()))
	}
	a, b := "{id: "+GroupID(Home, "a")+", tags: {one: '1', two: '2'}}", "{location: westus, id: "+GroupID(Home, "B")+"}"
	g := NewWithT(t)
	g.Expect(groups(a, b)).To(Equal(groups(b, a)))

	before, after := strings.Split(groups(a, b), "\n"), strings.Split(groups(strings.Replace(a, "'2'", "'3'", 1), b), "\n")
	g.Expect(after).To(HaveLen(len(before)))
	var changed []string
	for i := range before {
		if before[i] != after[i] {
			changed = append(changed, after[i])
		}
	}
	g.Expect(changed).To(ConsistOf(`  {"id":"` + GroupID(Home, "a") + `","tags":{"one":"1","two":"3"}},`))
}

func TestASnapshotHasNoSecretAndNoPerson(t *testing.T) {
	const key = "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=" + "aHVudGVyMmh1bnRlcjJodW50ZXIyaHVudGVyMmh1bnRlcjJodW50ZXIy"
	policy := AzurePolicy{}.
		Assign("agent", `{field: location, equals: "[parameters('where')]"}`,
			"{effect: deployIfNotExists, details: {deployment: {properties: {template: {token: hunter2}}}}}",
			"parameters: {where: {value: westus}, adminPassword: {value: hunter2}, target: {value: '"+key+"'}}, metadata: {createdBy: someone}")
	azure := Azure{}.Governed(policy).
		Says("/subscriptions/"+Home+"/resourceGroups", "{value: [{id: "+common+", tags: {team: shop, api-token: hunter2, note: '"+key+"'}}]}").
		Says("~ManagedIdentity/userAssignedIdentities", "{value: [{id: "+common+"/providers/a/b/c, tags: {owner: someone}, properties: {clientSecretUrl: hunter2}}]}").
		Says("~Authorization/roleAssignments", "{value: [{id: a, properties: {principalId: someone, principalType: User}}, {id: b, properties: {principalId: robot, createdBy: someone}}]}")
	NewWithT(t).Expect(string(record(t, azure.Snapshot()))).To(And(
		Not(ContainSubstring("hunter2")), Not(ContainSubstring("aHVudGVy")), Not(ContainSubstring("someone")),
		ContainSubstring(`"team":"shop"`), ContainSubstring(`"where":{"value":"westus"}`), ContainSubstring("robot"),
	))
}

func TestOnlyTheAliasesThatARuleNamesAreKept(t *testing.T) {
	azure := Azure{}.Governed(Denying("plain", "{field: Microsoft.Storage/storageAccounts/Shortcut, equals: true}")).
		Says("/providers/Microsoft.Storage", `{namespace: Microsoft.Storage, resourceTypes: [{resourceType: storageAccounts, aliases: [
		{name: Microsoft.Storage/storageAccounts/shortcut, defaultPath: properties.long}, {name: Microsoft.Storage/storageAccounts/unused, defaultPath: properties.unused}]}]}`)
	NewWithT(t).Expect(string(record(t, azure.Snapshot()))).To(And(ContainSubstring("properties.long"), Not(ContainSubstring("unused"))))
}
