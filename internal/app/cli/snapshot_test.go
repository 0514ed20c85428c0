package cli_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

const (
	snapshotFile = "azure/snapshot.json"
	inHome       = "/subscriptions/" + Home + "/providers/Microsoft."
	poolSize     = "spec.template.vmSize"
)

// subscriber has a folder with a manifest, and a login for the fake.
type subscriber struct {
	*WithT
	t    *testing.T
	dir  string
	fake *fakearm.Server
}

func newSubscriber(t *testing.T, m Manifest) subscriber {
	t.Helper()
	s := subscriber{WithT: NewWithT(t), t: t, dir: t.TempDir(), fake: fakearm.ForTest(t)}
	s.write("input.yaml", m.YAML())
	return s
}

func (s subscriber) write(name, text string) {
	s.Expect(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)).To(Succeed())
}

func (s subscriber) read(name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	s.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

type outcome struct {
	Status      int
	Out, Errors string
}

// run points the commands that ask Azure at the fake.
func (s subscriber) run(args ...string) outcome {
	if args[0] == "snapshot" || args[0] == "preflight" {
		args = slices.Concat(args, s.fake.Flags())
	}
	var out, errors bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), "armguard", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &out, &errors
	_ = cmd.Run() // Its status is returned.
	return outcome{Status: cmd.ProcessState.ExitCode(), Out: out.String(), Errors: errors.String()}
}

func (s subscriber) snapshot(more ...string) outcome {
	return s.run(append([]string{"snapshot", "--output", snapshotFile, "."}, more...)...)
}

func (s subscriber) posts() []fakearm.Request {
	return slices.DeleteFunc(s.fake.Requests(""), func(r fakearm.Request) bool { return r.Method == http.MethodGet })
}

func ends(status int, errors string) OmegaMatcher {
	return And(HaveField("Status", status), HaveField("Errors", ContainSubstring(errors)))
}

// rulesIn returns those of the findings in a text, with their severities.
func rulesIn(o outcome) (found []string) {
	for _, match := range regexp.MustCompile(`(?m)^\S+ (error|warning): .*\[([a-z-]+)\]$`).FindAllStringSubmatch(o.Out, -1) {
		found = append(found, match[1]+" "+match[2])
	}
	return found
}

func TestASnapshotGivesTheVerdictOfAzureWithoutAsking(t *testing.T) {
	s := newSubscriber(t, SelfManaged().Set(Pool, poolSize, "Standard_M8ms").SetText(Template, TemplateDiskKey, ID(Home, armid.DiskEncryptionSet)))
	policy := filepath.Join(root, "examples", "azure-policy")
	s.Expect(s.fake.Govern(Home, filepath.Join(policy, "definitions.json"), filepath.Join(policy, "assignments.json"))).To(Succeed())
	s.Expect(s.snapshot()).To(And(ends(0, "asking about the subscription "+Home+" (1 of 1)"), ends(0, "wrote "+snapshotFile)))
	asking := s.run("preflight", "--read-only", ".")
	s.Expect(rulesIn(asking)).To(ContainElements("error azure-vm-size", "error azure-not-found", "error azure-policy"))
	s.Expect(s.posts()).To(BeEmpty())

	requests, whoSays := len(s.fake.Requests("")), regexp.MustCompile(`the snapshot has the answer "\w+"|Azure answered 404 \w+`)
	stored := s.run("validate", "--azure", snapshotFile, ".")
	s.Expect(stored.Status).To(Equal(1))
	s.Expect(whoSays.ReplaceAllString(stored.Out, "")).To(Equal(whoSays.ReplaceAllString(asking.Out, "")))
	s.Expect(s.fake.Requests("")).To(HaveLen(requests))
}

func TestASnapshotServesTheNextChangeToo(t *testing.T) {
	s := newSubscriber(t, SelfManaged())
	s.Expect(s.snapshot("--region", "West US")).To(HaveField("Status", 0))
	s.write(".armguard.yaml", "{azure: [azure], rules: {azure-rights: 'off'}}")
	check := func(m Manifest) outcome {
		s.write("input.yaml", m.YAML())
		return s.run("validate", ".")
	}
	s.Expect(rulesIn(check(SelfManaged()))).To(BeEmpty())
	s.Expect(rulesIn(check(AKS().Set(AKSControlPlane, "spec.version", "v1.32.40")))).To(ContainElement("error azure-aks-version"))
	moved := SelfManaged().Set(Pool, poolSize, "Standard_M8ms")
	s.Expect(rulesIn(check(moved.Set(AzureCluster, "spec.location", "westus").Set(Pool, "spec.location", "westus")))).To(ContainElement("error azure-vm-size"))

	unasked := check(moved.Set(AzureCluster, "spec.location", "eastus").Set(Pool, "spec.location", "eastus"))
	s.Expect(rulesIn(unasked)).To(And(Not(BeEmpty()), HaveEach("warning azure-unknown")))
	s.Expect(unasked.Out).To(ContainSubstring("not fully checked"))
}

