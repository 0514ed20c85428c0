package limits

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func TestNoPatchOfAClassRunsWithoutBound(t *testing.T) {
	for name, text := range map[string]string{
		"a long loop":     `{{ range 9000000000 }}{{ end }}`,
		"nested loops":    `{{ range until 9000 }}{{ range until 9000 }}{{ range until 9000 }}{{ end }}{{ end }}{{ end }}`,
		"a long text":     `{{ repeat 9000000000 "x" }}`,
		"a doubling text": `{{ $x := "x" }}{{ range 99 }}{{ $x = print $x $x }}{{ end }}`,
		"a doubling list": `{{ $x := list 1 }}{{ range 99 }}{{ $x = list $x $x }}{{ end }}{{ toJson $x }}`,
		"recursion":       `{{ define "a" }}{{ template "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
		"a key":           `{{ genPrivateKey "rsa" }}`,
		"aliases":         "a: &a [x,x,x,x,x,x,x,x,x]\n" + times(9, aliasLevel),
	} {
		t.Run(name, func(t *testing.T) {
			m := Fleet().WithPatch(Template, "{op: add, path: /spec/template/spec/additionalTags}")
			m = m.SetText(Class, m.Path+".valueFrom.template", text).WithCluster("lyra")
			NewWithT(t).Expect(capped(t, strings.NewReader(m.YAML()), "validate", "--strict", "-")).To(HavePrefix("exit status 1"))
		})
	}
}

func aliasLevel(level int) string {
	inner, outer := string(rune('a'+level)), string(rune('b'+level))
	return outer + ": &" + outer + " [" + strings.Repeat("*"+inner+",", 9) + "]\n"
}

func TestAHugeTopologyIsNotRendered(t *testing.T) {
	m := Fleet().Set(Cluster, "spec.topology.workers.machineDeployments", "["+repeat(2000, "{class: general, name: w#},")+"]")
	NewWithT(t).Expect(capped(t, strings.NewReader(m.YAML()), "validate", "-")).To(And(HavePrefix("exit status 0\n0 errors"), ContainSubstring("1 not fully checked")))
}
