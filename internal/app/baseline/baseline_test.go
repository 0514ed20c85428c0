package baseline_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/capz-armguard/armguard/internal/app/baseline"
)

const stored = `{"version": 1, "findings": [{"fingerprint": "0a", "rule": "a", "object": "Cluster a/b", "file": "a.yaml"}]}`

func TestAFileMayHaveAnyEncodingOfAManifest(t *testing.T) {
	g := NewWithT(t)
	name := filepath.Join(t.TempDir(), baseline.DefaultName)
	for _, encoding := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		text, err := encoding.NewEncoder().String(stored)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
		g.Expect(baseline.Read(name)).To(HaveField("Findings", ConsistOf(HaveField("Fingerprint", "0a"))))
	}
}

func TestWritingReplacesTheFileWholeAndKeepsItsModeAndLink(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	file, link := filepath.Join(dir, "file.json"), filepath.Join(dir, "link.json")
	g.Expect(os.WriteFile(file, []byte(stored), 0o600)).To(Succeed())
	g.Expect(os.Symlink("file.json", link)).To(Succeed())
	opened, err := os.Open(file)
	g.Expect(err).NotTo(HaveOccurred())
	defer opened.Close()

	g.Expect(baseline.New(link).Write()).To(Succeed())
	g.Expect(io.ReadAll(opened)).To(BeEquivalentTo(stored), "the old content is never overwritten, so no failure can damage it")
	g.Expect(baseline.Read(file)).To(HaveField("Findings", BeEmpty()))
	g.Expect(os.Stat(file)).To(HaveField("Mode()", os.FileMode(0o600)))
	g.Expect(os.Readlink(link)).To(Equal("file.json"))
	g.Expect(os.ReadDir(dir)).To(HaveLen(2))
}

// FuzzRead checks that a file is either refused by its name, or stays the same when it is written and read again.
func FuzzRead(f *testing.F) {
	f.Add(`{"version": 1, "findings": [{"fingerprint": "0a", "rule": "a", "object": "Cluster a/<b>", "file": "a.yaml"}]}`)
	f.Add(`{"version": 2}`)
	f.Add("{\n\"version\": 1,\n")
	name := filepath.Join(f.TempDir(), baseline.DefaultName)
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		g.Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
		read, err := baseline.Read(name)
		if err != nil {
			g.Expect(err).To(MatchError(HavePrefix(name)))
			return
		}
		g.Expect(read.Write()).To(Succeed())
		g.Expect(baseline.Read(name)).To(Equal(read))
	})
}
