package machinepool

import (
	"github.com/blang/semver/v4"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	infrav1exp "sigs.k8s.io/cluster-api-provider-azure/exp/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var firstFlexibleVersion = semver.Version{Major: 1, Minor: 26}

func checkFlexibleVersion(p *rule.Pass, pool *infrav1exp.AzureMachinePool) {
	if pool.Spec.OrchestrationMode != infrav1.FlexibleOrchestrationMode {
		return
	}
	for _, parent := range p.Parents {
		if version, err := semver.ParseTolerant(parent.Version); err != nil || version.LT(firstFlexibleVersion) {
			p.Fault(specPath.Child("orchestrationMode"), pool.Spec.OrchestrationMode,
				"Flexible needs Kubernetes %s or later, but MachinePool %q has version %.100q", firstFlexibleVersion, parent.Name, parent.Version).
				Fix("raise that version, or use Uniform")
		}
	}
}

func checkVersionSkew(p *rule.Pass, pool *object.MachineGroup) {
	nodes, nodesErr := semver.ParseTolerant(pool.Version)
	plane, planeErr := semver.ParseTolerant(p.ControlPlaneVersion)
	if nodesErr != nil || planeErr != nil || nodes.Major != plane.Major {
		return
	}
	var allowedLag uint64 = 3
	if nodes.Minor < 25 {
		allowedLag = 2
	}
	uncertain := p.File == nil || upgradesItself(p.Cluster().AKS)
	path := specPath.Child("template", "spec", "version")
	if nodes.Minor > plane.Minor {
		p.Fault(path, pool.Version, "%s is ahead of the control plane's %s", pool.Version, p.ControlPlaneVersion).
			Fix("upgrade the control plane first").WarnIf(uncertain)
	} else if plane.Minor-nodes.Minor > allowedLag {
		p.Fault(path, pool.Version, "%s is more than %d minor versions behind the control plane's %s", pool.Version, allowedLag, p.ControlPlaneVersion).
			Fix("use %d.%d or later", plane.Major, plane.Minor-allowedLag).WarnIf(uncertain)
	}
}

// upgradesItself reports whether an AKS cluster's true versions may be newer than those in its spec.
func upgradesItself(aks *infrav1.AzureManagedControlPlane) bool {
	if aks == nil || aks.Spec.AutoUpgradeProfile == nil {
		return false
	}
	channel := ptr.Deref(aks.Spec.AutoUpgradeProfile.UpgradeChannel, "")
	return channel == infrav1.UpgradeChannelStable || channel == infrav1.UpgradeChannelRapid
}
