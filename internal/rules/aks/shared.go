package aks

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var (
	specPath     = field.NewPath("spec")
	templatePath = specPath.Child("template", "spec")
)

// controlPlane is the fields that an AzureManagedControlPlane shares with its template.
type controlPlane struct {
	*infrav1.AzureManagedControlPlaneClassSpec
	path *field.Path
	// whole is nil for a template, of which CAPZ checks less and leaves the rest to patches.
	whole *infrav1.AzureManagedControlPlane
}

func controlPlaneOf(obj object.Object) (controlPlane, bool) {
	switch obj := obj.(type) {
	case *infrav1.AzureManagedControlPlane:
		return controlPlane{&obj.Spec.AzureManagedControlPlaneClassSpec, specPath, obj}, true
	case *infrav1.AzureManagedControlPlaneTemplate:
		return controlPlane{&obj.Spec.Template.Spec.AzureManagedControlPlaneClassSpec, templatePath, nil}, true
	}
	return controlPlane{}, false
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

// agentPool is the fields that an AzureManagedMachinePool shares with its template.
type agentPool struct {
	*infrav1.AzureManagedMachinePoolClassSpec
	path       *field.Path
	isTemplate bool
}

func onPool(check func(*rule.Pass, agentPool)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		switch obj := p.Object.(type) {
		case *infrav1.AzureManagedMachinePool:
			check(p, agentPool{&obj.Spec.AzureManagedMachinePoolClassSpec, specPath, false})
		case *infrav1.AzureManagedMachinePoolTemplate:
			check(p, agentPool{&obj.Spec.Template.Spec.AzureManagedMachinePoolClassSpec, templatePath, true})
		}
	}
}
