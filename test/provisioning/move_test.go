//go:build provisioning && linux

package provisioning

import (
	"os/exec"
	"strings"

	. "github.com/onsi/gomega"
)

const (
	asoObjects        = "resourcegroups,virtualnetworks,virtualnetworkssubnets,natgateways,managedclusters,managedclustersagentpools"
	reconcilePolicies = `{range .items[*]}[{.metadata.annotations.serviceoperator\.azure\.com/reconcile-policy}]{end}`
)

// pauseAndResume has CAPZ set all its ASO objects to "skip", and back to what they were.
func (n *team) pauseAndResume() {
	n.t.Helper()
	before := n.kubectl("", "get", asoObjects, "--output", "jsonpath="+reconcilePolicies)
	n.Expect(before).NotTo(MatchRegexp(`^(\[skip\])*$`))
	n.patch("cluster/"+n.name, `{"spec": {"paused": true}}`)
	n.await(asoObjects, reconcilePolicies, MatchRegexp(`^(\[skip\])+$`))
	n.patch("cluster/"+n.name, `{"spec": {"paused": false}}`)
	n.await(asoObjects, reconcilePolicies, Equal(before))
}

// move takes the team to the other management cluster, which has the same policy.
func (n *team) move() {
	n.t.Helper()
	n.pretendNodesHaveJoined()
	n.management = &target
	n.settle()
	home := n.t.TempDir()
	cmd := exec.CommandContext(n.ctx, "../../bin/tools/clusterctl", "move", "--namespace", n.name, "--kubeconfig", source.Kubeconfig(), "--to-kubeconfig", target.Kubeconfig())
	cmd.Env = []string{"HOME=" + home, "XDG_CONFIG_HOME=" + home, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
	out, err := cmd.CombinedOutput()
	n.Expect(err).NotTo(HaveOccurred(), "%s", out)
	n.Expect(source.Kubectl(n.ctx, "", "--namespace", n.name, "get", "clusters", "--output", "name")).To(BeEmpty())
	// CAPZ may apply a paused cluster's ASO object once more after clusterctl has deleted it.
	left, err := source.Kubectl(n.ctx, "", "--namespace", n.name, "get", asoObjects, "--output", "jsonpath="+reconcilePolicies)
	n.Expect(err).NotTo(HaveOccurred())
	n.Expect(left).To(MatchRegexp(`^(\[skip\])*$`))
	n.await(asoObjects, "{range .items[*]}[{"+ready+".status}]{end}", MatchRegexp(`^(\[True\])+$`))
	for _, request := range azure.Requests(n.subscription) {
		n.Expect(request.Method).NotTo(Equal("DELETE"), request.Path)
	}
}

// pretendNodesHaveJoined sets what clusterctl waits for, and no node will ever bring about.
func (n *team) pretendNodesHaveJoined() {
	for machine := range strings.FieldsSeq(n.kubectl("", "get", "machines", "--output", "name")) {
		n.patch(machine, `{"status": {"nodeRef": {"name": "node"}}}`, "--subresource=status")
	}
	for plane := range strings.FieldsSeq(n.kubectl("", "get", "kubeadmcontrolplanes", "--output", "name")) {
		n.patch(plane, `{"status": {"initialization": {"controlPlaneInitialized": true}}}`, "--subresource=status")
	}
	n.await("cluster/"+n.name, `{.status.conditions[?(@.type=="ControlPlaneInitialized")].status}`, Equal("True"))
}
