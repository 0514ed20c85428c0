//go:build e2e && docker

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/manual"
)

// This file has the checks that are the same for pods and for a plain container.

// site is a management cluster in a lab.
type site struct {
	*lab
	m *management
}

// badNetwork is refused with or without a policy, and by armguard alone.
var badNetwork = goodNetwork.Set(network, "spec.addressSpace.addressPrefixes", "[10.0.1.0/16]")

const serviceAccount = "system:serviceaccount:" + namespace + ":armguard-manager"

func (s site) deployment() *appsv1.Deployment {
	var installed appsv1.Deployment
	s.Expect(json.Unmarshal([]byte(s.m.kubectl("", "get", deployment, "--namespace", namespace, "--output", "json")), &installed)).To(Succeed())
	return &installed
}

// expectConfinement checks that the namespace admits armguard's pod and no ordinary one, and what that pod may do.
func (s site) expectConfinement() {
	pod, err := json.Marshal(s.deployment().Spec.Template.Spec)
	s.Expect(err).NotTo(HaveOccurred())
	s.m.kubectl(fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "own"}, "spec": %s}`, pod),
		"create", "--namespace", namespace, "--dry-run=server", "--filename", "-")
	out, _ := s.m.Kubectl(s.ctx, "", "run", "plain", "--namespace", namespace, "--image", repository+version, "--dry-run=server")
	s.Expect(out).To(ContainSubstring(`violates PodSecurity "restricted`))
	for request, isAllowed := range map[string]string{
		"watch virtualnetworks --all-namespaces": "yes", "update virtualnetworks": "no",
		"list secrets": "no", "watch secrets/armguard-ca": "no", "create pods": "no",
	} {
		out, _ := s.m.Kubectl(s.ctx, "", slices.Concat([]string{"auth", "can-i", "--namespace", namespace, "--as", serviceAccount}, strings.Fields(request))...)
		s.Expect(out).To(HavePrefix(isAllowed), request)
	}
}

// expectSignInWithThePodsToken has the API server say whose token the fake was given last.
func (s site) expectSignInWithThePodsToken() {
	assertions := s.azure.Assertions()
	s.Expect(assertions).NotTo(BeEmpty())
	request := fmt.Sprintf(`{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": {"token": %q, "audiences": ["api://AzureADTokenExchange"]}}`,
		assertions[len(assertions)-1])
	var review authenticationv1.TokenReview
	// To validate this kind, kubectl would fetch the schemas of all CRDs, which takes a slow server longer than it waits.
	answer := s.m.kubectl(request, "create", "--validate=false", "--filename", "-", "--output", "json")
	s.Expect(json.Unmarshal([]byte(answer), &review)).To(Succeed())
	s.Expect(review.Status.User.Username).To(Equal(serviceAccount))
}

// expectObjectsToSurvive stores a policy and a requirement with the last release, which must be installed and have the
// cluster "uniform". Then it upgrades to this one.
func (s site) expectObjectsToSurvive(upgrade func()) {
	s.m.kubectl(landingPolicy.YAML(), "apply", "--filename", "-")
	s.m.awaitReport("uniform", "Ready")
	s.m.kubectl("", "patch", "armreport/uniform", "--type=merge", "--patch", fmt.Sprintf(`{"spec": {"requires": [{"armId": %q}]}}`, nodeIdentity))
	s.m.await(MatchRegexp(`^[1-9]`), "get", "armpolicy/landing", "--output", "jsonpath={.status.namespaceCount}")
	before := s.m.storedObjects()

	upgrade()
	s.Expect(s.m.storedObjects()).To(Equal(before))
	s.m.expectThePolicyToHold()

	// Only the new release can have written this status.
	s.m.kubectl("", "patch", "armreport/uniform", "--type=merge", "--patch", fmt.Sprintf(`{"spec": {"requires": [{"armId": %q}]}}`, fixture.ID(fixture.Home, armid.KeyVault)))
	s.m.await(Equal("False"), "get", "armreport/uniform", "--output", `jsonpath={.status.conditions[?(@.type=="Ready")].status}`)
}

