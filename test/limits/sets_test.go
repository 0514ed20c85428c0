package limits

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// setOf returns an ApplicationSet whose Applications each install the chart under the name that a generator gives.
func setOf(name, generator, more string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: %s}, spec: {goTemplate: true, generators: [%s],
  template: {metadata: {name: "{{ .name }}"}, spec: {source: {repoURL: "https://example.com/fleet", path: chart, %s}}}}}`, name, generator, more)
}

func withGroupChart(files map[string]string) map[string]string {
	files["chart/Chart.yaml"] = "{apiVersion: v2, name: a, version: 1.0.0}"
	files["chart/templates/a.yaml"] = "apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\n" +
		"metadata: {name: {{ .Release.Name }} }\nspec:\n  location: westeurope\n  azureName: {{ .Values.group | default .Release.Name }}\n"
	return files
}

func filesGenerator(pattern string) string {
	return fmt.Sprintf(`{git: {repoURL: "https://example.com/fleet", files: [{path: %q}]}}`, pattern)
}

// wideSets have many Applications, each with a mistake that is traced to its element or its file.
func wideSets(many int) map[string]map[string]string {
	const values = `helm: {valuesObject: {group: "{{ .group }}"}}`
	ofFiles := map[string]string{}
	for i := range many {
		set := fmt.Sprint("s", i%50)
		ofFiles["apps/"+set+".yaml"] = setOf(set, filesGenerator("teams/"+set+"/*.yaml"), values)
		ofFiles[fmt.Sprintf("teams/%s/%d.yaml", set, i)] = fmt.Sprintf("name: a%d\ngroup: not/valid%[1]d\n", i)
	}
	return map[string]map[string]string{
		"one list":   {"apps/set.yaml": setOf("s", "{list: {elements: [\n"+repeat(many, "  {name: a#, group: not/valid#},\n")+"  ]}}", values)},
		"fifty sets": ofFiles,
	}
}

func TestTenTimesTheApplicationsTakeAtMostTwelveTimesTheTime(t *testing.T) {
	narrow := wideSets(200)
	for name, files := range wideSets(2000) {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			small := run(t, nil, "validate", writeFiles(t, withGroupChart(narrow[name])))
			big := run(t, nil, "validate", writeFiles(t, withGroupChart(files)))
			t.Logf("%v, then %v", small.processor, big.processor)
			g.Expect(big.text).To(HavePrefix("exit status 1\n2000 errors and 0 warnings"))
			g.Expect(big.processor).To(BeNumerically("<", 12*small.processor))
		})
	}
}

func TestASetThatGeneratesWithoutEndIsGivenUp(t *testing.T) {
	list := func(key string) string { return "{list: {elements: [" + repeat(500, "{"+key+": a#},") + "]}}" }
	matrix := func(a, b string) string { return "{matrix: {generators: [" + a + ", " + b + "]}}" }
	one := "{list: {elements: [{name: a}]}}"
	for name, files := range map[string]map[string]string{
		"a loop":   {"set.yaml": setOf("s", one, `chart: "{{ range 900000000000 }}{{ end }}"`)},
		"matrices": {"set.yaml": setOf("s", matrix(matrix(list("name"), list("b")), matrix(list("c"), list("d"))), "")},
		"a long key": {
			"set.yaml":     strings.Replace(setOf("s", filesGenerator("teams/*"), ""), "goTemplate: true", "goTemplate: false", 1),
			"teams/a.json": `{` + strings.Repeat(`"`+strings.Repeat("k", 1000)+`": {`, 90) + `"a": [` + strings.Repeat("1,", 200_000) + "1]" + strings.Repeat("}", 91),
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := capped(t, nil, "validate", writeTree(t, withGroupChart(files)))
			NewWithT(t).Expect(result).To(And(HavePrefix("exit status 1\n1 error and 1 warning"), ContainSubstring("not fully checked")))
		})
	}
}
