package inputs_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/source/inputs"
)

func setOf(t *testing.T, text string) inputs.Set {
	t.Helper()
	input := inputs.Input{Object: inputs.StandIn("HelmRelease", "a"), IsPublic: inputs.IsSetting}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &input.Content)).To(Succeed())
	return inputs.Set{inputs.Own: input}
}

func TestDiff(t *testing.T) {
	for name, c := range map[string]struct{ old, current, want string }{
		"a setting":           {"{prune: true}", "{prune: false}", "prune: true -> false"},
		"an unknown field":    {"{other: a}", "{other: b}", "other: (hidden) -> (hidden)"},
		"a value":             {"{values: {a: {prune: true}}}", "{values: {a: {prune: false}}}", "values.a.prune: (hidden) -> (hidden)"},
		"a value in a list":   {"{}", "{values: {hosts: [{name: a}]}}", "values.hosts[0].name: <nil> -> (hidden)"},
		"a mapping for text":  {"{path: a}", "{path: {password: b}}", "path: a -> (hidden)"},
		"an empty mapping":    {"{}", "{automated: {}}", "automated: <nil> -> (hidden)"},
		"a null":              {"{values: {}}", "{values: {a: null}}", "values.a: <nil> -> (hidden)"},
		"a text for a number": {"{values: {a: 1}}", "{values: {a: '1'}}", "values.a: (hidden) -> (hidden)"},
		"an item is removed":  {"{resources: [a, b, c]}", "{resources: [b, c]}", "resources[0]: a -> <nil>"},
		"an inline resource":  {"{}", `{resources: ["kind: Secret\ndata: a"]}`, "resources[0]: <nil> -> (hidden)"},
		"a password":          {"{}", "{url: 'https://me:a/b@example.com/x?sig=c&ref=v1'}", "url: <nil> -> https://example.com/x?ref=v1"},
		"one with no scheme":  {"{}", "{url: 'me:a@example.com/x'}", "url: <nil> -> example.com/x"},
		"a token in the path": {"{}", "{url: 'https://example.com/Zk39dLq02MvXy7Aa/x'}", "url: <nil> -> https://example.com/(hidden)/x"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			fields := inputs.Diff(setOf(t, c.old), setOf(t, c.current))
			g.Expect(fields).To(HaveLen(1))
			g.Expect(fmt.Sprintf("%s: %v -> %v", fields[0].Path, fields[0].Old, fields[0].New)).To(Equal(c.want))
			g.Expect(inputs.Diff(setOf(t, c.current), setOf(t, c.current))).To(BeEmpty())
		})
	}
}

func TestLineEndsAreNoDifference(t *testing.T) {
	g := NewWithT(t)
	g.Expect(inputs.Text([]byte("a\r\nb"))).To(Equal(inputs.Text([]byte("a\nb"))))
	g.Expect(inputs.Text([]byte("a b"))).NotTo(Equal(inputs.Text([]byte("a\nb"))))
}
