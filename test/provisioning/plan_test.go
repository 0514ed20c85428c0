//go:build provisioning && linux

package provisioning

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// This file holds `armguard plan` to what the controllers then send. changes_test.go has the changes.

// quietTime is how long the controllers must send nothing for a change to count as done. A later request still fails
// the test, since the next change has to explain it.
const quietTime = 6 * time.Second

// repository is the manifest that a team has applied last.
type repository struct {
	*team
	Manifest
	// seen counts the requests that earlier changes have explained.
	seen int
}

// provision applies a manifest, and returns once the controllers are done with it.
func (n *team) provision(m Manifest, isProvisioned func()) *repository {
	n.t.Helper()
	r := &repository{team: n, Manifest: m}
	n.apply(m)
	isProvisioned()
	n.expectListedResources()
	n.expectExportedBodies()
	r.awaitQuiet()
	r.seen = len(r.writes())
	return r
}

// writes returns the requests that change something, with lower-case paths. CAPZ sends a machine's role assignment again
// whenever it looks at the machine, so only the first counts.
func (r *repository) writes() []fakearm.Request {
	var writes []fakearm.Request
	for _, request := range azure.Requests(r.subscription) {
		if request.Method != http.MethodGet && request.Method != http.MethodPost {
			request.Path = targetOf(request)
			isSame := func(earlier fakearm.Request) bool { return reflect.DeepEqual(earlier, request) }
			if !strings.Contains(request.Path, "/roleassignments/") || !slices.ContainsFunc(writes, isSame) {
				writes = append(writes, request)
			}
		}
	}
	return writes
}

func (r *repository) awaitQuiet() {
	r.t.Helper()
	count, since := -1, time.Now()
	r.EventuallyWithOffset(1, func() time.Duration {
		if now := len(r.writes()); now != count {
			count, since = now, time.Now()
		}
		return time.Since(since)
	}).Should(BeNumerically(">", quietTime), "the controllers go on writing")
}

func (r *repository) plan(next Manifest, args ...string) []output.Change {
	cmd := exec.CommandContext(r.ctx, r.Armguard, slices.Concat([]string{"plan", "--namespace", r.name, "--output", "json", "--config", ""}, args, []string{"-"})...)
	var complaints strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(next.YAML()), &complaints
	text, err := cmd.Output()
	r.Expect(err).NotTo(HaveOccurred(), complaints.String())
	var planned output.Plan
	r.Expect(json.Unmarshal(text, &planned)).To(Succeed())
	return planned.Changes
}

// set is change for one field.
func (r *repository) set(action plan.Action, kind, field, value string) {
	r.t.Helper()
	r.change(action, kind+" "+field, r.Set(kind, field, value))
}

// change plans the next manifest, from files and from the cluster, and applies it with pruning. Each plan must start
// with the action, and announce exactly what then reaches Azure.
func (r *repository) change(action plan.Action, name string, next Manifest) {
	r.t.Helper()
	r.t.Logf("%s: %s", action, name)
	old, policy := filepath.Join(r.t.TempDir(), "old.yaml"), filepath.Join(r.t.TempDir(), "policy.yaml")
	r.Expect(os.WriteFile(policy, []byte(Manifest{}.WithPolicy(r.name, r.group("team-*")).YAML()), 0o600)).To(Succeed())
	r.Expect(os.WriteFile(old, []byte(r.YAML()), 0o600)).To(Succeed())
	plans := map[string][]output.Change{
		"files":   r.plan(next, "--old", old, "--policy", policy),
		"cluster": r.plan(next, "--from-cluster", "--complete", "--kubeconfig", r.Kubeconfig()),
	}
	for from, changes := range plans {
		r.Expect(changes).NotTo(BeEmpty(), "%s, from %s", name, from)
		r.Expect(changes[0].Action).To(Equal(action), "%s, from %s: %+v", name, from, changes)
	}

	r.prune(next)
	out, err := r.Kubectl(r.ctx, next.YAML(), "--namespace", r.name, "apply", "--filename", "-")
	if action == plan.Refused {
		r.Expect(out).To(MatchRegexp("denied the request|is invalid"), name)
	} else {
		r.Expect(err).NotTo(HaveOccurred(), out)
		r.Manifest = next
	}

	for from, changes := range plans {
		r.Eventually(func() []string { return unfulfilled(changes, r.writes()[r.seen:], azure.IDs(r.subscription)) }).
			Should(BeEmpty(), "%s: announced from %s, but not done", name, from)
	}
	r.awaitQuiet()
	writes := r.writes()
	for from, changes := range plans {
		r.Expect(unannounced(changes, writes[r.seen:])).To(BeEmpty(), "%s: done, but not announced from %s: %+v", name, from, changes)
	}
	r.seen = len(writes)
}

