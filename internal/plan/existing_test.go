package plan_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/plan"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const locks = "~Authorization/locks"

var (
	dataGroup   = GroupID(Home, "data")
	dataAccount = armid.Format(Home, "data", armid.StorageAccount, "backups")
	unlocked    = Azure{}.Says(locks, "{value: []}").Says("~Authorization/policyAssignments", "{value: []}")
)

// withFacts is a change, and what its plan must have.
type withFacts struct {
	old, current Manifest
	azure        Azure
	want         []string
	says, omits  string
}

func (c withFacts) check(t *testing.T) *plan.Plan {
	t.Helper()
	g := NewWithT(t)
	changes, planned, text := governed(t, ruletest.Clean(c.current).Since(c.old).Knowing(c.azure))
	g.Expect(changes).To(ConsistOf(c.want), text)
	g.Expect(text).To(ContainSubstring(c.says))
	if c.omits != "" {
		g.Expect(text).NotTo(ContainSubstring(c.omits))
	}
	return planned
}

func TestACreationTakesOverWhatExists(t *testing.T) {
	current := storageIn().Without("StorageAccountsBlobService").Set(accountKind, "spec.sku.name", "Standard_LRS")
	existing := unlocked.Has(dataAccount, "location: North Europe, sku: {name: Standard_GRS}")
	for name, c := range map[string]withFacts{
		"it is missing": {azure: unlocked.Fails(dataAccount, "ResourceNotFound"), want: []string{"create backups"}, omits: "takeover"},
		"nobody asked":  {azure: unlocked, want: []string{"create backups"}, omits: "takeover"},
		"it exists":     {azure: existing, want: []string{"update backups"}, says: `spec.sku.name: "Standard_GRS" -> "Standard_LRS"`, omits: "spec.location"},
		"its group lists it": {
			azure: unlocked.Says(dataGroup+"/resources", "{value: [{id: "+dataAccount+"}]}"), want: []string{"update backups"},
			says: "this is a takeover: it exists in Azure, so it is overwritten with what the object says, and deleted with that",
		},
		"in another region": {azure: unlocked.Has(dataAccount, "location: westus"), want: []string{"refused backups"}, says: `it exists in Azure in "westus", and cannot move`},
		"long ago":          {azure: existing.Aged(31), want: []string{"create backups"}, says: "unless it is still there, as it was on 20"},
	} {
		c.old, c.current = current.Without(accountKind), current
		t.Run(name, func(t *testing.T) { c.check(t) })
	}
}

func TestFactsSayWhetherCAPZMakesItsGroup(t *testing.T) {
	groupOf := func(azure Azure) (found *plan.Change) {
		for _, each := range ruletest.Clean(SelfManaged()).Since(SelfManaged().Only(Identity)).Knowing(azure).Plan(t).Changes {
			if each.Type == armid.ResourceGroup {
				found = each
			}
		}
		return found
	}
	g, group := NewWithT(t), GroupID(Home, "atlas-rg")
	g.Expect(groupOf(unlocked)).To(And(HaveField("Action", plan.Create), HaveField("Condition", Not(BeEmpty()))))
	g.Expect(groupOf(unlocked.Fails(group, "ResourceGroupNotFound"))).To(And(HaveField("Action", plan.Create), HaveField("Condition", BeEmpty())))
	g.Expect(groupOf(unlocked.Has(group, ""))).To(HaveField("Action", plan.Ignored))
}

func TestADeletedGroupTakesWhatOthersHavePutThere(t *testing.T) {
	old := storageIn().Without("StorageAccountsBlobService")
	holding := unlocked.Says(dataGroup+"/resources", "{value: [{id: "+dataAccount+"}, {id: "+armid.Format(Home, "DATA", armid.KeyVault, "keys")+"}]}")
	own, all := []string{"delete data", "delete backups"}, []string{"delete data", "delete backups", "delete keys"}
	for name, c := range map[string]withFacts{
		"the group goes":  {current: old.Only("Secret"), azure: holding, want: all, says: "which is deleted, and no manifest has it"},
		"long ago":        {current: old.Only("Secret"), azure: holding.Aged(31), want: all, says: "if it is still there, as it was on 20"},
		"nobody asked":    {current: old.Only("Secret"), azure: unlocked, want: own, says: "what else it holds is not known, since the snapshot does not say"},
		"it is not there": {current: old.Only("Secret"), azure: unlocked.Fails(dataGroup+"/resources", "ResourceGroupNotFound"), want: own, omits: "not known"},
		"the group stays": {current: old.Without(accountKind), azure: holding, want: []string{"delete backups"}},
	} {
		c.old = old
		t.Run(name, func(t *testing.T) { c.check(t) })
	}
}