func TestTheSameAnswersGiveTheSameSnapshot(t *testing.T) {
	s := newSubscriber(t, SelfManaged().Join(ASOManaged()).Set("Secret", "stringData.AZURE_CLIENT_SECRET", "hunter2"))
	s.fake.Put(GroupID(Home, "atlas-rg"), `{"location": "northeurope", "tags": {"password": "hunter2"}}`)
	s.fake.Put(armid.Format(Home, "atlas-rg", armid.ScaleSet, "batch"), `{"properties": {"virtualMachineProfile": {"osProfile": {"customData": "hunter2"}}}}`)
	taken := regexp.MustCompile(`"taken": ".*"`)
	s.Expect(s.snapshot()).To(HaveField("Status", 0))
	first := s.read(snapshotFile)
	s.Expect(first).To(And(ContainSubstring("virtualMachineScaleSets/batch"), Not(ContainSubstring("hunter2"))))
	// The first is now among the input, and is passed over.
	printed := s.run("snapshot", ".")
	s.Expect(printed).To(HaveField("Status", 0))
	s.Expect(taken.ReplaceAllString(printed.Out, "")).To(Equal(taken.ReplaceAllString(first, "")))
}

func TestASnapshotIsWrittenWholeOrNotAtAll(t *testing.T) {
	s := newSubscriber(t, SelfManaged())
	s.fake.Answer(inHome+"Authorization/locks", fakearm.Forbidden)
	s.Expect(s.snapshot()).To(ends(0, "warning: you may not read "+inHome+"Authorization/locks"))
	good := s.read(snapshotFile)
	s.Expect(good).To(ContainSubstring(`Authorization/locks": {"error":{"code":"AuthorizationFailed"}}`))

	s.fake.Answer(inHome+"Authorization/roleAssignments", fakearm.Throttled(time.Hour))
	s.Expect(s.snapshot()).To(ends(2, "no snapshot was written, since there is no answer for /subscriptions/"))
	t.Setenv("AZURE_CLIENT_SECRET", fakearm.WrongSecret)
	s.Expect(s.snapshot()).To(ends(2, "no snapshot was written, since signing in to Azure failed; run `az login`"))
	s.write("broken.yaml", "apiVersion: resources.azure.com/v1api20200601\nkind: [")
	s.Expect(s.snapshot()).To(ends(2, "broken.yaml"))
	s.Expect(s.read(snapshotFile)).To(Equal(good))
	s.Expect(os.ReadDir(filepath.Join(s.dir, "azure"))).To(HaveLen(1))
}

func TestASnapshotNeedsASubscription(t *testing.T) {
	s := newSubscriber(t, Manifest{}.WithResourceGroup("data", "data"))
	s.Expect(s.snapshot()).To(And(ends(2, "does not show the subscription of Secret default/aso-credential"), ends(2, "the input names no subscription")))
	s.Expect(s.snapshot("--subscription", "mine")).To(ends(2, `--subscription: "mine" is no GUID`))
	s.Expect(s.snapshot("--region", "/")).To(ends(2, `--region: "/" is no name of one`))
	s.Expect(s.run("snapshot", "--output", "json", ".")).To(ends(2, "must be a file that ends in .json"))
	s.Expect(s.fake.Requests("")).To(BeEmpty())
	s.Expect(s.snapshot("--subscription", Away)).To(ends(0, "asking about the subscription "+Away))
}

