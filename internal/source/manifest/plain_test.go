package manifest

import (
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
)

const plainDocument = `---
kind: A # why
a.b/c: azure:///x#y
empty:
list:
- 644
-   b: "no"
    c:
    - 'it is' # quoted
    d: {}

# a comment
nested:
  - e: []
`

// disagrees reports whether the plain parser takes a part of text and reads it otherwise than the full one.
func disagrees(text string) bool {
	for _, whole := range Split(File{Text: []byte(text)}) {
		for _, chunk := range append(whole.splitList(), whole) {
			if quick, taken := chunk.parsePlain(); taken {
				if full, _, err := chunk.value(); err != nil || !reflect.DeepEqual(quick, full) {
					return true
				}
			}
		}
	}
	return false
}

func TestThePlainParserTakesCommonYAML(t *testing.T) {
	for _, text := range []string{plainDocument, strings.ReplaceAll(plainDocument, "\n", "\r\n")} {
		_, taken := (&Chunk{text: []byte(text)}).parsePlain()
		NewWithT(t).Expect(taken).To(BeTrue())
		NewWithT(t).Expect(disagrees(text)).To(BeFalse())
	}
}

func TestThePlainParserNeverDisagrees(t *testing.T) {
	line := rapid.StringMatching(`( |  |    )?(- )?([a-e]: |[a-e]:)?(x|1|01|0x1|1.0|1e3|1_0|1-0|no|"x"|'x'|\{\}|x: y|x:|#|-|\|)?( #c|#c| x)?\n`)
	seeded.Check(t, func(t *rapid.T) {
		lines := strings.SplitAfter(plainDocument, "\n")
		for range 20 {
			at := rapid.IntRange(0, len(lines)).Draw(t, "at")
			text := strings.Join(lines[:at], "") + line.Draw(t, "line") + strings.Join(lines[at:], "")
			NewWithT(t).Expect(disagrees(text)).To(BeFalse(), text)
		}
	})
}

func FuzzPlain(f *testing.F) {
	f.Add(plainDocument)
	f.Add("kind: List\r\nitems:\r\n- a: 1\r\n  b:\r\n   - c\r\n- d: e\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if disagrees(text) {
			t.Errorf("the parsers disagree on %q", text)
		}
	})
}

// BenchmarkParsers reads the seven objects of one cluster.
func BenchmarkParsers(b *testing.B) {
	chunks := Split(File{Text: []byte(fixture.SelfManaged().YAML())})
	b.Run("quick", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			for _, chunk := range chunks {
				if _, isPlain := chunk.parsePlain(); !isPlain {
					b.Fatalf("the quick parser gives up on:\n%s", chunk.Text())
				}
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			for _, chunk := range chunks {
				if _, err := chunk.parseFully(); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
