//go:build provisioning && linux

package provisioning

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// refusal is in the error of whoever armguard has refused, or could not answer.
const refusal = `.armguard.cluster.x-k8s.io\"`

// expectNoRefusal looks at what the controllers have logged, so it leaves out the test's own requests.
func (n *team) expectNoRefusal() {
	n.t.Helper()
	for _, cluster := range []management{source, target} {
		n.Expect(cluster.LogLines(refusal)).NotTo(ContainElement(ContainSubstring(`"%s"`, n.name)))
	}
}

// targetOf returns the lower-case ID of the resource that a request is for, also if it goes to the API for tags.
func targetOf(request fakearm.Request) string {
	return strings.TrimSuffix(strings.ToLower(request.Path), "/providers/microsoft.resources/tags/default")
}

// written returns the lower-case IDs of the resources that controllers have made or changed.
func (n *team) written() sets.Set[string] {
	ids := sets.New[string]()
	for _, request := range azure.Requests(n.subscription) {
		if request.Method == http.MethodPut || request.Method == http.MethodPatch {
			ids.Insert(targetOf(request))
		}
	}
	return ids
}

// created returns the lower-case IDs that `armguard ids` lists as created, for what is stored.
func (n *team) created() sets.Set[string] {
	text, err := exec.CommandContext(n.ctx, n.Armguard, "ids", "--from-cluster", "--kubeconfig", n.Kubeconfig(), "--namespace", n.name, "--output", "json").Output()
	n.Expect(err).NotTo(HaveOccurred())
	var listing output.Inventory
	n.Expect(json.Unmarshal(text, &listing)).To(Succeed())
	ids := sets.New[string]()
	for _, resource := range listing.Resources {
		if resource.Relation == request.Creates && resource.ID != "" {
			ids.Insert(strings.ToLower(resource.ID))
		}
	}
	return ids
}

// withoutARequest are the resources that `armguard ids` lists as created, though they get no request of their own.
var withoutARequest = []struct{ pattern, reason string }{
	{pattern: inGroup + "microsoft.compute/disks/*", reason: "Azure makes a machine's disks from the machine's request"},
	{pattern: inGroup + "microsoft.compute/virtualmachinescalesets/*/virtualmachines/*", reason: "Azure makes a scale set's instances"},
	{pattern: inGroup + "microsoft.compute/virtualmachines/*-workers_*", reason: "Azure makes a Flexible scale set's machines"},
	{pattern: inGroup + "microsoft.network/networksecuritygroups/*/securityrules/*", reason: "CAPZ sends rules inside their security group"},
	{pattern: "/subscriptions/*/resourcegroups/mc_*", reason: "AKS makes its node group"},
	{pattern: "/subscriptions/*/resourcegroups/team-late", reason: "CAPZ creates a cluster's group only if it is missing, which objects cannot tell"},
}

const inGroup = "/subscriptions/*/resourcegroups/*/providers/"

func getsNoRequest(id string) bool {
	for _, known := range withoutARequest {
		if matches, _ := path.Match(known.pattern, id); matches { // The patterns are constants.
			return true
		}
	}
	return false
}

// expectListedResources waits until the controllers have written all that `armguard ids` lists as created, and nothing else.
func (n *team) expectListedResources() {
	n.t.Helper()
	n.EventuallyWithOffset(1, func(g Gomega) {
		written, created := n.written(), n.created()
		g.Expect(written).NotTo(BeEmpty())
		g.Expect(slices.DeleteFunc(sets.List(created.Difference(written)), getsNoRequest)).To(BeEmpty(), "listed, but not written")
		g.Expect(sets.List(written.Difference(created))).To(BeEmpty(), "written, but not listed")
	}, "90s", "3s").Should(Succeed())
}

// expectOnlyAllowedWrites takes the policy's scope as plain text, so that it rests on none of armguard's code.
func (n *team) expectOnlyAllowedWrites() {
	n.t.Helper()
	for _, request := range azure.Requests(n.subscription) {
		if request.Method != http.MethodGet {
			n.Expect(strings.ToLower(request.Path)).To(HavePrefix(strings.ToLower(n.group("team-"))), request.Method)
		}
	}
}

// lifeCycle is how a test's objects are driven, once they have been applied.
type lifeCycle struct {
	// provisioned returns once Azure's side is complete, and change once a change has reached it.
	provisioned, change func()
	// moves has the cluster protected, paused and moved to the other management cluster, before it is changed.
	moves bool
	// objects are deleted in the end. The default is the Cluster.
	objects []string
	// whileDeleting does what the controllers cannot without a node.
	whileDeleting func()
	// spare has patterns for the actions that the role needs only where Azure has something else than in this test.
	spare []string
}

const protectable = "clusters,machinepools,azureclusters,azuremachinepools,azuremanagedcontrolplanes,azureasomanagedcontrolplanes"

// drive takes a manifest from its creation to its deletion, under the role that armguard prints for it.
func (n *team) drive(m Manifest, life lifeCycle) {
	n.t.Helper()
	before, role := azure.IDs(n.subscription), n.limitTo(m)
	n.apply(m)
	life.provisioned()
	n.expectListedResources()
	n.expectExportedBodies()
	if life.moves {
		n.kubectl("", "label", protectable, "--all", v1alpha1.ProtectLabel+"=true")
		n.pauseAndResume()
		n.move()
		out, _ := n.Kubectl(n.ctx, "", "--namespace", n.name, "delete", "cluster", n.name, "--wait=false")
		n.Expect(out).To(ContainSubstring("[protected]"))
		n.kubectl("", "label", protectable, "--all", v1alpha1.ProtectLabel+"-")
	}
	life.change()
	n.expectListedResources()
	for _, kind := range []string{"armpolicy/", "armrule/"} {
		n.await(kind+n.name, "{.status.namespaceCount} {.status.violationCount}", Equal("1 0"))
	}

	if life.objects == nil {
		life.objects = []string{"cluster/" + n.name}
	}
	for _, obj := range life.objects {
		n.kubectl("", "delete", obj, "--wait=false")
		if life.whileDeleting != nil {
			life.whileDeleting()
		}
		n.Eventually(func() string { return n.kubectl("", "get", obj, "--ignore-not-found", "--output", "name") }).Should(BeEmpty())
	}
	// CAPZ never deletes the role assignment of a system-assigned identity.
	mayStay := Or(BeElementOf(before), HaveSuffix("/team-late"), HavePrefix(strings.ToLower(n.group("team-landing")+"/providers/Microsoft.Authorization/")))
	n.Eventually(func() []string { return azure.IDs(n.subscription) }).Should(HaveEach(mayStay))
	n.Expect(azure.IDs(n.subscription)).To(ContainElements(before))
	n.expectOnlyAllowedWrites()
	n.expectNoRefusal()
	n.expectNoSurplus(role, life.spare)
}
