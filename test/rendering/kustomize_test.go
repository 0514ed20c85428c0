// Package rendering holds what armguard renders to the kustomize binary, and to its promise to stay in the repository.
package rendering

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/source/kustomize"
	"github.com/capz-armguard/armguard/internal/source/repo"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)).To(Succeed())
	}
}

// compare fails unless both refuse a folder, or both give the same texts. It reports which.
func compare(t *testing.T, root, dir string) (isBuilt bool) {
	t.Helper()
	g := NewWithT(t)
	plan := kustomize.NewPlan(repo.Around(root).View(), dir, kustomize.Edits{})
	g.Expect(plan.Gaps).To(BeEmpty(), dir) // So the binary has nothing to fetch either.
	result, ourErr := plan.Build(t.Context())

	cmd := exec.CommandContext(t.Context(), "../../bin/tools/kustomize", "build", "--load-restrictor=LoadRestrictionsNone", filepath.Join(root, dir))
	printed, theirErr := cmd.Output()
	g.Expect(cmd.ProcessState).NotTo(BeNil(), "run `make test-tools` first: %v", theirErr)
	g.Expect(ourErr == nil).To(Equal(theirErr == nil), "%s: we say %v, and kustomize %v", dir, ourErr, theirErr)
	if theirErr != nil {
		return false
	}
	var ours, theirs []string
	for _, obj := range result.Objects {
		if obj.YAML != nil {
			ours = append(ours, strings.TrimSuffix(string(obj.YAML), "\n"))
		}
	}
	for text := range strings.SplitSeq(strings.TrimSuffix(string(printed), "\n"), "\n---\n") {
		if !strings.Contains(text, "\nkind: CustomResourceDefinition\n") {
			theirs = append(theirs, text)
		}
	}
	g.Expect(ours).To(ConsistOf(theirs), dir)
	return true
}

func TestCAPZsFlavorsAreBuiltAsByTheBinary(t *testing.T) {
	g := NewWithT(t)
	capz, err := moddir.Find(t.Context(), moddir.CAPZ)
	g.Expect(err).NotTo(HaveOccurred())
	files, err := fs.Glob(os.DirFS(capz.Dir), "templates/flavors/*/kustomization.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(len(files)).To(BeNumerically(">", 25))
	for _, file := range files {
		g.Expect(compare(t, capz.Dir, filepath.Dir(file))).To(BeTrue(), file)
	}
}

var parts = map[string]string{
	"base/kustomization.yaml": "resources: [group.yaml, web.yaml]",
	"base/group.yaml": `apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: shop}
spec: &spec {location: northeurope, tags: {managed: yes, count: "01", owner: $(OWNER)}}
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}, data: {a: b}}]}`,
	"base/web.yaml":              "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}",
	"part/kustomization.yaml":    "{kind: Component, commonAnnotations: {part: 'on'}}",
	"local.yaml":                 "{apiVersion: v1, kind: ConfigMap, metadata: {name: local, annotations: {config.kubernetes.io/local-config: 'true'}}}",
	"merge.yaml":                 "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: shop}, spec: {location: westeurope}}",
	"containers.yaml":            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: b, image: c}]}}}}",
	"operations.json":            `[{"op": "add", "path": "/spec/azureName", "value": "renamed"}]`,
	"settings.env":               "REGION=eastus\n",
	"replacement.yaml":           "{source: {kind: ConfigMap, name: listed, fieldPath: data.a}, targets: [{select: {kind: ResourceGroup}, fieldPaths: [spec.location]}]}",
	"references.yaml":            "varReference: [{kind: ResourceGroup, path: spec/tags/owner}]",
	"prefixer.yaml":              "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: p-, fieldSpecs: [{path: metadata/name}]}",
	"plugins/kustomization.yaml": "resources: [patcher.yaml]",
	"plugins/patcher.yaml":       "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: q}, path: ../merge.yaml}",
	"schema.json":                `{"definitions": {}}`,
}

// settings are lines of a kustomization. Each list has the choices for one key.
var settings = [][]string{
	{"namespace: team"},
	{"namePrefix: a-", "nameSuffix: -z"},
	{"commonLabels: {tier: gold}", "labels: [{pairs: {tier: gold}}]"},
	{"components: [../part]"},
	{"patches: [{path: ../merge.yaml}, {path: ../containers.yaml}]", "patches: [{path: ../operations.json, target: {kind: ResourceGroup}}]", `patches: [{target: {kind: ResourceGroup}, patch: "- {op: remove, path: /spec/none}"}]`},
	{"patchesStrategicMerge: [../merge.yaml]"},
	{"patchesJson6902: [{path: ../operations.json, target: {group: resources.azure.com, version: v1api20200601, kind: ResourceGroup, name: shop}}]"},
	{"configMapGenerator: [{name: settings, envs: [../settings.env], files: [key=../merge.yaml], literals: [a=b]}]"},
	{"secretGenerator: [{name: keys, files: [../settings.env]}]"},
	{"replacements: [{path: ../replacement.yaml}]"},
	{"vars: [{name: OWNER, objref: {apiVersion: v1, kind: ConfigMap, name: listed}}]\nconfigurations: [../references.yaml]"},
	{"transformers: [../prefixer.yaml]", "transformers: [../plugins]"},
	{"images: [{name: a, newTag: '2'}]"},
	{"openapi: {path: ../schema.json}"},
}

func TestGeneratedOverlaysAreBuiltAsByTheBinary(t *testing.T) {
	const count = 60
	random, root := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	write(t, root, parts)
	built := 0
	for i := range count {
		lines := []string{[]string{"resources: [../base]", "bases: [../base]", "resources: [../base, ../local.yaml]"}[i%3]}
		for _, choices := range settings {
			if i >= 3 && random.IntN(4) == 0 {
				lines = append(lines, choices[random.IntN(len(choices))])
			}
		}
		dir := fmt.Sprint("overlay-", i)
		write(t, root, map[string]string{dir + "/kustomization.yaml": strings.Join(lines, "\n")})
		if compare(t, root, dir) {
			built++
		}
	}
	NewWithT(t).Expect(built).To(And(BeNumerically(">", count*2/3), BeNumerically("<", count)))
}