// prune deletes the objects that the next manifest lacks. Cluster API does so itself for all that a Cluster is made of.
func (r *repository) prune(next Manifest) {
	var gone Manifest
	for _, obj := range r.Objects {
		if !slices.ContainsFunc(next.Only(obj.GetKind()).Objects, func(other *unstructured.Unstructured) bool { return other.GetName() == obj.GetName() }) {
			gone.Objects = append(gone.Objects, obj)
		}
	}
	if clusters := gone.Only(Cluster); len(clusters.Objects) > 0 {
		gone = clusters
	}
	if len(gone.Objects) > 0 {
		r.kubectl(gone.YAML(), "delete", "--ignore-not-found", "--timeout=3m", "--filename", "-")
	}
}

var unknownPart = regexp.MustCompile(`\{[^}]*\}`)

// isFor reports whether a request is for a change's resource, or for a part of it.
func isFor(change output.Change, id string) bool {
	pattern := strings.ToLower(unknownPart.ReplaceAllString(change.ID, "*"))
	if change.Type == armid.SecurityRule {
		pattern = armid.Above(pattern) // CAPZ sends the whole security group.
	}
	hasParts := change.Type == armid.VirtualMachine || change.Type == armid.ScaleSet
	for ; id != "/"; id = path.Dir(id) {
		if matches, _ := path.Match(pattern, id); matches || !hasParts { // An ID has no brackets.
			return matches
		}
	}
	return false
}

// unfulfilled returns the certain changes that have not reached Azure.
func unfulfilled(changes []output.Change, writes []fakearm.Request, existing []string) []string {
	var missing []string
	for _, change := range changes {
		has := func(methods ...string) bool {
			return slices.ContainsFunc(writes, func(w fakearm.Request) bool { return slices.Contains(methods, w.Method) && isFor(change, w.Path) })
		}
		isDone, isWritten := true, has(http.MethodPut, http.MethodPatch)
		exists := slices.ContainsFunc(existing, func(id string) bool { return isFor(change, id) })
		switch {
		case change.Condition != "":
		case change.Type == armid.SecurityRule && change.Action != plan.Ignored:
			isDone = isWritten || !exists
		case change.Action == plan.Delete:
			isDone = has(http.MethodDelete) || !exists
		case change.Action == plan.Replace:
			isDone = has(http.MethodDelete) && isWritten
		case change.Action == plan.Detach:
			isDone = exists
		case change.Action == plan.Create, change.Action == plan.Update, change.Action == plan.Roll:
			isDone = isWritten || getsNoRequest(strings.ToLower(change.ID))
		}
		if !isDone {
			missing = append(missing, fmt.Sprint(change.Action, " ", change.ID))
		}
	}
	return missing
}

// unannounced returns the requests that no change explains.
func unannounced(changes []output.Change, writes []fakearm.Request) []string {
	var surplus []string
	for _, write := range writes {
		if !slices.ContainsFunc(changes, func(change output.Change) bool { return explains(change, write) }) {
			surplus = append(surplus, write.Method+" "+write.Path)
		}
	}
	return surplus
}

func explains(change output.Change, write fakearm.Request) bool {
	switch change.Action {
	case plan.Create, plan.Update:
		return write.Method != http.MethodDelete && isFor(change, write.Path)
	case plan.Delete:
		return (write.Method == http.MethodDelete || change.Type == armid.SecurityRule) && isFor(change, write.Path)
	case plan.Roll:
		// New machines come with interfaces and roles of their own.
		isOfMachine := strings.Contains(write.Path, "/"+strings.TrimSuffix(path.Base(change.ID), "*")) || strings.Contains(write.Path, "/roleassignments/")
		return isFor(change, write.Path) || change.Type == armid.VirtualMachine && isOfMachine
	case plan.Replace:
		return isFor(change, write.Path)
	}
	return false
}
