package baseline_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/app/baseline"
)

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