func locked(level, scope string) Azure {
	return unlocked.Says(locks, "{value: [{id: "+scope+"/providers/Microsoft.Authorization/locks/keep, properties: {level: "+level+"}}]}").
		Says(dataGroup+"/resources", "{value: []}")
}

func TestALockRefusesDeletions(t *testing.T) {
	all := storageIn()
	onlyGroup, nothing := all.Only("Secret", "ResourceGroup"), all.Only("Secret")
	held, gone := []string{"refused backups (delete)", "refused default (delete)"}, []string{"delete backups", "delete default"}
	for name, c := range map[string]withFacts{
		"on the resource":     {current: onlyGroup, azure: locked("CanNotDelete", dataAccount), want: held, says: `the CanNotDelete lock "keep" on "backups" refuses it`},
		"on its group":        {current: onlyGroup, azure: locked("ReadOnly", dataGroup), want: held, says: "az lock delete --ids " + dataGroup + "/providers/Microsoft.Authorization/locks/keep"},
		"on the subscription": {current: onlyGroup, azure: locked("CanNotDelete", "/subscriptions/"+Home), want: held},
		"inside a group":      {current: nothing, azure: locked("CanNotDelete", dataAccount), want: append(held, "refused data (delete)")},
		"on a neighbour":      {current: onlyGroup, azure: locked("CanNotDelete", dataAccount+"2"), want: gone, omits: "lock"},
		"long ago":            {current: onlyGroup, azure: locked("CanNotDelete", dataAccount).Aged(31), want: gone, says: "would refuse it, if that is still there as on 20"},
		"locks are forbidden": {current: onlyGroup, azure: unlocked.Fails(locks, "AuthorizationFailed"), want: gone, says: "note: a lock in the subscription " + Home + " may refuse more"},
	} {
		c.old = all
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(c.check(t).MayDo(plan.Delete)).To(BeTrue(), "the controller goes on trying")
		})
	}
}

func TestOnlyAReadOnlyLockRefusesWrites(t *testing.T) {
	old := storageIn().Without("StorageAccountsBlobService")
	tagged := old.Set(accountKind, "spec.tags", "{team: shop}")
	for name, c := range map[string]withFacts{
		"an update":       {old: old, current: tagged, azure: locked("ReadOnly", dataGroup), want: []string{"refused backups"}, says: `the ReadOnly lock "keep" on "data" refuses it`},
		"a creation":      {old: old.Without(accountKind), current: old, azure: locked("ReadOnly", dataGroup), want: []string{"refused backups"}},
		"the other level": {old: old, current: tagged, azure: locked("CanNotDelete", dataGroup), want: []string{"update backups"}},
		"a lock inside":   {old: old, current: old.Set("ResourceGroup", "spec.tags", "{team: shop}"), azure: locked("ReadOnly", dataAccount), want: []string{"update data"}},
	} {
		t.Run(name, func(t *testing.T) { c.check(t) })
	}
}

func TestALockedDeletionStillBreaksTheProtectLabel(t *testing.T) {
	old := storageIn().Without("StorageAccountsBlobService").Protected(accountKind)
	shown := output.NewPlan(ruletest.Clean(old.Without(accountKind)).Since(old).Knowing(locked("CanNotDelete", dataAccount)).Plan(t))
	NewWithT(t).Expect(shown.Errors).To(ConsistOf(HaveField("Rule", "protected")))
}

func TestTheAzurePolicyOfASnapshotRefusesInAPlan(t *testing.T) {
	all := storageIn().Without("StorageAccountsBlobService")
	keeping := unlocked.Governed(AzurePolicy{}.Assign("keep", isAccount, denyAction, ""))
	for name, c := range map[string]withFacts{
		"a creation": {old: all.Without(accountKind), current: all, azure: unlocked.Governed(Denying("none", isAccount)), want: []string{"refused backups"}},
		"a deletion": {old: all, current: all.Without(accountKind), azure: keeping, want: []string{"refused backups (delete)"}},
		"long ago":   {old: all, current: all.Without(accountKind), azure: keeping.Aged(31), want: []string{"delete backups"}, says: `the assignment "keep" may deny`},
	} {
		t.Run(name, func(t *testing.T) { c.check(t) })
	}
}
