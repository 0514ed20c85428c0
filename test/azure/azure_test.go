// Package azure checks that armguard understands Azure's answers. With the build tag azure it asks a real subscription, in which it
// changes nothing. Otherwise it asks the fake, which shows only that the checks themselves work.
package azure

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/built"
)

var binary string

func TestMain(m *testing.M) {
	dir := built.Programs("../..")
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "armguard")
	m.Run()
}

// takenName is that of a storage account which someone else has.
const takenName = "test"

// place is where the checks ask. flags are for the commands that do.
type place struct {
	subscription, region string
	flags                []string
}

// mistakes has one for each kind of answer.
func (p place) mistakes() string {
	m := SelfManaged().Set(Pool, "spec.template.vmSize", "Standard_D3s_v5").Join(AKS().Without(Identity).Set(AKSControlPlane, "spec.version", "v1.32.99")).
		WithCredential("aso-credential", Home).WithResourceGroup("data", "armguard-never-made").
		AddASO("storage/StorageAccount", takenName, "{owner: {name: data}}").
		AddASO("storage/StorageAccount", "orphan", "{azureName: armguardnevermade, owner: {armId: "+GroupID(Home, "armguard-missing")+"}}")
	return strings.NewReplacer(Home, p.subscription, "northeurope", p.region).Replace(m.YAML())
}

func (p place) run(t *testing.T, args ...string) []byte {
	t.Helper()
	var problems strings.Builder
	cmd := exec.CommandContext(t.Context(), binary, append(args, "-")...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(p.mistakes()), &problems
	out, _ := cmd.Output() // Findings give the status 1.
	t.Logf("armguard %s:\n%s", args[0], &problems)
	NewWithT(t).Expect(cmd.ProcessState.ExitCode()).To(BeElementOf(0, 1))
	return out
}

func (p place) findings(t *testing.T, args ...string) (rules []string) {
	t.Helper()
	var report output.Report
	NewWithT(t).Expect(json.Unmarshal(p.run(t, append(args, "--output", "json")...), &report)).To(Succeed())
	for _, finding := range report.Findings {
		t.Logf("%s: %s [%s]", finding.Severity, finding.Message, finding.Rule)
		if rules = append(rules, finding.Rule); strings.Contains(finding.Message, "Azure's own validation says was not checked") {
			t.Error("Azure's validation has given no verdict")
		}
	}
	return rules
}

func (p place) check(t *testing.T) {
	t.Helper()
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "snapshot.json")
	p.run(t, append([]string{"snapshot", "--output", file}, p.flags...)...)
	text, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	var snapshot struct{ Answers map[string]json.RawMessage }
	g.Expect(json.Unmarshal(text, &snapshot)).To(Succeed())
	for path, answer := range snapshot.Answers {
		var failed struct{ Error struct{ Code string } }
		_ = json.Unmarshal(answer, &failed) // Most are no error.
		if code := failed.Error.Code; code != "" && facts.ReasonOf(code) != facts.NotFound && !strings.Contains(code, "Regist") {
			t.Errorf("%s has the answer %s, so the question may be wrong", path, code)
		}
	}
	inSnapshot := ContainElements("azure-vm-size", "azure-aks-version", "azure-not-found")
	g.Expect(p.findings(t, "validate", "--azure", file)).To(inSnapshot)
	g.Expect(p.findings(t, append([]string{"preflight"}, p.flags...)...)).To(And(inSnapshot, ContainElement("azure-name-taken")))
}

func TestTheFake(t *testing.T) {
	fake := fakearm.ForTest(t)
	fake.Put(armid.Format(Away, "theirs", armid.StorageAccount, takenName), "{}")
	place{subscription: Home, region: "westus", flags: fake.Flags()}.check(t)
}
