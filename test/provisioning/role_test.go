//go:build provisioning && linux

package provisioning

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// limitTo has the fake allow the controllers only what `armguard export role` prints for a manifest, and returns those actions.
func (n *team) limitTo(m Manifest) []string {
	n.t.Helper()
	cmd := exec.CommandContext(n.ctx, n.Armguard, "export", "role", "--namespace", n.name, "-")
	cmd.Stdin = strings.NewReader(m.YAML())
	text, err := cmd.Output()
	n.Expect(err).NotTo(HaveOccurred())
	var role output.Role
	decoder := json.NewDecoder(bytes.NewReader(text))
	n.Expect(decoder.Decode(&role)).To(Succeed())
	n.Expect(decoder.More()).To(BeFalse(), "the manifest has one credential")
	n.Expect(role.Actions).To(HaveEach(Not(ContainSubstring("*"))))
	azure.Limit(n.subscription, role.Actions)
	// A lack mostly shows as a wait that does not end.
	n.t.Cleanup(func() {
		lacking := sets.New[string]()
		for _, request := range azure.Requests(n.subscription) {
			if request.Lacks != "" {
				lacking.Insert(request.Lacks + " for " + request.Method + " " + request.Path)
			}
		}
		if len(lacking) > 0 {
			n.t.Errorf("the role lacks:\n%s", strings.Join(sets.List(lacking), "\n"))
		}
	})
	return role.Actions
}

// unusedHere are the actions that a role may have, although the controllers do not use them in the fake.
var unusedHere = []struct{ pattern, reason string }{
	{pattern: "*/locations/*operation*/read", reason: "the fake answers at once, so nothing is polled"},
	{pattern: "*/delete", reason: "a resource may go with its group or its parent before it gets a request of its own"},
	{pattern: "Microsoft.Resources/tags/write", reason: "CAPZ writes a machine's tags only once they change"},
	{pattern: "Microsoft.Authorization/roleAssignments/read", reason: "CAPZ reads its own under a path that has no subscription"},
}

// expectNoSurplus fails on an action that no request has needed, unless it is among those that the test expects to be spare.
func (n *team) expectNoSurplus(actions, spare []string) {
	n.t.Helper()
	used := sets.New[string]()
	for _, request := range azure.Requests(n.subscription) {
		for _, action := range request.Actions {
			used.Insert(strings.ToLower(action))
		}
	}
	n.Expect(slices.DeleteFunc(actions, func(action string) bool {
		return used.Has(strings.ToLower(action)) || wildcard.MatchAny(spare, action) ||
			slices.ContainsFunc(unusedHere, func(known struct{ pattern, reason string }) bool { return wildcard.Match(known.pattern, action) })
	})).To(BeEmpty(), "in the role, but never needed")
}
