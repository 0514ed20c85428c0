package aks

import (
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// controlPlane adds the questions that several rules ask.
type controlPlane struct{ object.AKSControlPlane }

func controlPlaneOf(obj object.Object) (controlPlane, bool) {
	plane, ok := object.AKSControlPlaneOf(obj)
	return controlPlane{AKSControlPlane: plane}, ok
}

func (c controlPlane) issuesTokens() bool {
	return c.OIDCIssuerProfile != nil && ptr.Deref(c.OIDCIssuerProfile.Enabled, false)
}

func (c controlPlane) hasUpgradeChannel() bool {
	return c.AutoUpgradeProfile != nil && c.AutoUpgradeProfile.UpgradeChannel != nil
}

func (c controlPlane) isOverlay() bool {
	return ptr.Deref(c.NetworkPluginMode, "") == infrav1.NetworkPluginModeOverlay
}

func onControlPlane(check func(*rule.Pass, controlPlane)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		if plane, ok := controlPlaneOf(p.Object); ok {
			check(p, plane)
		}
	}
}
