package deployer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/plan"
)

// kustomization has the rules of Flux's kustomize-controller.
type kustomization struct {
	deployer *Deployer

	Prune, Force   bool
	DeletionPolicy string
	SourceRef      reference
	DependsOn      []reference
}

type reference struct{ Kind, Namespace, Name string }

// waitsFor reports whether it syncs a commit only after another deployer has. That takes the same source.
func (k *kustomization) waitsFor(d *Deployer) bool {
	other, isKustomization := d.tool.(*kustomization)
	return isKustomization && k.resolve(k.SourceRef) == other.resolve(other.SourceRef) && slices.ContainsFunc(k.DependsOn, func(ref reference) bool {
		return ref.Name == d.Name && k.resolve(ref).Namespace == d.Namespace
	})
}

func (k *kustomization) resolve(ref reference) reference {
	ref.Namespace = cmp.Or(ref.Namespace, k.deployer.Namespace)
	return ref
}

func (k *kustomization) prune(obj *Object) plan.Fate {
	if kept := keptFromFlux(obj); kept != "" {
		return plan.Leave(kept)
	}
	if !k.Prune {
		return plan.Leave(k.deployer.String() + " does not prune")
	}
	remedy := fmt.Sprintf("set `prune: false` on %s and merge that first; turn it on again after this change", k.deployer)
	return deletedByFlux(obj, remedy).When(onceResumed(k.deployer))
}

func (k *kustomization) finalize(obj *Object) plan.Fate {
	mirrorsPrune := k.DeletionPolicy == "" || k.DeletionPolicy == "MirrorPrune"
	switch kept := keptFromFlux(obj); {
	case kept != "":
		return plan.Leave(kept)
	case k.deployer.isSuspended:
		return plan.Leave(suspendedAtDeletion(k.deployer))
	case k.DeletionPolicy == "Orphan":
		return plan.Leave(k.deployer.String() + " has the deletion policy Orphan")
	case mirrorsPrune && !k.Prune:
		return plan.Leave(k.deployer.String() + " does not prune")
	}
	return deletedByFlux(obj, fmt.Sprintf("set `deletionPolicy: Orphan` on %s and merge that first", k.deployer))
}

// deletedByFlux minds that pruning reads the stored object. A mark that makes Flux skip an object never gets there, so it
// keeps only one that Flux has never applied.
func deletedByFlux(obj *Object, remedy string) plan.Fate {
	skipped := skippedByFlux(obj)
	if skipped == "" {
		return plan.Fate{Outcome: plan.Deleted, Remedy: remedy}
	}
	return plan.Fate{
		Outcome:    plan.Deleted,
		Condition:  "if Flux has applied it before it got its mark, and nobody has marked the stored object",
		Otherwise:  skipped,
		Remedy:     "give it `" + Kustomization.Group + "/prune: disabled` in place of that mark, and merge that first",
		IsAccident: true,
	}
}

func (k *kustomization) upgrade(_, _ *Object) plan.Fate { return plan.Fate{} }

func (k *kustomization) write(obj *Object) Write {
	write := Write{Ignored: skippedByFlux(obj), IgnoredIfPresent: fluxMark(obj, "ssa", "IfNotPresent"), Condition: onceResumed(k.deployer)}
	if k.Force || fluxMark(obj, "force", "enabled") != "" {
		write.Forced = forcedBy(k.deployer).When(write.Condition)
	}
	return write
}

// fluxMark says that an object has one of Flux's settings, as a label or an annotation, or returns "".
func fluxMark(obj *Object, setting, value string) string {
	name := Kustomization.Group + "/" + setting
	if strings.EqualFold(obj.Annotations[name], value) || strings.EqualFold(obj.Labels[name], value) {
		return fmt.Sprintf("it has %s: %s", name, value)
	}
	return ""
}

func skippedByFlux(obj *Object) string {
	return cmp.Or(fluxMark(obj, "reconcile", "disabled"), fluxMark(obj, "ssa", "Ignore"))
}

func keptFromFlux(obj *Object) string {
	return fluxMark(obj, "prune", "disabled")
}

func onceResumed(d *Deployer) string {
	if !d.isSuspended {
		return ""
	}
	return fmt.Sprintf("once %s is resumed", d)
}

func suspendedAtDeletion(d *Deployer) string {
	return d.String() + " is suspended, so it leaves its objects behind"
}

func forcedBy(d *Deployer) plan.Fate {
	return plan.Fate{
		Outcome: plan.Deleted,
		Reason:  d.String() + " applies it with force, and its update is refused",
		Remedy:  "undo that edit, and keep force away from Azure objects",
	}
}
