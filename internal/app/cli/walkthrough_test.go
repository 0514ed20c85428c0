package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/testkit/manual"
)

// repository is a copy of the walk-through's example, in which commands run.
type repository struct {
	*WithT
	t   *testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	t.Helper()
	r := repository{WithT: NewWithT(t), t: t, dir: t.TempDir()}
	r.Expect(os.CopyFS(r.dir, os.DirFS(filepath.Join(root, "examples", "platform")))).To(Succeed())
	return r
}

func (r repository) run(script string, environment ...string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = r.dir, append(manual.Environment(), environment...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r repository) page(name string) string {
	return pagesOfTheManual(r.WithT)[filepath.Join(root, "docs", name)]
}

// `make test-e2e-container` runs the rest of the page too.
func TestTheWalkthroughUpToTheCluster(t *testing.T) {
	r := newRepository(t)
	text, _, _ := strings.Cut(r.page(manual.Walkthrough), manual.ClusterPart)
	steps := manual.Steps(text)[1:] // The first makes the copy.
	r.Expect(len(steps)).To(BeNumerically(">", 4))
	for _, step := range steps {
		out, err := r.run(step.Script)
		if step.HasOutput {
			r.Expect(out).To(Equal(step.Output), step.Script)
		} else {
			r.Expect(err).NotTo(HaveOccurred(), "%s\n%s", step.Script, out)
		}
	}
}
