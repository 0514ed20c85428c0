// Package released holds the binary to what the last release offered. testdata/surface.txt lists that, one thing to a
// line. Beside it are objects as that release stored them, a repository with its configuration and baseline, and a snapshot.
package released

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/test/internal/built"
)

var binary string

func TestMain(m *testing.M) {
	dir := built.Programs("../..")
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "armguard")
	m.Run()
}

// run returns what the binary prints. It must exit with the given status.
func run(t *testing.T, status int, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	out, err := cmd.Output()
	NewWithT(t).Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "%v: %v", args, err)
	return string(out)
}

// surface is a set of lines in the form of surface.txt.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z-]+) `)
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
	firstWord     = regexp.MustCompile(`(?m)^[a-z-]+`)
	webhookPath   = regexp.MustCompile(`(?s)clientConfig:.*?path: (\S+)`)
)

func (s surface) addCommand(t *testing.T, words ...string) {
	t.Helper()
	name := strings.Join(append([]string{"armguard"}, words...), " ")
	s.add("command %s", name)
	commands, flags, _ := strings.Cut(run(t, 0, append(words, "--help")...), "\nFlags:")
	for _, flag := range listedFlag.FindAllStringSubmatch(flags, -1) {
		s.add("flag %s %s", name, flag[1])
	}
	_, commands, _ = strings.Cut(commands, "Available Commands:")
	for _, command := range listedCommand.FindAllStringSubmatch(commands, -1) {
		s.addCommand(t, append(words, command[1])...)
	}
}

func (s surface) addKeys(prefix string, value any) {
	items, _ := value.([]any)
	for _, item := range items {
		s.addKeys(prefix+"[]", item)
	}
	fields, _ := value.(map[string]any)
	for name, child := range fields {
		s.add("%s.%s", prefix, name)
		s.addKeys(prefix+"."+name, child)
	}
}

func (s surface) addFields(prefix string, schema *apiextensionsv1.JSONSchemaProps) {
	if schema.Items != nil {
		s.addFields(prefix+"[]", schema.Items.Schema)
	}
	for name, property := range schema.Properties {
		s.add("%s.%s %s", prefix, name, property.Type)
		for _, choice := range property.Enum {
			s.add("%s.%s = %s", prefix, name, strings.Trim(string(choice.Raw), `"`))
		}
		s.addFields(prefix+"."+name, &property)
	}
}

func (s surface) addInstalled(g *WithT, manifests string) {
	for _, path := range webhookPath.FindAllStringSubmatch(manifests, -1) {
		s.add("webhook %s", path[1])
	}
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		if !strings.Contains(document, "\nkind: CustomResourceDefinition\n") {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		g.Expect(yaml.Unmarshal([]byte(document), &crd)).To(Succeed())
		for _, version := range crd.Spec.Versions {
			if version.Served {
				s.addFields(fmt.Sprintf("field %s/%s ", crd.Spec.Names.Kind, version.Name), version.Schema.OpenAPIV3Schema)
			}
		}
	}
}

func TestAllThatWasReleasedIsStillThere(t *testing.T) {
	g, now := NewWithT(t), surface{}
	now.addCommand(t)
	now.addInstalled(g, run(t, 0, "export", "template"))
	for _, id := range firstWord.FindAllString(run(t, 0, "rules"), -1) {
		now.add("rule %s", id)
	}
	for command, call := range map[string]struct {
		status int
		input  []string
	}{
		"validate": {status: 1, input: []string{"../../examples/shop.yaml"}},
		"ids":      {input: []string{"../../examples/shop.yaml"}},
		"plan":     {input: []string{"--old", "testdata/plan-old.yaml", "testdata/plan-new.yaml"}},
	} {
		var printed any
		g.Expect(json.Unmarshal([]byte(run(t, call.status, append([]string{command, "--output", "json"}, call.input...)...)), &printed)).To(Succeed())
		now.addKeys("json "+command+" ", printed)
	}

	released, err := os.ReadFile("testdata/surface.txt")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(released).NotTo(BeEmpty())
	for line := range strings.Lines(string(released)) {
		if !now[strings.TrimSpace(line)] {
			t.Errorf("no longer offered: %s", line)
		}
	}
}

