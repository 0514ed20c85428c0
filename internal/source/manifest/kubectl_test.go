package manifest_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"
	"pgregory.net/rapid"

	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
)

// readAsKubectl runs the code behind `kubectl apply -f`, and returns each object as the JSON that would be sent.
func readAsKubectl(dir, text string) ([]string, error) {
	path := filepath.Join(dir, "input.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	infos, err := resource.NewLocalBuilder().Unstructured().
		FilenameParam(false, &resource.FilenameOptions{Filenames: []string{path}}).Flatten().Do().Infos()
	objects := []string{}
	for _, info := range infos {
		if info.Object.GetObjectKind().GroupVersionKind().Version == "" {
			return nil, errors.New("no apiVersion, which kubectl refuses once it asks the server for the kind")
		}
		data, err := json.Marshal(info.Object)
		if err != nil {
			return nil, err
		}
		objects = append(objects, strings.TrimSpace(string(data)))
	}
	return objects, err
}

// readAsArmguard returns the objects as JSON, and whether anything is left that is unreadable or no object.
func readAsArmguard(g *WithT, text string) (objects []string, refused bool) {
	documents, messages := parse(text)
	objects, refused = []string{}, len(messages) > 0
	for _, document := range documents {
		if obj := (unstructured.Unstructured{Object: document.Content}); obj.GetKind() == "" || obj.GetAPIVersion() == "" {
			refused = true
			continue
		}
		data, err := json.Marshal(document.Content)
		g.Expect(err).NotTo(HaveOccurred())
		objects = append(objects, string(data))
	}
	return objects, refused
}

// writer draws manifests in the many ways that they can be written.
type writer struct {
	*rapid.T
}

// pick prefers the first choice, so that most files hold only a few oddities and kubectl reads them.
func (w writer) pick(usual string, others ...string) string {
	if rapid.IntRange(0, 3).Draw(w.T, "odd") < 3 {
		return usual
	}
	return rapid.SampledFrom(others).Draw(w.T, "choice")
}

func binary(text string) string { return "!!binary " + base64.StdEncoding.EncodeToString([]byte(text)) }

func (w writer) scalar() string {
	return rapid.SampledFrom([]string{
		"text", "a b # c", "'it''s'", `"\u00fc\t"`, "ü", "yes", "No", "oFF", "~", "", "0644", "0o17", "0x1F", "0b11", "1_000", "1.30", "2.0", "1e3", "1e17",
		"18446744073709551615", "1:30", "2030-01-31", "10.0.0.0/8", "!!str 1", `!!int "2"`, "!!float 3", "!mine x", binary("prod"), "!!binary /w==",
		"|\n    one\n\n    two", ">+\n    one", "[a, {b: c}]", "{}", "\n    <<: [{a: 1}, {a: 2, b: 2}]\n    b: 3", "\n    a: 0\n    <<: {a: 1}",
	}).Draw(w.T, "scalar")
}

func (w writer) blockObject() string {
	var text strings.Builder
	text.WriteString("apiVersion: example.com/v1\n" + w.pick("kind", `"kind"`, "? kind\n", binary("kind"), "Kind") + ": Thing\nmetadata:\n  name: a\nspec:\n")
	for range rapid.IntRange(1, 3).Draw(w.T, "fields") {
		key := w.pick("field", "other", "'<<'", "yes", "1", "0x10", "1.5", binary("field"), "items")
		text.WriteString("  " + key + ": " + w.scalar() + "\n")
	}
	return text.String()
}

func (w writer) jsonObject() string {
	value := w.pick(`"text"`, `"a\/b"`, `"\ud83d\ude80 \ud83d"`, "2.0", "1e3", "1.5", "null", "[1,\t2]", `{"<<": {"a": 1}}`, `"yes", "field": 2`)
	return fmt.Sprintf(`{"apiVersion": "example.com%sv1", "kind": "Thing",%s"spec": {"field": %s}}`, w.pick("/", `\/`), w.pick(" ", "\n\t"), value)
}

func indented(text, first, rest string) string {
	return first + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+rest) + "\n"
}

