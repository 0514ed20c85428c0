package manifest_test

import (
	"context"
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

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
)

func parse(text string) (documents []manifest.Document, messages []string) {
	files, errs := manifest.Read(context.Background(), []string{"-"}, strings.NewReader(text))
	for _, file := range files {
		for _, chunk := range manifest.Split(file) {
			parsed, err := chunk.Parse()
			documents = append(documents, parsed...)
			if err != nil {
				errs = append(errs, err)
			}
		}
	}
	for _, err := range errs {
		messages = append(messages, err.Error())
	}
	return documents, messages
}

var firstID = fieldpath.New("spec", "ids").Index(0)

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
		"other: 1\n...\n---# mine\n" + clean + "...\n":                 "7:5",
		"other: 1\r\n---\r\n\uFEFFspec: {ids: [ü]}":                    "3:14",
		"# caf\xe9, in Latin-1\n" + clean:                              "5:5",
		"spec:\n  !!binary aWRz:\n  - ü\n":                             "3:5",
		"all: &a\n- spec: {ids: [ü]}\nkind: A\n<<: {items: *a}\n":      "2:16",
		"{a: ${A:=1, 2}, spec: {ids: [ü]}}\n":                          "1:30",
		`{"a": "\/"}` + "\n---\n" + clean:                              "6:5",
		"base: &b\n  ids: [ü]\nspec:\n  <<: *b\n":                      "2:9",
		"base: &b\n  - ü\nspec:\n  ids: *b\n":                          "2:5",
		"kind: List\nitems:\n- kind: B\n- spec: {ids: [ü]}\n":          "4:16",
		object: "1:32",
		`{"a": "\ud83d\ude80 \\ud83d \uD83D", ` + object[1:]: "1:68",
		`{"ü": 1} ` + object:                                 "1:41",
		"{\n\t\"a\": 1\n}\n" + object:                        "4:32",
	} {
		g := NewWithT(t)
		documents, messages := parse(text)
		g.Expect(messages).To(BeEmpty(), text)
		last := documents[len(documents)-1]
		g.Expect(last.Content["spec"]).To(Equal(map[string]any{"ids": []any{"ü"}}), text)
		spot := new(manifest.Locator).Locate(last.Origin, firstID, false)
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
		documents, messages := parse(c.text)
		g.Expect(messages).To(BeEmpty(), name)
		g.Expect(len(documents)).To(Equal(count), name)
		for _, document := range documents {
			g.Expect(document.Content).To(Equal(map[string]any{"kind": "A", "note": "- not an item\n", "spec": map[string]any{"ids": []any{"ü"}}}), name)
		}
		spot := new(manifest.Locator).Locate(documents[count-1].Origin, firstID, false)
		g.Expect(fmt.Sprintf("%d:%d", spot.Line, spot.Column)).To(Equal(c.lastSpot), name)
	}
	documents, _ := parse("title: no kind\nitems:\n" + items(block))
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
	spec := fieldpath.New("spec")
	for _, c := range []struct {
		path    *fieldpath.Path
		conceal bool
		want    string
	}{
		{fieldpath.Annotation("a.b/c[0]"), false, `3:15     a.b/c[0]: <"dotted"> # why`},
		{spec.Child("block", "absent", "deeper"), false, "5:3   <block>:"},
		{spec.Child("block", "password"), true, "6:5     <password>: …"},
		{spec.Child("flow"), false, "7:3   <flow>: …"},
		{spec.Child("flow", "id"), false, "7:33 … <wrong> …"},
		{spec.Child("list").Index(0), false, "9:5   - <first>: …"},
		{spec.Child("list").Index(7).Child("name"), false, "8:3   <list>:"},
		{fieldpath.New("status"), false, "1:1 <metadata>:"},
	} {
		s := new(manifest.Locator).Locate(documents[0].Origin, c.path, c.conceal)
		NewWithT(t).Expect(fmt.Sprintf("%d:%d %s<%s>%s", s.Line, s.Column, s.Before, s.Marked, s.After)).To(Equal(c.want), c.path.String())
	}
}

func TestErrorsNameTheirLineAndCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for text, want := range map[string]string{
		"a:\n  b: 1\n\tc: 2\n":         "<stdin>:5: invalid YAML: the line is indented with a tab; use spaces",
		"a: 1\nb: c: d\n":              "<stdin>:4: invalid YAML: mapping values are not allowed in this context",
		"a: 1\npassword: *hunter2\n":   `<stdin>:4: invalid YAML: a value starts with "*" but names no anchor in this document; put it in quotes`,
		"a: {{ .Values.a }}\n":         "<stdin>:3: a key is itself a mapping or a list; is this a template that has not been rendered?",
		"a: &a [*a]\n":                 "<stdin>:3: values are nested more than 200 deep",
		"a:\n  <<: 1\n":                `<stdin>:4: "<<" takes a mapping or a list of mappings`,
		"a: 1\nb: !!binary hunter2!\n": "<stdin>:4: the value does not fit its tag",
		"a: 1\nb: .inf\n":              "<stdin>:4: JSON has no such number; put it in quotes",
		"a: 1\n~: hunter2\n":           "<stdin>:4: a key is null; put it in quotes",
		"--- hunter2\n":                `<stdin>:3: invalid YAML: only a comment may follow "---" on its line`,
		bomb.String():                  "<stdin>:6: aliases expand to more than " + fmt.Sprint(1000+10*(bomb.Len())) + " values",
	} {
		documents, messages := parse("first: 1\n---\n" + text + "---\nlast: 1\n")
		NewWithT(t).Expect(messages).To(ConsistOf(want))
		NewWithT(t).Expect(documents).To(HaveLen(2), "the other documents are still read")
	}
	_, messages := parse("a\x00:\x00")
	NewWithT(t).Expect(messages).To(ConsistOf("<stdin>:1: invalid YAML: it holds zero bytes; save the file as UTF-8"))
	documents, messages := parse("{}\n{}\n{hunter2}")
	NewWithT(t).Expect(messages).To(ConsistOf("<stdin>:3: invalid JSON: the value that starts here cannot be read"))
	NewWithT(t).Expect(documents).To(HaveLen(2))
}

func TestValuesMeanWhatTheyMeanToKubectl(t *testing.T) {
	expectSame := func(g *WithT, text string) {
		want, err := yaml.YAMLToJSON([]byte(text))
		g.Expect(err).NotTo(HaveOccurred(), text)
		documents, messages := parse(text)
		g.Expect(messages).To(BeEmpty(), text)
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
	g.Expect(os.Symlink(os.DevNull, filepath.Join(dir, "device.yaml"))).To(Succeed())
	t.Chdir(dir)

	files, errs := manifest.Read(t.Context(), []string{".", "c.json", "README.md"}, nil)
	g.Expect(files).To(HaveExactElements(
		HaveField("Name", "a/x.yml"), HaveField("Name", "b.YAML"), HaveField("Name", "c.json"),
		Equal(manifest.File{Name: "device.yaml", IsSpecial: true}), HaveField("Name", "README.md"),
	))
	g.Expect(files).To(HaveExactElements(HaveField("Named", false), HaveField("Named", false), HaveField("Named", true), HaveField("Named", false), HaveField("Named", true)))
	g.Expect(errs).To(ConsistOf(MatchError("dangling.yaml: no such file or directory")))
}

// FuzzParse checks that whatever is read can also be located.
func FuzzParse(f *testing.F) {
	f.Add("a: &x {b: [1, 'two']}\n---\nkind: List\nitems:\n- <<: {a: b}\n", "a", 1)
	f.Add(`{"a": {"b": null}} {"a": []}`, "a", 0)
	f.Fuzz(func(t *testing.T, text, name string, index int) {
		path := fieldpath.New(name, "b").Index(max(index, 0))
		documents, _ := parse(text)
		var locator manifest.Locator
		for _, document := range documents {
			if spot := locator.Locate(document.Origin, path, false); spot.Line < 1 || spot.Column < 1 {
				t.Errorf("no position: %+v", spot)
			}
		}
	})
}

// FuzzFill checks that filling variables moves no line, and that without values it changes nothing.
func FuzzFill(f *testing.F) {
	f.Add("a: ${A}\nb: $${A} ${B:=${A}}\nc: ${#A}\n", "two\nlines")
	f.Fuzz(func(t *testing.T, text, value string) {
		filled := manifest.Filling{Values: func(string) (string, bool) { return value, true }, Unescapes: true}.Fill([]byte(text))
		if strings.Count(string(filled), "\n") != strings.Count(text, "\n") {
			t.Errorf("the lines of %q have moved", filled)
		}
		kept := manifest.Filling{Values: func(string) (string, bool) { return "", false }}.Fill([]byte(text))
		if string(kept) != text {
			t.Errorf("without values, the text has become %q", kept)
		}
	})
}
