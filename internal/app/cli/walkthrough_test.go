package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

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

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// pullRequest returns a repository whose branch has a mistake and a roll that its target has not, and the pipeline of a page.
func pullRequest(t *testing.T, page string, pipeline any) repository {
	t.Helper()
	r := newRepository(t)
	out, err := r.run(`sed -i.old 's/value: 300/value: 110/' overlays/prod/kustomization.yaml
		git init --quiet --initial-branch main && git add . && git commit --quiet --message target
		git switch --quiet --create change && git remote add origin .
		mv overlays/prod/kustomization.yaml.old overlays/prod/kustomization.yaml
		sed -i.old s/v1.33.2/v1.33.3/ base/cluster.yaml && git commit --quiet --all --message change`)
	r.Expect(err).NotTo(HaveOccurred(), out)
	r.Expect(yaml.Unmarshal([]byte(yamlBlock.FindStringSubmatch(r.page(page))[1]), pipeline)).To(Succeed())
	return r
}

func (r repository) read(name string) string {
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	r.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestThePipelineForGitLab(t *testing.T) {
	var pipeline struct {
		Armguard struct {
			Script []string `json:"script"`
		} `json:"armguard"`
	}
	r := pullRequest(t, "gitlab.md", &pipeline)
	out, err := r.run(strings.Join(pipeline.Armguard.Script, "\n"), "CI_MERGE_REQUEST_DIFF_BASE_SHA=main")
	r.Expect(err).To(MatchError("exit status 1"), out)
	r.Expect(out).To(ContainSubstring("1 to roll"))
	r.Expect(r.read("code-quality.json")).To(ContainSubstring(`"check_name": "aks-max-pods"`))
}

func TestThePipelineForAzureDevOps(t *testing.T) {
	var pipeline struct {
		Steps []struct {
			Bash string `json:"bash"`
		} `json:"steps"`
	}
	r := pullRequest(t, "azure-devops.md", &pipeline)
	// The last step is the one that does not install.
	out, err := r.run(pipeline.Steps[len(pipeline.Steps)-1].Bash, "SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main", "AGENT_TEMPDIRECTORY="+r.dir)
	r.Expect(err).To(MatchError("exit status 1"), out)
	r.Expect(out).To(And(ContainSubstring("##vso[task.logissue type=error;"), ContainSubstring("##vso[task.uploadsummary]"+r.dir)))
	r.Expect(r.read("plan.md")).To(ContainSubstring("1 to roll"))
}
