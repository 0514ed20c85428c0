package deployer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/capz-armguard/armguard/internal/graph/hook"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
)

// release has the rules of Helm, as Flux's helm-controller runs it.
type release struct {
	deployer *Deployer

	ReleaseName, TargetNamespace, StorageNamespace string
	Install                                        struct{ DisableHooks bool }
	Upgrade                                        struct {
		DisableHooks            bool
		ChartNameChangeStrategy string
		Remediation             struct {
			Strategy             string
			Retries              int
			RemediateLastFailure bool
		}
	}
}

const (
	keepInRelease = "give it the annotation `helm.sh/resource-policy: keep` and merge that first"
	notInRelease  = "a hook is no part of its release"
)

func keptFromHelm(obj *Object) string {
	if strings.EqualFold(strings.TrimSpace(obj.Annotations["helm.sh/resource-policy"]), "keep") {
		return "it has helm.sh/resource-policy: keep"
	}
	return ""
}

func isHelmHook(obj *Object) bool { return len(hook.OfHelm(obj.Annotations).Events) > 0 }

// uninstall is also what an upgrade does to an object that the release no longer has.
func uninstall(obj *Object) plan.Fate {
	if isHelmHook(obj) {
		return plan.Leave(notInRelease)
	}
	if kept := keptFromHelm(obj); kept != "" {
		return plan.Leave(kept)
	}
	return plan.Fate{Outcome: plan.Deleted, Remedy: keepInRelease}
}

func (r *release) prune(obj *Object) plan.Fate {
	if waiting := r.whyNotUpgraded(); waiting != "" {
		return plan.Leave(waiting)
	}
	return r.atUpgrade(uninstall(obj))
}

func (r *release) finalize(obj *Object) plan.Fate {
	if r.deployer.isSuspended {
		return plan.Leave(suspendedAtDeletion(r.deployer))
	}
	return uninstall(obj)
}

func (r *release) upgrade(was, obj *Object) plan.Fate {
	if r.whyNotUpgraded() != "" {
		return plan.Fate{}
	}
	isInstall := r.deployer.Previous == nil
	fate := r.runHook(obj, isInstall)
	switch dropped := uninstall(was); {
	case isInstall:
	case obj.IsInstallOnly:
		dropped.Reason = "the chart has it only when it is installed, and this change upgrades " + r.deployer.String()
		if was.IsInstallOnly {
			dropped = dropped.When("unless an earlier upgrade has deleted it")
		}
		fate = fate.OrWorse(dropped)
	case isHelmHook(obj):
		dropped.Reason = "it becomes a hook, and " + notInRelease
		fate = fate.OrWorse(dropped)
	}
	return r.atUpgrade(fate)
}

// runHook is the fate of a stored object that has the name of a hook.
func (r *release) runHook(obj *Object, isInstall bool) plan.Fate {
	action, isDisabled := "upgrade", r.Upgrade.DisableHooks
	if isInstall {
		action, isDisabled = "install", r.Install.DisableHooks
	}
	h := hook.OfHelm(obj.Annotations)
	if isDisabled || !h.RunsAt("pre-"+action, "post-"+action) || !h.IsDeletedBefore && !h.IsDeletedAfter {
		return plan.Fate{}
	}
	return plan.Fate{
		Outcome: plan.Deleted,
		Reason:  fmt.Sprintf("it is a hook, which Helm deletes at each %s of %s", action, r.deployer),
		Remedy:  "take the annotation `helm.sh/hook` off it",
	}
}

func (r *release) write(obj *Object) Write {
	write := Write{Ignored: r.whyNotUpgraded(), Condition: onceResumed(r.deployer)}
	runsAtUpgrade := !r.Upgrade.DisableHooks && hook.OfHelm(obj.Annotations).RunsAt("pre-upgrade", "post-upgrade")
	if r.deployer.Previous != nil && isHelmHook(obj) && !runsAtUpgrade {
		write.IgnoredIfPresent = "it is a hook that an upgrade does not run"
	}
	return write
}

// Remediate is the fate of an object of the old revision if the API server refuses any other that the new one applies.
func (d *Deployer) Remediate(obj *Object) plan.Fate {
	r, isRelease := d.tool.(*release)
	if !isRelease {
		return plan.Fate{}
	}
	if remediation := r.Upgrade.Remediation; remediation.Strategy != "uninstall" || remediation.Retries == 0 && !remediation.RemediateLastFailure {
		return plan.Fate{}
	}
	fate := uninstall(obj)
	if fate.Outcome == plan.Deleted {
		fate.Reason = fmt.Sprintf("the upgrade of %s fails, and its remediation is to uninstall", d)
		fate.Remedy = "mend what is refused, and use the remediation strategy rollback"
	}
	return fate.When(onceResumed(d))
}