func TestStoredObjectsAreReadWithoutAFinding(t *testing.T) {
	NewWithT(t).Expect(run(t, 0, "validate", "testdata/stored-v1alpha1.yaml")).To(Equal("0 errors and 0 warnings in 2 objects; 0 skipped\n"))
}

// inStoredRepository makes a copy of that repository the working directory, away from this one's own git.
func inStoredRepository(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, os.DirFS("testdata/repository"))).To(Succeed())
	t.Chdir(dir)
}

func TestAStoredBaselineMatchesEveryFindingUnderItsConfiguration(t *testing.T) {
	inStoredRepository(t)
	var report struct{ Summary map[string]int }
	g := NewWithT(t)
	g.Expect(json.Unmarshal([]byte(run(t, 0, "validate", "--strict", "--output", "json", ".")), &report)).To(Succeed())
	g.Expect(report.Summary).To(And(HaveKeyWithValue("warnings", 3), HaveKeyWithValue("old", 3), Not(HaveKey("stale"))))
}

// A lock file holds the digest of each copy in the cache, so the form of those is stored too.
func TestAStoredLockFindsItsSourceInAStoredCache(t *testing.T) {
	dir := t.TempDir()
	g := NewWithT(t)
	g.Expect(os.CopyFS(dir, os.DirFS("testdata/locked"))).To(Succeed())
	t.Chdir(filepath.Join(dir, "repository"))
	t.Setenv("ARMGUARD_CACHE_DIR", filepath.Join(dir, "cache"))
	g.Expect(run(t, 0, "ids", ".")).To(ContainSubstring("ResourceGroup shop/landed"))
}

// The snapshot has one of each kind of answer. Its age turns errors into warnings, so only the rules are compared.
func TestAStoredSnapshotGivesEachOfItsFindings(t *testing.T) {
	g := NewWithT(t)
	out, _ := exec.CommandContext(t.Context(), binary, "validate", "--azure", "testdata/snapshot/snapshot.json", "--output", "json", "testdata/snapshot/shop.yaml").Output()
	var report struct{ Findings []struct{ Rule string } }
	g.Expect(json.Unmarshal(out, &report)).To(Succeed())
	found := map[string]bool{}
	for _, finding := range report.Findings {
		found[finding.Rule] = true
	}
	for subject := range strings.FieldsSeq("aks-version database feature federation image image-terms not-found policy quota rights type-region vm-capability vm-size") {
		g.Expect(found).To(HaveKey("azure-" + subject))
	}
	g.Expect(string(out)).NotTo(ContainSubstring("cannot be read"))

	plan := run(t, 0, "plan", "--azure", "testdata/snapshot/snapshot.json", "--old", "testdata/snapshot/shop.yaml", "testdata/stored-v1alpha1.yaml")
	g.Expect(plan).To(And(ContainSubstring(`the CanNotDelete lock "keep"`), ContainSubstring("Microsoft.KeyVault/vaults/by-hand")))
}

// removedRules are the deliberate breaks: IDs that the last release took in place of several rules each. CHANGELOG.md has
// the upgrade step.
var removedRules = []string{"aks-control-plane", "aks-node-config", "aks-pool"}

func TestARemovedRuleIsOnlyAWarningWhereItIsStored(t *testing.T) {
	inStoredRepository(t)
	g := NewWithT(t)
	for _, id := range removedRules {
		group := fmt.Sprintf(`{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, spec: {location: westeurope},
  metadata: {name: shop, annotations: {armguard.cluster.x-k8s.io/waive: %s=known}}}`, id)
		g.Expect(os.WriteFile("group.yaml", []byte(group), 0o600)).To(Succeed())
		g.Expect(os.WriteFile(".armguard.yaml", fmt.Appendf(nil, "rules: {%s: warning}", id), 0o600)).To(Succeed())
		out, err := exec.CommandContext(t.Context(), binary, "validate", "group.yaml").CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", out)
		g.Expect(string(out)).To(And(ContainSubstring("there is no rule %q", id), ContainSubstring("%q is not a rule that can be waived", id)))
	}
}
