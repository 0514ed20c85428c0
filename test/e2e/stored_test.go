//go:build e2e

package e2e

import (
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// This file has the objects that several tests store or send.

const network = "VirtualNetwork"

// goodNetwork has no webhook but armguard's, so no other pod has a part in the answer.
var goodNetwork = fixture.Manifest{}.AddASO("network/"+network, "probe", "{location: northeurope, addressSpace: {addressPrefixes: [10.0.0.0/16]}}").
	SetText(network, "spec.owner.armId", fixture.GroupID(fixture.Home, "landing")).In("default")

// landingPolicy allows goodNetwork and the generated clusters.
var landingPolicy = fixture.Manifest{}.WithPolicy("landing", fixture.GroupID(fixture.Home, "landing")).
	SetText(fixture.Policy, "spec.allowedReferences[0]", fixture.GroupID(fixture.Home, "common"))

// storedObjects returns what users have written of armguard's own kinds. There must be some.
func (m *management) storedObjects() string {
	stored := m.kubectl("", "get", "armpolicies,armreports", "--output", `jsonpath={range .items[*]}{.metadata.uid} {.spec}{"\n"}{end}`)
	m.ExpectWithOffset(1, stored).To(ContainSubstring("landing"))
	return stored
}

func (m *management) expectThePolicyToHold() {
	outside := goodNetwork.SetText(network, "spec.owner.armId", fixture.GroupID(fixture.Home, "other"))
	m.awaitAnswer(outside.YAML(), ContainSubstring("[policy-scope]"))
}

// awaitAnswer sends a manifest as a dry run until kubectl prints what is wanted.
func (m *management) awaitAnswer(manifest string, want OmegaMatcher) {
	m.EventuallyWithOffset(1, func() string {
		out, _ := m.Kubectl(m.ctx, manifest, "apply", "--dry-run=server", "--filename", "-")
		return out
	}).WithContext(m.ctx).WithTimeout(m.scaled(shortWait)).WithPolling(m.scaled(time.Second / 2)).Should(want)
}

// await runs kubectl until it prints what is wanted.
func (m *management) await(want OmegaMatcher, args ...string) {
	m.EventuallyWithOffset(1, func() string {
		out, _ := m.Kubectl(m.ctx, "", args...)
		return out
	}).WithContext(m.ctx).WithTimeout(m.scaled(shortWait)).WithPolling(m.scaled(time.Second/2)).Should(want, "%v", args)
}
