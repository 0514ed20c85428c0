package subscription

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/kubeversion"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file is about the versions of Kubernetes that AKS offers.

func checkAKSVersions(p *rule.Pass) {
	for _, r := range placed(p) {
		if r.Type.Is(armid.AKSCluster) {
			checkClusterVersion(p, r)
		}
	}
	for _, m := range machinesOf(p) {
		if m.isOfAKS() {
			checkPoolVersion(p, m)
		}
	}
}

// isVersion leaves any other form to the rule aks-version.
func isVersion(version doc.Text) bool {
	_, isOfKubernetes := kubeversion.Minor(version.Text)
	return version.IsSet() && isOfKubernetes
}

func plainVersion(version doc.Text) string { return strings.TrimPrefix(version.Text, "v") }

// standsFor reports whether a written version is a patch, or the minor version of that.
func standsFor(written, patch string) bool {
	return patch == written || strings.HasPrefix(patch, written+".")
}

func checkClusterVersion(p *rule.Pass, r sent.Request) {
	version := r.Text("properties", "kubernetesVersion")
	if !isVersion(version) {
		return
	}
	existing, current := r.Existing(), ""
	if existing.Problem == nil {
		has := existing.Value.Properties
		current = cmp.Or(has.KubernetesVersion, has.WantedVersion)
		// A cluster that upgrades itself is ahead of its manifest.
		if standsFor(plainVersion(version), current) || standsFor(plainVersion(version), has.WantedVersion) || kubeversion.IsDowngrade(current, version.Text) {
			return
		}
	}
	minor, offered := checkOffered(p, r, version)
	if minor == nil {
		return
	}
	plan, plans := r.Text("properties", "supportPlan"), minor.Capabilities.SupportPlan
	if len(plans) > 0 && !slices.Contains(plans, communitySupport) && plan.IsOrDefaultsTo(communitySupport) {
		p.At(version, "AKS has only long-term support for %s", minor.Version).Fix("use a newer version, or the support plan AKSLongTermSupport with the tier Premium").
			Keyed(version.Text + " support").RestingOn(plan).AsOf(offered.Outdated).WarnIf(r.MayExistUnseen())
	}
	if current != "" {
		checkUpgrade(p, r, version, current, offered).AsOf(existing.Outdated)
	}
}

const communitySupport = "KubernetesOfficial"

// checkOffered returns the minor version if the region is known to offer the version.
func checkOffered(p *rule.Pass, r sent.Request, version doc.Text) (*facts.MinorVersion, facts.Fact[facts.KubernetesVersions]) {
	location := r.Location()
	if regionOf(location) == "" {
		return nil, facts.Fact[facts.KubernetesVersions]{} // So says the finding on the size, or on the variable.
	}
	offered := r.Azure.KubernetesVersions(r.Subscription, regionOf(location))
	if offered.Problem != nil {
		p.UnansweredOnce(r, version, offered.Problem, "the versions of AKS in "+regionOf(location)+" were")
		return nil, offered
	}
	written := plainVersion(version)
	var choices []string
	for _, minor := range offered.Value.Values {
		choices = append(choices, minor.Version)
	}
	for i, minor := range offered.Value.Values {
		if _, hasPatch := minor.Patches[written]; hasPatch || written == minor.Version {
			return &offered.Value.Values[i], offered
		} else if standsFor(minor.Version, written) {
			choices = slices.Collect(maps.Keys(minor.Patches))
		}
	}
	p.At(version, "AKS does not offer %.40s in %q", written, regionOf(location)).Fix("use one that it does: %s", newestOf(choices)).
		Keyed(written + " " + regionOf(location)).RestingOn(location).AsOf(offered.Outdated).WarnIf(r.MayExistUnseen())
	return nil, offered
}

func newestOf(versions []string) string {
	const most = 4
	return printable.Few(slices.SortedFunc(slices.Values(versions), func(a, b string) int {
		if kubeversion.IsDowngrade(a, b) {
			return -1
		} else if kubeversion.IsDowngrade(b, a) {
			return 1
		}
		return strings.Compare(b, a)
	}), most)
}

// checkUpgrade goes by the cluster's own profile, which also knows a version that is no longer offered. The finding is not nil.
func checkUpgrade(p *rule.Pass, r sent.Request, version doc.Text, current string, offered facts.Fact[facts.KubernetesVersions]) *rule.Finding {
	var upgrades []string
	isKnown := false
	for _, minor := range offered.Value.Values {
		if patch, isListed := minor.Patches[current]; isListed {
			upgrades, isKnown = patch.Upgrades, true
		}
	}
	profile := r.Azure.UpgradeProfile(r.ID)
	if profile.Problem == nil && profile.Value.Properties.ControlPlane.Version == current {
		upgrades, isKnown = profile.Value.Upgrades(), true
	}
	if !isKnown {
		return p.UnansweredOnce(r, version, cmp.Or(profile.Problem, errOtherVersion), "the upgrade of "+r.Name()+" was")
	}
	if slices.ContainsFunc(upgrades, func(patch string) bool { return standsFor(plainVersion(version), patch) }) {
		return &rule.Finding{}
	}
	// The step in between may have been merged since Azure answered.
	return p.At(version, "AKS offers no upgrade from %.40s, which the cluster has, to %.40s", current, plainVersion(version)).
		Fix("first go to one that it offers: %s", cmp.Or(newestOf(upgrades), "none")).Keyed(current+" "+version.Text).
		AsOf(offered.Outdated, profile.Outdated).WarnIf(hasMovedOn(p, r, current))
}

var errOtherVersion = &facts.Problem{Reason: facts.NotReadable, Text: "its profile is for another version"}

// hasMovedOn reports whether the earlier revision has a later version than Azure has answered with.
func hasMovedOn(p *rule.Pass, r sent.Request, current string) bool {
	return p.Old != nil && p.Old != p.Node && slices.ContainsFunc(rule.PutsOf(p.Old), func(old *request.Request) bool {
		was := sent.Request{Request: old}.Text("properties", "kubernetesVersion")
		return old.Type.Is(r.Type) && rule.NameOf(old) == rule.NameOf(r.Request) && kubeversion.IsDowngrade(was.Text, current)
	})
}

// checkPoolVersion leaves a version that the pool shares with its cluster to that.
func checkPoolVersion(p *rule.Pass, m *machines) {
	version := textAt(m.settings, "orchestratorVersion")
	if !isVersion(version) || m.Type.Is(armid.AKSCluster) && m.Text("properties", "kubernetesVersion").Is(version.Text) {
		return
	}
	for _, pool := range p.AKS().Pools {
		if !m.profile.IsSet() && (plainVersion(pool.Cluster.Version) == plainVersion(version) || pool.Cluster.Version.Why().Cause == doc.Variable) {
			return
		}
	}
	if running, exists := m.running(); exists && (standsFor(plainVersion(version), running.NodeVersion) || kubeversion.IsDowngrade(running.NodeVersion, version.Text)) {
		return
	}
	// A new pool may have the version that its cluster runs, however old.
	cluster := m.ID
	if m.HasID() && m.Type.Is(armid.AgentPool) {
		cluster, _ = armid.Parse(armid.Above(m.ID.String())) // An ID that is valid has a valid parent.
	}
	if m.HasID() {
		if found := m.Azure.Resource(cluster); found.Problem == nil && standsFor(plainVersion(version), found.Value.Properties.KubernetesVersion) {
			return
		}
	}
	checkOffered(p, m.Request, version)
}
