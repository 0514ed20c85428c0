package config_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/capz-armguard/armguard/internal/app/config"
)

func TestAFileMayHaveAnyEncodingOfAManifest(t *testing.T) {
	for name, encoding := range map[string]encoding.Encoding{
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			text, err := encoding.NewEncoder().String("variables: {city: Zürich}\r\n")
			g.Expect(err).NotTo(HaveOccurred())
			file := filepath.Join(t.TempDir(), config.FileName)
			g.Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
			g.Expect(config.Read(file)).To(HaveField("Variables", HaveKeyWithValue("city", "Zürich")))
		})
	}
}

// FuzzRead checks that a file which is accepted has the settings that the YAML library decodes from it.
func FuzzRead(f *testing.F) {
	f.Add("exclude: [vendor/**]\nrules: {region-unknown: off}\npolicy: [a]\ncrdPattern: a/*\nvariables: {zone: 1, empty: }\n")
	f.Add("---\nvariables:\n  a: &x b\n  c: *x\nbaseline: known.json\n")
	f.Add("rules: !!null [a]")
	f.Add("# nothing\n")
	name := filepath.Join(f.TempDir(), config.FileName)
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		g.Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
		got, err := config.Read(name)
		if err != nil {
			return
		}
		var want struct {
			CRDPattern string            `yaml:"crdPattern"`
			Rules      map[string]string `yaml:"rules"`
			Variables  map[string]string `yaml:"variables"`
		}
		g.Expect(yaml.Unmarshal([]byte(text), &want)).To(Succeed())
		// The library reads only the first document, which may be empty.
		if want.CRDPattern != "" {
			g.Expect(got.CRDPattern).To(Equal(want.CRDPattern))
		}
		for id, level := range want.Rules {
			g.Expect(got.Levels).To(HaveKeyWithValue(id, BeEquivalentTo(level)))
		}
		for variable, value := range want.Variables {
			g.Expect(got.Variables).To(HaveKeyWithValue(variable, value))
		}
	})
}