// walkThrough runs that page of the manual, with the released binary and image.
func (s site) walkThrough(t *testing.T) {
	t.Helper()
	dir, bin := t.TempDir(), t.TempDir()
	s.Expect(os.CopyFS(dir, os.DirFS(filepath.Join(s.root, "examples", "platform")))).To(Succeed())
	s.Expect(errors.Join(os.Symlink(s.binary(version), filepath.Join(bin, "armguard")), os.Symlink(s.kubectlPath(), filepath.Join(bin, "kubectl")))).To(Succeed())
	run := func(script string) (string, error) {
		cmd := exec.CommandContext(s.ctx, "sh", "-ec", script)
		cmd.Dir = dir
		cmd.Env = append(manual.Environment(), "PATH="+bin+":"+os.Getenv("PATH"), "HOME="+bin, "KUBECONFIG="+s.m.Kubeconfig(), "IMAGE="+repository+version)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	offline, rest, _ := strings.Cut(s.read(filepath.Join(s.root, "docs", manual.Walkthrough)), manual.AzurePart)
	_, inCluster, hasParts := strings.Cut(rest, manual.ClusterPart)
	s.Expect(hasParts).To(BeTrue())
	// The first step makes the copy. The unit tests run the part on Azure, against the fake.
	for _, step := range manual.Steps(offline + inCluster)[1:] {
		if !step.HasOutput {
			// The host awaits the rollout, or without a kubelet does it.
			script, _, rollsOut := strings.Cut(step.Script, "kubectl rollout status")
			out, err := run(script)
			s.Expect(err).NotTo(HaveOccurred(), "%s\n%s", script, out)
			if rollsOut {
				s.m.run(version)
			}
			continue
		}
		// A pod of the earlier rollout may still answer.
		s.Eventually(func() string {
			out, _ := run(step.Script) // Most steps show a finding, and so fail.
			return out
		}).WithContext(s.ctx).WithTimeout(s.scaled(shortWait)).WithPolling(s.scaled(time.Second)).Should(Equal(step.Output), step.Script)
	}
}

// expectAWayOut takes every replica away, and then follows the manual.
func (s site) expectAWayOut(removeReplicas func()) {
	held := goodNetwork.Set(network, "metadata.name", "held").Set(network, "metadata.finalizers", "[example.com/hold]")
	precious := goodNetwork.Set(network, "metadata.name", "precious").Protected(network)
	s.m.kubectl(held.Join(precious).YAML(), "create", "--filename", "-")
	removeReplicas()

	const isDown = "failed calling webhook"
	out, _ := s.m.Kubectl(s.ctx, goodNetwork.YAML(), "create", "--filename", "-")
	s.Expect(out).To(ContainSubstring(isDown))
	s.m.kubectl("", "delete", "virtualnetwork/held", "--wait=false")
	s.m.kubectl("", "patch", "virtualnetwork/held", "--type=merge", "--patch", `{"metadata": {"finalizers": null}}`)
	out, _ = s.m.Kubectl(s.ctx, "", "delete", "virtualnetwork/precious")
	s.Expect(out).To(ContainSubstring(isDown))
	s.m.kubectl("", "label", "virtualnetwork/precious", v1alpha1.ProtectLabel+"-")
	s.m.kubectl("", "delete", "virtualnetwork/precious")
	s.Expect(s.m.kubectl("", "get", "virtualnetworks", "--output", "name")).To(BeEmpty())

	steps := manual.Steps(s.read(filepath.Join(s.root, "docs", "troubleshooting.md")))[0].Script
	s.must("", "env", "-i", "HOME="+s.dir, "KUBECONFIG="+s.m.Kubeconfig(), "PATH="+filepath.Dir(s.kubectlPath()), "/bin/sh", "-ec", steps)
	s.Eventually(func() (string, error) { return s.m.Kubectl(s.ctx, goodNetwork.YAML(), "create", "--filename", "-") }).
		WithContext(s.ctx).WithTimeout(s.scaled(shortWait)).WithPolling(time.Second).Should(ContainSubstring("created"))
}

// awaitWebhook returns once the API server gets armguard's answer.
func (s site) awaitWebhook() {
	s.Eventually(func() string {
		out, _ := s.m.Kubectl(s.ctx, badNetwork.YAML(), "create", "--dry-run=server", "--filename", "-")
		return out
	}).WithContext(s.ctx).WithTimeout(s.scaled(shortWait)).WithPolling(time.Second).MustPassRepeatedly(2).Should(ContainSubstring("[aso-network-range]"))
}
