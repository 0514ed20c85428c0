//go:build deployers && linux

package deployers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/moby/sys/atomicwriter"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/test/internal/isolation"
)

const updateVariable = "ARMGUARD_UPDATE_OUTCOMES"

func TestMain(m *testing.M) {
	var err error
	if !isolation.IsInside() {
		err = prepareAndRerun(context.Background())
	} else if err = isolation.StartLoopback(); err == nil && m.Run() != 0 {
		err = errors.New("tests failed")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// prepareAndRerun fetches and builds all that is needed while there is still a network.
func prepareAndRerun(ctx context.Context) error {
	if out, err := exec.CommandContext(ctx, "make", "-C", "../..", "deployer-tools").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	// The API server and etcd inherit this, and are quicker with more memory.
	if err := os.Setenv("GOGC", "400"); err != nil {
		return err
	}
	return isolation.Rerun(ctx)
}

func TestTheControllersDoWhatIsRecorded(t *testing.T) {
	recorded, err := readOutcomes()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	all := scenarios()
	updates := os.Getenv(updateVariable) != ""
	var lock sync.Mutex
	lab := startLab(t)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			seen, err := lab.outcomeOf(t, all[name])
			g.Expect(err).NotTo(HaveOccurred(), "%s", all[name])
			if updates {
				lock.Lock()
				defer lock.Unlock()
				g.Expect(record(all, name, seen)).To(Succeed())
			} else {
				g.Expect(seen).To(Equal(recorded[name]), "%s", all[name])
			}
		})
	}
}

// record writes one outcome at once, so that a run which is cut short keeps it. It drops those of no scenario.
func record(all map[string]scenario, name string, seen outcome) error {
	outcomes, err := readOutcomes()
	if err != nil {
		return err
	}
	outcomes[name] = seen
	maps.DeleteFunc(outcomes, func(name string, _ outcome) bool { return all[name].revisions == nil })
	header := "# What the real controllers did. `" + updateVariable + "=1 make test-deployers` writes this file.\n"
	return atomicwriter.WriteFile(outcomesFile, append([]byte(header), must(yaml.Marshal(outcomes))...), 0o644)
}
