package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// TestVariablesAtTheStartOfALine validates templates for envsubst, both in their folder and by their name.
func TestVariablesAtTheStartOfALine(t *testing.T) {
	const (
		head     = "apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nmetadata: {name: shop}\nspec:\n  azureName: shop\n"
		location = "  location: westeurope\n"
		quiet    = "0 errors and 0 warnings in 1 object"
		unknown  = "warning: the variable ${OFF} is not filled in"
		template = "warning: what this template makes of the objects has not been checked"
	)
	for name, c := range map[string]struct {
		text, want string
		fails      bool
	}{
		"the last line":           {text: location + "  tags:\n    a: b\n${OFF}    c: \"${DATE}\"\n", want: quiet},
		"a line in the middle":    {text: "  tags:\n${OFF}    c: d\n    a: b\n" + location, want: quiet},
		"a required field":        {text: "${OFF}" + location, want: unknown},
		"after the indentation":   {text: "  ${OFF}location: westeurope\n", want: unknown},
		"in place of a space":     {text: "${OFF} location: westeurope\n", want: unknown},
		"with a gap":              {text: "  ${OFF} location: westeurope\n", want: unknown},
		"without braces":          {text: "$OFF" + location, want: unknown},
		"with a default":          {text: "${OFF:-${OTHER:-#}}" + location, want: unknown},
		"two of them":             {text: "${OFF}${ALSO}" + location, want: unknown},
		"with Windows' line ends": {text: "${OFF}  location: westeurope\r\n  tags: {}\r\n", want: unknown},
		"a whole block":           {text: "${OFF}  tags:\n${OFF}    a: b\n" + location, want: quiet},
		"a choice":                {text: "${OFF}  location: westmoon\n${ON}" + location, want: "0 errors and 1 warning in 1 object"},
		"a key":                   {text: "  ${OFF}: westeurope\n", want: "not an error: a key with a variable in it may stand for this field"},
		"a prefix of a tag":       {text: location + "  tags:\n    ${TEAM}-owner: a\n    ${TEAM}cost: b\n    cost: c\n", want: quiet},
		"the indentation":         {text: "${INDENT}location: westeurope\n", want: template},
		"lines of a text":         {text: location + "  tags:\n${OFF}    a: |\n${OFF}      some text\n", want: template},
		"another document":        {text: location + "${OFF}---\n${OFF}kind: ConfigMap\n", want: template},

		"a wrong value elsewhere":   {text: "  location: 5\n  tags:\n${OFF}    a: b\n", want: "error: the value is a number", fails: true},
		"a missing field elsewhere": {text: "  tags:\n${OFF}    a: b\n", want: `error: the required field "location" is missing`, fails: true},
		"a missing field beside it": {text: "  ${OFF}managedBy: a\n", want: `error: the required field "location" is missing`, fails: true},
		"a misspelled key":          {text: location + "${OFF}  tgas: {}\n", want: `template.yaml:7:3: error: there is no field "tgas"`, fails: true},
		"broken YAML elsewhere":     {text: "  location: a: b\n${OFF}  tags: {}\n", want: "template.yaml:6: invalid YAML", fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := repository{WithT: NewWithT(t), t: t, dir: t.TempDir()}
			r.Expect(os.WriteFile(filepath.Join(r.dir, "template.yaml"), []byte(head+c.text), 0o600)).To(Succeed())
			for _, input := range []string{".", "template.yaml"} {
				out, err := r.run("armguard validate " + input)
				r.Expect(out).To(ContainSubstring(c.want))
				r.Expect(err != nil).To(Equal(c.fails), out)
			}
		})
	}
}

func TestAPlanSeesAChangeInALineThatIsSwitched(t *testing.T) {
	const template = "apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nmetadata: {name: shop}\n" +
		"spec:\n  location: westeurope\n  tags:\n${OFF}    tier: gold\n"
	r := repository{WithT: NewWithT(t), t: t, dir: t.TempDir()}
	r.Expect(os.WriteFile(filepath.Join(r.dir, "old.yaml"), []byte(template), 0o600)).To(Succeed())
	r.Expect(os.WriteFile(filepath.Join(r.dir, "new.yaml"), []byte(strings.Replace(template, "gold", "iron", 1)), 0o600)).To(Succeed())
	r.Expect(r.run("armguard plan --old old.yaml new.yaml")).To(And(ContainSubstring("spec.tags"), ContainSubstring("1 to update")))
}
