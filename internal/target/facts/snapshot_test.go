package facts_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/facts"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

var common = GroupID(Home, "common")

// knowing reads each as a file of its own.
func knowing(t *testing.T, files ...Azure) facts.Facts {
	t.Helper()
	snapshot := &facts.Snapshot{}
	for i, file := range files {
		NewWithT(t).Expect(snapshot.Add(fmt.Sprint(i, ".json"), file.JSON(), time.Now())).To(Succeed())
	}
	return facts.Facts{Source: snapshot}
}

func idOf(t *testing.T, text string) armid.ID {
	t.Helper()
	id, err := armid.Parse(text)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return id
}

// reasonOf is empty for an answer.
func reasonOf(problem *facts.Problem) facts.Reason {
	if problem == nil {
		return ""
	}
	return problem.Reason
}

func TestABadSnapshotIsRefusedWithItsPlace(t *testing.T) {
	file := func(version, taken, answers string) string {
		return fmt.Sprintf("{\"kind\": \"AzureSnapshot\", \"apiVersion\": %q,\n\"taken\": %s,\n\"answers\": %s}", version, taken, answers)
	}
	const today = `"2026-12-30T09:00:00Z"`
	for text, want := range map[string]string{
		file("armguard.cluster.x-k8s.io/v2", today, "{}"):                  `s.json: the apiVersion is "armguard.cluster.x-k8s.io/v2", but this release of armguard reads snapshots of`,
		file(facts.SnapshotVersion, `"yesterday"`, "{}"):                   `s.json: taken is "yesterday", and not a time`,
		file(facts.SnapshotVersion, "2026", "{}"):                          "s.json:2: taken cannot be a JSON number",
		file(facts.SnapshotVersion, today, "[]"):                           "s.json:3: answers cannot be a JSON array",
		file(facts.SnapshotVersion, today, "null"):                         "s.json: the snapshot has no answers",
		file(facts.SnapshotVersion, today, `{"subscriptions": {}}`):        `s.json: answers: "subscriptions" must start with a slash`,
		file(facts.SnapshotVersion, today, `{"/a?api-version=1": {}}`):     "and have no query",
		file(facts.SnapshotVersion, today, `{"/a": null}`):                 `the one for "/a" is no object and no list`,
		file(facts.SnapshotVersion, today, `{"/Group": {}, "/group": {}}`): `"/group" is there twice, since letter case is ignored`,
	} {
		g := NewWithT(t)
		g.Expect(facts.IsSnapshot([]byte(text))).To(BeTrue())
		g.Expect((&facts.Snapshot{}).Add("s.json", []byte(text), time.Now())).To(MatchError(ContainSubstring(want)))
	}
	NewWithT(t).Expect(facts.IsSnapshot([]byte(`{"kind": "ConfigMap", "data": {"kind": "AzureSnapshot"}}`))).To(BeFalse())
}

func TestOnlyACodeThatSaysSoMeansMissing(t *testing.T) {
	for code, want := range map[string]facts.Reason{
		"ResourceGroupNotFound":           facts.NotFound,
		"ParentResourceNotFound":          facts.NotFound,
		"RoleDefinitionDoesNotExist":      facts.NotFound,
		"AuthorizationFailed":             facts.Forbidden,
		"InvalidAuthenticationToken":      facts.Forbidden,
		"NoRegisteredProviderFound":       facts.NotReadable,
		"MissingSubscriptionRegistration": facts.NotReadable,
		"SomethingNew":                    facts.NotReadable,
	} {
		NewWithT(t).Expect(knowing(t, Azure{}.Fails(common, code)).Resource(idOf(t, common)).Problem).To(HaveField("Reason", want), code)
	}
}

