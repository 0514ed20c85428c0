package aks

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var specPath = field.NewPath("spec")

// controlPlane adds the questions that several rules ask.
type controlPlane struct{ object.AKSControlPlane }

func controlPlaneOf(obj object.Object) (controlPlane, bool) {
	plane, ok := object.AKSControlPlaneOf(obj)
	return controlPlane{plane}, ok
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

func (c controlPlane) hasOwnIdentity() bool {
	return c.Identity != nil && c.Identity.Type == infrav1.ManagedControlPlaneIdentityTypeUserAssigned
}

func onControlPlane(check func(*rule.Pass, controlPlane)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		if plane, ok := controlPlaneOf(p.Object); ok {
			check(p, plane)
		}
	}
}

func onPool(check func(*rule.Pass, object.AgentPool)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		if pool, ok := object.AgentPoolOf(p.Object); ok {
			check(p, pool)
		}
	}
}
