package deployers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/test/internal/built"
)

// keepVariable names a folder in which each scenario stays as a git repository.
const keepVariable = "ARMGUARD_KEEP_SCENARIOS"

func TestPlansAgreeWithTheRecordedOutcomes(t *testing.T) {
	programs := built.Programs("../..")
	t.Cleanup(func() { os.RemoveAll(programs) })
	all := scenarios()
	recorded, err := readOutcomes()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			s := all[name]
			g.Expect(recorded[name].Digest).To(Equal(s.digest()), "record this scenario with `make test-deployers`")
			dir := t.TempDir()
			if kept := os.Getenv(keepVariable); kept != "" {
				dir = filepath.Join(kept, name)
				g.Expect(os.RemoveAll(dir)).To(Succeed())
			}
			changes, err := planOf(t.Context(), filepath.Join(programs, "armguard"), dir, s)
			g.Expect(err).NotTo(HaveOccurred(), "%s", s)
			if faults := changes.faults(s, recorded[name]); len(faults) > 0 {
				t.Errorf("%s\n\nThe plan is:\n%s\n%s", strings.Join(faults, "\n"), changes, s)
			}
		})
	}
}

// planOf checks a scenario out, and plans its last commit.
func planOf(ctx context.Context, armguard, dir string, s scenario) (plan, error) {
	if _, err := commitAll(ctx, dir, s.revisions); err != nil {
		return nil, err
	}
	for _, args := range [][]string{{"remote", "add", "origin", repositoryURL}, {"reset", "--hard"}} {
		if _, err := git(ctx, dir, "", args...); err != nil {
			return nil, err
		}
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, armguard, "plan", "--base", "HEAD~1", "--output", "json")
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	var result struct{ Changes plan }
	if err := errors.Join(err, json.Unmarshal(out, &result)); err != nil {
		return nil, fmt.Errorf("%w\n%s%s", err, out, stderr.String())
	}
	return result.Changes, nil
}

type change struct {
	Action, ID, Reason, Condition string
	Object                        struct{ Kind, Namespace, Name string }
}

func (c change) key() string { return c.Object.Kind + "/" + c.Object.Namespace + "/" + c.Object.Name }

func (c change) destroys() bool { return c.Action == "delete" || c.Action == "replace" }

type plan []change

func (p plan) String() string {
	var text strings.Builder
	for _, c := range p {
		fmt.Fprintf(&text, "%s %s in %s: %s; %s\n", c.Action, c.ID, c.key(), c.Reason, c.Condition)
	}
	return text.String()
}

func (p plan) has(holds func(change) bool) bool { return slices.ContainsFunc(p, holds) }

// faults lists where the plan contradicts what the controllers did.
func (p plan) faults(s scenario, seen outcome) []string {
	var faults []string
	isExcused := s.isOpaque && p.has(func(c change) bool { return c.Action == "unknown" })
	for key, fates := range seen.Objects {
		// Each object of a scenario stands for the resource group of its name.
		own := slices.DeleteFunc(slices.Clone(p), func(c change) bool { return !strings.HasSuffix(c.ID, "/resourceGroups/"+path.Base(key)) })
		if fault := own.faultOfObject(strings.Split(fates, either), isExcused, s.needs); fault != "" {
			faults = append(faults, fmt.Sprintf("%s was %s, but %s", key, fates, fault))
		}
	}
	for key, causes := range seen.Failed {
		if !p.explains(key, causes) {
			faults = append(faults, fmt.Sprintf("%s failed with %s, but it is not refused", key, causes))
		}
	}
	if len(seen.Failed) == 0 && p.has(func(c change) bool { return c.Action == "refused" && c.Condition == "" }) {
		faults = append(faults, "every sync succeeded, but something is refused")
	}
	slices.Sort(faults)
	return faults
}

func (p plan) faultOfObject(fates []string, isExcused bool, needs string) string {
	was := func(some ...string) bool {
		return slices.ContainsFunc(some, func(fate string) bool { return slices.Contains(fates, fate) })
	}
	namesVersion := func(c change) bool { return c.Action == "detach" && strings.Contains(c.Reason+" "+c.Condition, needs) }
	switch {
	case was(deleted, remade) && !isExcused && !p.has(change.destroys):
		return "the plan neither deletes nor replaces it"
	case was(left, updated, detached) && p.has(func(c change) bool { return c.destroys() && c.Condition == "" }):
		return "the plan deletes or replaces it without a condition"
	case !was(updated, deleted, remade) && was(left) && p.has(func(c change) bool { return c.Action == "update" && c.Condition == "" }):
		return "the plan updates it without a condition"
	case needs != "" && len(p) > 0 && !p.has(namesVersion):
		return "the plan has no detach that names " + needs
	default:
		return ""
	}
}

// explains reports whether the plan says enough about a deployer's failure.
func (p plan) explains(deployer, causes string) bool {
	// Argo CD does not start such a sync, and the other failures come only of a race.
	if causes == wouldEmpty || slices.Contains(strings.Split(causes, either), "none") {
		return true
	}
	return p.has(func(c change) bool {
		return c.Action == "refused" && (c.key() == deployer || causes == invalid && c.Object.Kind == "AzureCluster")
	})
}