// many repeats an item, now and then so often that its list is cut into chunks.
func (w writer) many(item string) string {
	if rapid.IntRange(0, 99).Draw(w.T, "large") == 77 {
		return strings.Repeat(item, 300<<10/len(item))
	}
	return strings.Repeat(item, rapid.IntRange(1, 2).Draw(w.T, "items"))
}

func (w writer) blockList(depth int) string {
	item := w.pick(w.blockObject(), "metadata: {name: untyped}\n", "kind: Thing\n")
	if depth == 0 && w.pick("flat", "nested") == "nested" {
		item = w.blockList(1)
	}
	items := indented(item, "- ", "  ")
	if depth == 0 {
		items = w.many(items)
	}
	head := "apiVersion: example.com/v1\nkind: " + w.pick("ThingList", "List", "Thing") + "\n"
	return head + w.pick("items:\n"+items,
		"all: &all\n"+items+"items: *all\n",
		"<<:\n"+indented("items:\n"+items, "  ", "  "),
		binary("items")+":\n"+items,
		"items: []\nitems:\n"+items,
		"Items:\n"+items,
		"items:\n",
	)
}

func (w writer) jsonList() string {
	items := w.many(w.pick(w.jsonObject(), `{"spec": {}}`, `{"items": [`+w.jsonObject()+`]}`) + ",\n")
	return fmt.Sprintf(`{"items": [%s], "apiVersion": "example.com/v1", "kind": %q}`, strings.TrimSuffix(items, ",\n"), w.pick("ThingList", "Thing"))
}

func (w writer) file() string {
	text := w.pick("", "---\n", "# a comment\n---\n", "--- # a comment\n", "\n\n", "---\n---\n")
	isJSON := w.pick("YAML", "JSON") == "JSON"
	for i := range rapid.IntRange(1, 3).Draw(w.T, "documents") {
		switch {
		case i == 0:
		case isJSON:
			text += w.pick("\n", "", " ", "\n---\n")
		default:
			text += w.pick("---\n", "---# a comment\n", "---  \n", "---\n\uFEFF", "---\n\uFEFF---\n", "...\n---\n", "...\n", "---\n# nothing\n---\n", "--- x\n")
		}
		switch kind := rapid.IntRange(0, 2).Draw(w.T, "shape"); {
		case isJSON && kind == 0:
			text += w.jsonList()
		case isJSON:
			text += w.jsonObject()
		case kind == 0:
			text += w.blockList(0)
		default:
			text += w.pick(w.blockObject(), w.jsonObject()+"\n")
		}
	}
	text = strings.TrimSuffix(text, "\n") + w.pick("\n", "", "\n# caf\xe9\n", "\n---\n# the end")
	text = strings.ReplaceAll(text, "\n", w.pick("\n", "\r\n", "\r\n", "\r"))
	return w.pick(text, "\uFEFF"+text, utf16(unicode.LittleEndian, text), utf16(unicode.BigEndian, text))
}

func TestTheObjectsAreThoseThatKubectlReads(t *testing.T) {
	dir, compared := t.TempDir(), 0
	seeded.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		for range 20 {
			text := writer{t}.file()
			want, err := readAsKubectl(dir, text)
			got, refused := readAsArmguard(g, text)
			if err != nil && strings.Contains(err.Error(), "is not a list") {
				continue // kubectl refuses a list within a list. Other tools unwrap it, so armguard reads it.
			}
			if refused && slices.ContainsFunc(manifest.Split(manifest.File{Text: []byte(text)}), func(c *manifest.Chunk) bool { return c.Ignored }) {
				continue // kubectl would drop a part of this file without a word, and may not see what is wrong with it.
			}
			g.Expect(refused).To(Equal(err != nil), "kubectl says %.200v of %.2000q", err, text)
			if err == nil {
				compared++
				g.Expect(slices.Sorted(slices.Values(got))).To(Equal(slices.Sorted(slices.Values(want))), "%.2000q", text)
			}
		}
	})
	NewWithT(t).Expect(compared).To(BeNumerically(">", 1000), "kubectl must read most of the files")
}