func TestAResourceThatWasNotAskedForIsFoundInWhatHoldsIt(t *testing.T) {
	network, subnet := armid.Format(Home, "common", armid.VirtualNetwork, "net"), armid.Format(Home, "common", armid.Subnet, "net", "apps")
	for name, c := range map[string]struct {
		azure Azure
		id    string
		want  facts.Reason
	}{
		"nothing is known":               {azure: Azure{}.Has(common, ""), id: network, want: facts.NotAsked},
		"in the list of its group":       {azure: Azure{}.Says(common+"/resources", "{value: [{id: "+network+"}]}"), id: network},
		"not in that list":               {azure: Azure{}.Says(common+"/resources", "{value: []}"), id: network, want: facts.NotFound},
		"that list is forbidden":         {azure: Azure{}.Fails(common+"/resources", "AuthorizationFailed"), id: network, want: facts.Forbidden},
		"its group is not listed":        {azure: Azure{}.Says("/subscriptions/"+Home+"/resourceGroups", "{value: []}"), id: subnet, want: facts.NotFound},
		"among the subnets of a network": {azure: Azure{}.Has(network, "properties: {subnets: [{name: APPS}]}"), id: subnet},
		"not among those":                {azure: Azure{}.Has(network, "properties: {subnets: []}"), id: subnet, want: facts.NotFound},
		"a list has no subnets":          {azure: Azure{}.Says(common+"/resources", "{value: [{id: "+network+"}]}"), id: subnet, want: facts.NotAsked},
	} {
		g, azure, id := NewWithT(t), knowing(t, c.azure), idOf(t, c.id)
		g.Expect(reasonOf(azure.Listed(id).Problem)).To(Equal(c.want), name)
		g.Expect(azure.Resource(id).Problem == nil).To(Equal(c.want == ""), name)
		g.Expect(azure.Resource(id).IsMissing()).To(BeFalse(), "%s: a list may lag behind", name)
	}
}

func TestAnAnswerOfTheWrongShapeNamesItsFile(t *testing.T) {
	problem := knowing(t, Azure{}.Says("~Compute/skus", "{value: many}")).Sizes(Home, "northeurope").Problem
	NewWithT(t).Expect(problem).To(And(HaveField("Reason", facts.NotReadable), HaveField("Text", HavePrefix(`in 0.json, the answer for "/subscriptions/`))))
}

func TestAnAnswerIsOutdatedAfterThirtyDays(t *testing.T) {
	for days, want := range map[int]bool{-400: false, 0: false, 29: false, 31: true} {
		outdated := knowing(t, Azure{}.Has(common, "").Aged(days)).Resource(idOf(t, common)).Outdated
		NewWithT(t).Expect(!outdated.IsZero()).To(Equal(want), "%d days", days)
	}
}

func TestTheNewestFileCountsAndRegionsAreJoined(t *testing.T) {
	sizeIn := func(name, location string) string {
		return "{resourceType: virtualMachines, name: " + name + ", locations: [" + location + "]}"
	}
	older := Azure{}.Fails(common, "ResourceGroupNotFound").Says("~Compute/skus", "{value: ["+sizeIn("A", "westus")+", "+sizeIn("B", "eastus")+"]}").Aged(2)
	newer := Azure{}.Has(common, "location: westus").Says("~Compute/skus", "{value: ["+sizeIn("C", "westus")+"]}")
	for _, azure := range []facts.Facts{knowing(t, older, newer), knowing(t, newer, older)} {
		g := NewWithT(t)
		g.Expect(azure.Resource(idOf(t, common)).Value).To(HaveField("Location", "westus"))
		g.Expect(*azure.Sizes(Home, "West US").Value).To(And(HaveLen(1), HaveKey("c")))
		g.Expect(*azure.Sizes(Home, "eastus").Value).To(HaveKey("b"))
		g.Expect(azure.Sizes(Home, "northeurope").Problem).NotTo(BeNil(), "a region that nobody asked about has not lost its sizes")
	}
}

func TestANameCannotLeadToAnotherPath(t *testing.T) {
	azure := knowing(t, Offering())
	for _, name := range []string{"", "..", "a/b", `a\b`} {
		NewWithT(t).Expect(azure.MarketplaceImage(Home, "westus", "example", name, "node", "1.0.0").Problem).To(HaveField("Reason", facts.IDNotKnown), name)
	}
	NewWithT(t).Expect(facts.Plain("west' or location eq 'x/..")).To(Equal("westorlocationeqx"))
}

func FuzzSnapshot(f *testing.F) {
	f.Add(Offering().Governed(Denying("none", "{field: location, equals: westus}")).JSON())
	f.Add(Azure{}.Says("~Authorization/policyAssignments", "{value: [null, {id: a}]}").Says("~Compute/skus", "[]").Says("~Compute", "{resourceTypes: [null]}").JSON())
	f.Fuzz(func(t *testing.T, text []byte) {
		snapshot := &facts.Snapshot{}
		if snapshot.Add("s.json", text, time.Now()) != nil {
			return
		}
		// Whatever was read can be written again, and that can be read.
		NewWithT(t).Expect((&facts.Snapshot{}).Add("s.json", record(t, snapshot, "northeurope"), time.Now())).To(Succeed())
	})
}