func TestPreflightHasAzureJudgeEachRequest(t *testing.T) {
	m := Manifest{}.WithCredential("aso-credential", Home).WithResourceGroup("data", "data").
		AddASO("storage/StorageAccount", "backups", "{owner: {name: data}}").
		AddASO("storage/StorageAccountsBlobService", "default", "{owner: {name: backups}}").
		AddASO("network/VirtualNetwork", "net", "{owner: {name: data}, addressSpace: {addressPrefixes: [10.8.0.0/16]}}").
		Add("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}").
		AddASO("dbforpostgresql/FlexibleServer", "orders", "{owner: {name: data}, administratorLogin: shop, administratorLoginPassword: {name: login, key: password}}")
	s := newSubscriber(t, m)
	s.fake.Put(armid.Format(Away, "theirs", armid.StorageAccount, "backups"), "{}")
	s.fake.Object("net", `{"code": "NotThisRange", "message": "The range 10.8.0.0/16 is reserved."}`)
	s.Expect(rulesIn(s.run("preflight", "--read-only", "."))).NotTo(ContainElement(HavePrefix("error")))
	s.Expect(s.posts()).To(BeEmpty())

	judged := s.run("preflight", ".")
	s.Expect(rulesIn(judged)).To(ContainElements("error azure-name-taken", "error azure-validation"))
	s.Expect(judged.Out).To(ContainSubstring("VirtualNetwork default/net, spec.addressSpace.addressPrefixes[0]"))
	s.Expect(judged).To(And(
		ends(1, "has seen 4 of the requests; it tries only some checks, so a pass does not prove that one will succeed"),
		ends(1, "has not seen 1 of the requests, since for each the input has yet to create what holds it"),
	))
	s.Expect(s.posts()).To(And(ContainElement(HaveField("Body", ContainSubstring("administratorLoginPassword"))), HaveEach(HaveField("Body", Not(ContainSubstring("hunter2"))))))
}

func TestPreflightKeepsTheFingerprintsOfTheLastRelease(t *testing.T) {
	s := newSubscriber(t, ASOManaged().Set(ASOPool, "spec.resources[0].spec.vmSize", "Standard_M8ms").Join(SelfManaged().Set(Template, "spec.template.spec.vmSize", "Standard_M8ms")))
	s.Expect(s.run("preflight", "--read-only", "--output", "json", ".").Out).
		To(And(ContainSubstring("d85b0c6f38945791848e245d954623bf"), ContainSubstring("8572e31e31dcd87ae4cd6adffbb769d0")))
}

func TestAPlanShowsAnEditOfTheSnapshot(t *testing.T) {
	s := newSubscriber(t, SelfManaged())
	for revision, azure := range map[string]Azure{"old": Offering(), "new": Offering().Lacks("~Compute/skus")} {
		s.Expect(os.Mkdir(filepath.Join(s.dir, revision), 0o700)).To(Succeed())
		s.write(revision+"/input.yaml", SelfManaged().YAML())
		s.write(revision+"/snapshot.json", string(azure.JSON()))
	}
	s.Expect(s.run("plan", "--azure", "new/snapshot.json", "--old", "old", "new").Out).
		To(MatchRegexp(`(?s)Loosened.*snapshot.json.*it no longer answers "…/providers/microsoft.compute/skus"`))
}

func TestEachCredentialGetsItsOwnRole(t *testing.T) {
	s := newSubscriber(t, SelfManaged().Set(Pool, "spec.identity", "UserAssigned").
		SetText(Pool, "spec.userAssignedIdentities[0].providerID", "azure://"+ID(Home, armid.UserAssignedIdentity)).
		WithCredential("aso-credential", Away).WithResourceGroup("data", "data").SetText("ResourceGroup", ReconcilePolicy, "detach-on-delete"))
	s.Expect(s.run("export", "role", ".")).To(ends(0, "there are 2 credentials"))
	s.Expect(s.run("export", "role", "--credential", "default/other", ".")).To(ends(2, `uses no "default/other", but default/deployer, default/aso-credential`))
	roleOf := func(credential string) (role struct{ Actions, AssignableScopes []string }) {
		s.Expect(json.Unmarshal([]byte(s.run("export", "role", "--credential", credential, ".").Out), &role)).To(Succeed())
		return role
	}
	const group = "Microsoft.Resources/subscriptions/resourceGroups/"
	s.Expect(roleOf("default/aso-credential")).To(And(HaveField("Actions", ConsistOf(group+"read", group+"write")), HaveField("AssignableScopes", ConsistOf("/subscriptions/"+Away))))
	s.Expect(roleOf("default/deployer").Actions).To(And(
		ContainElements("Microsoft.Network/virtualNetworks/subnets/join/action", "Microsoft.ManagedIdentity/userAssignedIdentities/assign/action"),
		HaveEach(Not(Or(ContainSubstring("*"), HavePrefix("Microsoft.Authorization/")))),
	))
	s.write("input.yaml", Manifest{}.WithCredential("aso-credential", Away).YAML())
	s.Expect(s.run("export", "role", ".")).To(ends(2, "the input makes nothing in Azure"))
}
