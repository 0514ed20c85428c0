package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// validateTree validates some files beside an object that has an error.
func validateTree(t *testing.T, files map[string]string) string {
	t.Helper()
	return capped(t, nil, "validate", "--render-timeout=2s", writeTree(t, files))
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	files["wrong.yaml"] = strings.Replace(aso, "name: a", "name: b", 1) + "  colour: red"
	return writeFiles(t, files)
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	return dir
}

func chartWith(template string) map[string]string {
	return map[string]string{"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "chart/templates/a.yaml": aso + "# " + template}
}

func overlayWith(lines string) map[string]string {
	return map[string]string{"overlay/kustomization.yaml": "resources: [a.yaml]\n" + lines, "overlay/a.yaml": aso}
}

func TestWhatRendersWithoutEndIsGivenUp(t *testing.T) {
	diamond := overlayWith("")
	for level := range 30 {
		below := fmt.Sprintf("../%d", level-1)
		if level == 0 {
			below = "../overlay"
		}
		diamond[fmt.Sprintf("%d/kustomization.yaml", level)] = fmt.Sprintf("resources: [../%[1]da, ../%[1]db]", level)
		for _, side := range []string{"a", "b"} {
			diamond[fmt.Sprintf("%d%s/kustomization.yaml", level, side)] = fmt.Sprintf("{namePrefix: %s, resources: [%s]}", side, below)
		}
	}
	aliases := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n" + aso + "a: &a [x,x,x,x,x,x,x,x,x]\n" + times(9, aliasLevel)
	copies := repeat(60, `{"op": "copy", "from": "/spec", "path": "/spec/copy#"},`)

	for name, files := range map[string]map[string]string{
		"a loop":             chartWith(`{{ range 900000000000 }}{{ end }}`),
		"recursion":          chartWith(`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`),
		"a diamond":          diamond,
		"a cycle":            {"a/kustomization.yaml": "resources: [../b, a.yaml]", "a/a.yaml": aso, "b/kustomization.yaml": "resources: [../a]"},
		"aliases in a patch": overlayWith(fmt.Sprintf("patches: [{patch: %q}]", aliases)),
		"doubling copies":    overlayWith(fmt.Sprintf("patches: [{target: {name: a}, patch: '[%s]'}]", strings.TrimSuffix(copies, ","))),
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(validateTree(t, files)).To(And(HavePrefix("exit status 1\n1 error and 1 warning"), ContainSubstring("not fully checked")))
		})
	}
}

const chartIsNamed = `^exit status 2\n\narmguard: rendering \S+/chart needs more than 1024 MiB`

func TestAChartThatTakesTooMuchMemoryIsNamed(t *testing.T) {
	for _, template := range []string{
		`{{ $all := list }}{{ range 4000 }}{{ $all = append $all (repeat 1000000 "x") }}{{ end }}`,
		`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ $a }}`,
	} {
		// On a busy machine the time is up first.
		NewWithT(t).Expect(validateTree(t, chartWith(template))).To(MatchRegexp(chartIsNamed + `|^exit status 1\n1 error and 1 warning`))
	}
}

// Go's runtime can stall while one call fills gigabytes, so the manual promises the message here, and no peak.
func TestAChartThatTakesTooMuchMemoryInOneCallIsNamed(t *testing.T) {
	dir := writeTree(t, chartWith(`{{ repeat 2000000000 "x" }}`))
	NewWithT(t).Expect(measure(t, nil, "validate", "--render-timeout=1m", dir).text).To(MatchRegexp(chartIsNamed))
}

func TestAFolderWithAWholeFleetIsRendered(t *testing.T) {
	files := map[string]string{
		"fleet/kustomization.yaml": "resources: [groups.yaml]",
		"fleet/groups.yaml":        repeat(3000, "---\n"+strings.Replace(aso, "name: a", "name: g#", 1)+"  colour#: red\n"),
	}
	dir := writeFiles(t, files)
	NewWithT(t).Expect(capped(t, nil, "validate", "--render-timeout=1m", dir)).To(HavePrefix("exit status 1\n3000 errors and 0 warnings"))
}
