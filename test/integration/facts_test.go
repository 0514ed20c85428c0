package integration

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const poolSize, withheldSize = "spec.template.vmSize", "Standard_M8ms"

func TestAdmissionGoesByFactsThatAreKeptFresh(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	m := n.reported(enforcing.Name)
	n.Expect(n.create(m.Without(Pool))).To(Succeed())
	// No pool has been written yet.
	n.Eventually(management.Azure.Requests).WithArguments(n.subscription() + "/providers/Microsoft.Compute/skus").ShouldNot(BeEmpty())
	tryPool := func(size string) error { return n.create(m.Only(Pool).Set(Pool, poolSize, size), dryRun) }
	n.Eventually(tryPool).WithArguments(withheldSize).Should(MatchError(ContainSubstring("[azure-vm-size]")))
	n.Expect(tryPool("Standard_B2s")).To(Succeed())

	policy := filepath.Join("testdata", "azure-policy.json")
	n.Expect(management.Azure.Govern(n.subscription(), policy)).To(Succeed())
	n.Eventually(tryPool).WithArguments("Standard_B2s").Should(MatchError(ContainSubstring(`[azure-policy] the assignment "no-burst" denies`)))
	n.Expect(tryPool("Standard_D2ps_v5")).NotTo(MatchError(ContainSubstring("[azure-policy]")))
	management.Azure.Answer("/subscriptions/"+n.subscription()+"/providers/Microsoft.Authorization/policyAssignments", fakearm.Forbidden)
	n.Eventually(tryPool).WithArguments("Standard_B2s").Should(Succeed())
	n.Expect(management.Azure.Requests(n.subscription())).To(HaveEach(HaveField("Method", http.MethodGet)))
}

func TestWhatGotInWithoutFactsIsReportedAndCanBeChanged(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	m := n.reported(enforcing.Name).Set(Pool, poolSize, withheldSize)
	n.Expect(n.create(m.Without(Identity))).To(Succeed())
	n.Expect(n.create(m.Only(Identity))).To(Succeed())
	n.awaitCondition("Ready", "False RuleErrors: AzureMachinePool")
	n.Expect(n.report().Status.Findings).To(ContainElement(HaveField("Rule", "azure-vm-size")))
	n.Eventually(func() error { return n.patch(m, Pool, `{"spec": {"template": {"vmSize": "Standard_X9"}}}`, dryRun) }).Should(MatchError(ContainSubstring("[azure-vm-size]")))
	n.Expect(n.patch(m, Pool, `{"spec": {"additionalTags": {"team": "shop"}}}`)).To(Succeed())
}

func TestAReportTakesAPoolsSizeFromItsStatus(t *testing.T) {
	t.Parallel()
	n := newTenant(t, enforcing)
	n.Expect(n.create(n.reported(enforcing.Name).Set(MachinePool, "spec.replicas", "30"))).To(Succeed())
	n.awaitCondition("Verified", "True")
	n.Eventually(func() []v1alpha1.Finding { return n.report().Status.Findings }).Should(ContainElement(HaveField("Rule", "azure-quota")))
	n.Expect(management.Azure.Requests(GroupID(n.subscription(), "atlas-rg")+"/providers/Microsoft.Compute")).To(BeEmpty(), "a fleet has too many pools to ask for each")
}

func TestASnapshotCanBeTakenForALiveCluster(t *testing.T) {
	n, file := newTenant(t, nil), filepath.Join(t.TempDir(), "snapshot.json")
	n.Expect(n.create(n.reported("nobody").Set(Pool, poolSize, withheldSize))).To(Succeed())
	run := func(args ...string) string {
		cmd := exec.CommandContext(n.ctx, management.Armguard, append(args, "--from-cluster", "--kubeconfig", management.Kubeconfig(), "-n", n.namespace)...)
		cmd.Env = []string{"AZURE_TENANT_ID=tenant", "AZURE_CLIENT_ID=" + fakearm.User, "AZURE_CLIENT_SECRET=right"}
		out, _ := cmd.CombinedOutput() // What it prints says how it went.
		return string(out)
	}
	n.Expect(run(append([]string{"snapshot", "--output", file}, management.Azure.Flags()...)...)).To(ContainSubstring("wrote " + file))
	n.Expect(run("validate", "--azure", file)).To(ContainSubstring("[azure-vm-size]"))
}