// hasUnpackagedEdits reports whether the chart's files change, and Flux goes on with the package of the old ones.
func (r *release) hasUnpackagedEdits() bool {
	d := r.deployer
	if d.Previous == nil || d.Chart.Packaging != AtNewVersion || d.Previous.Chart.Packaging != AtNewVersion {
		return false
	}
	return d.Chart.Name == d.Previous.Chart.Name && d.Chart.Version == d.Previous.Chart.Version && !sameTexts(d.Chart.Texts, d.Previous.Chart.Texts)
}

// whyNotUpgraded is for a release whose change is all in a chart that Flux does not package.
func (r *release) whyNotUpgraded() string {
	if !r.hasUnpackagedEdits() || r.deployer.hasNewSettings() {
		return ""
	}
	return r.deployer.String() + " takes the chart's new files only when the version in Chart.yaml changes"
}

// atUpgrade adds the conditions under which the release is upgraded as it was rendered.
func (r *release) atUpgrade(fate plan.Fate) plan.Fate {
	if r.hasUnpackagedEdits() {
		fate = fate.When("at the latest when the version in Chart.yaml changes")
	}
	return fate.When(onceResumed(r.deployer))
}

// reinstall is for a HelmRelease of the old revision. Flux uninstalls it first if the new one names another release.
func reinstall(d *Deployer, obj *Object) (fate plan.Fate, isReinstalled bool) {
	old, isRelease := d.tool.(*release)
	if !isRelease {
		return plan.Fate{}, false
	}
	next := d.Next.tool.(*release)
	changed := next.changedTarget(old)
	if changed == "" {
		return plan.Fate{}, false
	}
	if fate = uninstall(obj); fate.Outcome == plan.Deleted {
		fate.Reason = fmt.Sprintf("%s gets another %s, so Flux uninstalls it first", d, changed)
	}
	if still := d.Next.find(obj.Key); still != nil {
		if keptFromHelm(still) != "" {
			fate = fate.When("unless an upgrade gives it its new annotation first")
		}
		fate = fate.OrWorse(next.runHook(still, true))
	}
	return fate.When(onceResumed(d.Next)), true
}

// reinstallWhileStale is for a deployer of the old revision that finds its chart renamed before its own spec allows that.
func reinstallWhileStale(d *Deployer, obj *Object) plan.Fate {
	r, isRelease := d.tool.(*release)
	if !isRelease || d.Stale() == nil || !r.reinstallsFor(d.Chart, d.Stale().Chart) {
		return plan.Fate{}
	}
	fate := uninstall(obj)
	fate.Reason = fmt.Sprintf("%s finds another chart name with its old spec, so Flux uninstalls it first", d)
	return fate
}

func (r *release) reinstallsFor(old, current Chart) bool {
	return old.Name != "" && current.Name != "" && old.Name != current.Name && r.Upgrade.ChartNameChangeStrategy != "InPlaceUpdate"
}

// atAnyCommit is for an object of a deployer of the new revision whose own input stays as it is.
func atAnyCommit(d *Deployer, key object.Key) plan.Fate {
	r, isRelease := d.tool.(*release)
	if !isRelease || d.Chart.Packaging != AtEachCommit || !d.Has(key) {
		return plan.Fate{}
	}
	return r.atUpgrade(r.runHook(d.find(key), false)).When("as at every commit")
}

// changedTarget names what differs of that by which Flux knows a release, or returns "".
func (r *release) changedTarget(old *release) string {
	switch namespace := r.deployer.Namespace; {
	case cmp.Or(r.StorageNamespace, namespace) != cmp.Or(old.StorageNamespace, namespace):
		return "storage namespace"
	case cmp.Or(r.TargetNamespace, namespace) != cmp.Or(old.TargetNamespace, namespace):
		return "target namespace"
	case r.name() != old.name():
		return "release name"
	case r.reinstallsFor(old.deployer.Chart, r.deployer.Chart):
		return "chart name"
	}
	return ""
}

func (r *release) name() string {
	return cmp.Or(r.ReleaseName, strings.TrimPrefix(r.TargetNamespace+"-"+r.deployer.Name, "-"))
}
