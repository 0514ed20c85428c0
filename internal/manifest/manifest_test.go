package manifest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
)

func parse(text string) (documents []manifest.Document, faults []string) {
	files, errs := manifest.Read([]string{"-"}, strings.NewReader(text))
	for _, file := range files {
		for _, chunk := range manifest.Split(file) {
			parsed, err := chunk.Parse()
			if documents = append(documents, parsed...); err != nil {
				errs = append(errs, err)
			}
		}
	}
	for _, err := range errs {
		faults = append(faults, err.Error())
	}
	return documents, faults
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestEveryWayOfSavingGivesTheSameValueAndItsTruePosition(t *testing.T) {
	const clean = "kind: A\nspec:\n  ids:\n  - ü\n"
	const object = `{"kind": "A", "spec": {"ids": ["ü"]}}`
	for text, want := range map[string]string{
		clean:                                   "4:5",
		strings.ReplaceAll(clean, "\n", "\r\n"): "4:5",
		"\uFEFF" + clean:                        "4:5",
		utf16(unicode.LittleEndian, clean):      "4:5",
		utf16(unicode.BigEndian, clean):         "4:5",
		"---\n# only a comment\n---\n\n--- # mine\n" + clean + "---\n": "9:5",
		"%YAML 1.2\n---\n" + clean + "...\n":                           "6:5",
		"other: 1\n...\n" + clean:                                      "6:5",
		"base: &b\n  ids: [ü]\nspec:\n  <<: *b\n":                      "2:9",
		"base: &b\n  - ü\nspec:\n  ids: *b\n":                          "2:5",
		"kind: List\nitems:\n- kind: B\n- spec: {ids: [ü]}\n":          "4:16",
		object: "1:32",
		`{"a": "\ud83d\ude80 \\ud83d \uD83D", ` + object[1:]: "1:68",
		`{"ü": 1} ` + object:                                 "1:41",
		"{\n\t\"a\": 1\n}\n" + object:                        "4:32",
	} {
		g := NewWithT(t)
		documents, faults := parse(text)
		g.Expect(faults).To(BeEmpty(), text)
		last := documents[len(documents)-1]
		g.Expect(last.Content["spec"]).To(Equal(map[string]any{"ids": []any{"ü"}}), text)
		spot := new(manifest.Locator).Locate(last.Origin, "spec.ids[0]", false)
		g.Expect(fmt.Sprintf("%d:%d", spot.Line, spot.Column)).To(Equal(want), text)
	}
}

func TestALargeListIsCutIntoItemsThatKeepTheirValuesAndPositions(t *testing.T) {
	const count = 5000
	items := func(text string) string { return strings.Repeat(text, count) }
	block := "- kind: A\n  note: |\n    - not an item\n\n# a comment\n  spec:\n    ids:\n    - ü # with && and *\n"
	inline := `{"kind": "A", "note": "- not an item\n", "spec": {"ids": ["ü"]}}`
	for name, c := range map[string]struct {
		text, lastSpot string
		chunks         int
	}{
		"as kubectl prints it": {"apiVersion: v1\nitems:\n" + items(block) + "kind: List\nmetadata:\n  other:\n  - 1\n", "40002:7", count},
		"indented, with CRLF": {
			strings.ReplaceAll("---\nkind: AList\nitems:"+strings.ReplaceAll("\n"+items(block), "\n", "\n  "), "\n", "\r\n"), "40003:9", count,
		},
		"with an anchor": {"kind: List\nitems:\n- &a " + inline + "\n" + items(block)[2*len(block):] + "- *a\n", "3:64", 1},
		"in flow style":  {"kind: List\nitems:\n  [" + items(inline+",\n") + "]\n", "5002:59", 1},
		"JSON":           {`{"items": [` + strings.TrimSuffix(items(inline+",\n"), ",\n") + `], "kind": "List"}`, "5000:59", count},
	} {
		g := NewWithT(t)
		g.Expect(len(manifest.Split(manifest.File{Text: []byte(c.text)}))).To(Equal(c.chunks), name)
		documents, faults := parse(c.text)
		g.Expect(faults).To(BeEmpty(), name)
		g.Expect(len(documents)).To(Equal(count), name)
		for _, document := range documents {
			g.Expect(document.Content).To(Equal(map[string]any{"kind": "A", "note": "- not an item\n", "spec": map[string]any{"ids": []any{"ü"}}}), name)
		}
		spot := new(manifest.Locator).Locate(documents[count-1].Origin, "spec.ids[0]", false)
		g.Expect(fmt.Sprintf("%d:%d", spot.Line, spot.Column)).To(Equal(c.lastSpot), name)
	}
	documents, _ := parse("kind: Other\nitems:\n" + items(block))
	NewWithT(t).Expect(documents).To(HaveLen(1))
}

func TestLocateShowsOnlyTheFieldItWasAskedFor(t *testing.T) {
	documents, _ := parse(`metadata:
  annotations:
    a.b/c[0]: "dotted" # why
spec:
  block:
    password: hunter2
  flow: {password: hunter2, id: wrong, token: hunter2}
  list:
  - first: hunter2
`)
	for _, c := range []struct {
		path    string
		conceal bool
		want    string
	}{
		{"metadata.annotations[a.b/c[0]]", false, `3:15     a.b/c[0]: <"dotted"> # why`},
		{"spec.block.absent.deeper", false, "5:3   <block>:"},
		{"spec.block.password", true, "6:5     <password>: …"},
		{"spec.flow", false, "7:3   <flow>: …"},
		{"spec.flow.id", false, "7:33 … <wrong> …"},
		{"spec.list[0]", false, "9:5   - <first>: …"},
		{"spec.list[7].name", false, "8:3   <list>:"},
		{"status", false, "1:1 <metadata>:"},
	} {
		s := new(manifest.Locator).Locate(documents[0].Origin, c.path, c.conceal)
		NewWithT(t).Expect(fmt.Sprintf("%d:%d %s<%s>%s", s.Line, s.Column, s.Before, s.Marked, s.After)).To(Equal(c.want), c.path)
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for text, want := range map[string]string{
		"a:\n  b: 1\n\tc: 2\n":       "<stdin>:5: invalid YAML: the line is indented with a tab; use spaces",
		"a: 1\nb: c: d\n":            "<stdin>:4: invalid YAML: mapping values are not allowed in this context",
		"a: 1\npassword: *hunter2\n": `<stdin>:4: invalid YAML: a value starts with "*" but names no anchor in this document; put it in quotes`,
		"a: {{ .Values.a }}\n":       "<stdin>:3: a key is itself a mapping or a list; is this a template that has not been rendered?",
		"a: &a [*a]\n":               "<stdin>:3: values are nested more than 200 deep",
		"a:\n  <<: 1\n":              `<stdin>:4: "<<" takes a mapping or a list of mappings`,
		bomb.String():                "<stdin>:6: aliases expand to more than " + fmt.Sprint(1000+10*(len("---\n")+bomb.Len())) + " values",
	} {
		documents, faults := parse("first: 1\n---\n" + text + "---\nlast: 1\n")
		NewWithT(t).Expect(faults).To(ConsistOf(want))
		NewWithT(t).Expect(documents).To(HaveLen(2), "the other documents are still read")
	}
	_, faults := parse("a: 1\nb: \xfc\n")
	NewWithT(t).Expect(faults).To(ConsistOf("<stdin>:2: not UTF-8 text; save the file as UTF-8"))
}

func TestValuesMeanWhatTheyMeanToKubectl(t *testing.T) {
	expectSame := func(g *WithT, text string) {
		want, err := yaml.YAMLToJSON([]byte(text))
		g.Expect(err).NotTo(HaveOccurred(), text)
		documents, faults := parse(text)
		g.Expect(faults).To(BeEmpty(), text)
		g.Expect(json.Marshal(documents[0].Content)).To(MatchJSON(want), text)
	}
	for value := range strings.FieldsSeq(`n Yes off oFF ~ 0644 0o17 089 1.30 2.0 1e3 0x1F 1_000 1:30 2030-01-31 10.0.0.0/8 "no" '1'`) {
		expectSame(NewWithT(t), "key: "+value)
	}
	expectSame(NewWithT(t), "a: !!str 1\nb: !!int '2'\nyes: 3\n4: |\n  5\n")
	expectSame(NewWithT(t), "one: &one {a: 1, b: 1}\ntwo: &two {a: 2, c: 2}\nboth: {b: 0, <<: [*one, *two], c: 3}\n")
	seeded.Check(t, func(t *rapid.T) {
		expectSame(NewWithT(t), "key: "+rapid.StringMatching(`[-+]?[0-9.][0-9._exXob-]{0,8}`).Draw(t, "number"))
	})
}

func TestFoldersAreReadOnceAndInOrder(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for _, name := range []string{"b.YAML", "a/x.yml", "c.json", "README.md", ".git/hidden.yaml"} {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, name), nil, 0o600)).To(Succeed())
	}
	g.Expect(os.Symlink(dir, filepath.Join(dir, "a", "y-loop"))).To(Succeed())
	g.Expect(os.Symlink("gone", filepath.Join(dir, "dangling.yaml"))).To(Succeed())
	t.Chdir(dir)

	files, errs := manifest.Read([]string{".", "c.json", "README.md"}, nil)
	g.Expect(files).To(HaveExactElements(
		HaveField("Name", "a/x.yml"), HaveField("Name", "b.YAML"), HaveField("Name", "c.json"), HaveField("Name", "README.md"),
	))
	g.Expect(errs).To(ConsistOf(MatchError("dangling.yaml: no such file or directory")))
}

// FuzzParse checks that whatever is read can also be located.
func FuzzParse(f *testing.F) {
	f.Add("a: &x {b: [1, 'two']}\n---\nkind: List\nitems:\n- <<: {a: b}\n", "a.b[1]")
	f.Add(`{"a": {"b": null}} {"a": []}`, "a.b")
	f.Fuzz(func(t *testing.T, text, path string) {
		documents, _ := parse(text)
		var locator manifest.Locator
		for _, document := range documents {
			if spot := locator.Locate(document.Origin, path, false); spot.Line < 1 || spot.Column < 1 {
				t.Errorf("no position: %+v", spot)
			}
		}
	})
}
