package deployer

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/capz-armguard/armguard/internal/graph/hook"
	"github.com/capz-armguard/armguard/internal/plan"
)

// application has the rules of Argo CD's application controller.
type application struct {
	deployer *Deployer

	SyncPolicy struct {
		Automated *struct {
			Prune, AllowEmpty bool
			Enabled           *bool
		}
		SyncOptions []string
	}
}

const (
	syncOptions   = "argocd.argoproj.io/sync-options"
	argoFinalizer = "resources-finalizer.argocd.argoproj.io"

	pruneOption  = "Prune"
	deleteOption = "Delete"
)

// optionsOf returns an object's own sync options.
func optionsOf(obj *Object) []string {
	return strings.FieldsFunc(obj.Annotations[syncOptions], func(r rune) bool { return r == ',' || r == ' ' })
}

func valueAmong(options []string, name string) string {
	for _, option := range options {
		if value, isNamed := strings.CutPrefix(option, name+"="); isNamed {
			return value
		}
	}
	return ""
}

func keptFromArgo(obj *Object, option string) string {
	if valueAmong(optionsOf(obj), option) == "false" {
		return "it has Argo CD's sync option " + option + "=false"
	}
	return ""
}

// underOption is a deletion, unless the object's sync option or else the Application's holds it back.
func (a *application) underOption(obj *Object, option string) plan.Fate {
	if kept := keptFromArgo(obj, option); kept != "" {
		return plan.Leave(kept)
	}
	own, common := valueAmong(optionsOf(obj), option), valueAmong(a.SyncPolicy.SyncOptions, option)
	switch {
	case own == "" && common == "false":
		return plan.Leave(fmt.Sprintf("%s has the sync option %s=false, which needs Argo CD 3.4 or later", a.deployer, option))
	case own == "confirm", own == "" && common == "confirm":
		return plan.Fate{Outcome: plan.Deleted, Condition: "once that is confirmed in Argo CD"}
	}
	return plan.Fate{Outcome: plan.Deleted}
}

func (a *application) isAutomated() bool {
	return a.SyncPolicy.Automated != nil && ptr.Deref(a.SyncPolicy.Automated.Enabled, true)
}

func (a *application) prune(obj *Object) plan.Fate {
	if len(hook.OfArgoCD(obj.Annotations).Events) > 0 {
		return plan.Leave("Argo CD prunes no hook")
	}
	fate := a.underOption(obj, pruneOption)
	fate.Remedy = fmt.Sprintf("give it the annotation `%s: Prune=false` and merge that first", syncOptions)
	switch automated := a.SyncPolicy.Automated; {
	case !a.isAutomated() || !automated.Prune:
		return fate.When(fmt.Sprintf("at the next sync of %s with pruning", a.deployer))
	case len(a.deployer.Texts) == 0 && !automated.AllowEmpty:
		return fate.When(fmt.Sprintf("at the next manual sync, or once %s is no longer empty", a.deployer))
	}
	return fate
}

func (a *application) finalize(obj *Object) plan.Fate {
	if !slices.ContainsFunc(a.deployer.finalizers, func(name string) bool { return strings.HasPrefix(name, argoFinalizer) }) {
		return plan.Leave(a.deployer.String() + " has no finalizer, so it leaves its objects behind")
	}
	if kept := keptFromHelm(obj); kept != "" {
		return plan.Leave(kept)
	}
	fate := a.underOption(obj, deleteOption)
	fate.Remedy = fmt.Sprintf("take the finalizer off %s and merge that first", a.deployer)
	if parent := a.deployer.Parent; parent != nil && parent.Kind == ApplicationSet {
		fate.Remedy = fmt.Sprintf("set `syncPolicy.preserveResourcesOnDeletion` on %s, with no finalizer in its template, and merge that first", parent)
	}
	return fate
}

func (a *application) upgrade(_, obj *Object) plan.Fate {
	if !a.deployer.hasNewObjects() {
		return plan.Fate{}
	}
	fate := plan.Fate{Outcome: plan.Deleted}
	switch {
	case hook.OfArgoCD(obj.Annotations).IsDeletedAtEachSync():
		fate.Reason = fmt.Sprintf("it is a hook, which Argo CD deletes at each sync of %s", a.deployer)
		fate.Remedy = "order it with a sync wave in place of the hook"
	case isForced(obj) && valueAmong(slices.Concat(optionsOf(obj), a.SyncPolicy.SyncOptions), "Replace") == "true":
		fate.Reason = fmt.Sprintf("it has the sync options Force=true and Replace=true, so each sync of %s deletes it", a.deployer)
		fate.Remedy = "take these options off it"
	default:
		return plan.Fate{}
	}
	// A change of hooks alone starts no sync, and an Application may sync only what differs.
	return fate.When(fmt.Sprintf("at the next sync of %s", a.deployer))
}

// isForced goes by the object alone, since Argo CD does not read this option from the Application.
func isForced(obj *Object) bool { return valueAmong(optionsOf(obj), "Force") == "true" }

func (a *application) write(obj *Object) Write {
	var write Write
	if obj.Annotations[hook.ArgoAnnotation] == "Skip" {
		write.Ignored = "it has " + hook.ArgoAnnotation + ": Skip"
	}
	if isForced(obj) {
		write.Forced = forcedBy(a.deployer)
	}
	return write
}

// applicationSet has the rules of Argo CD's ApplicationSet controller. Its objects are Applications.
type applicationSet struct {
	deployer *Deployer

	SyncPolicy struct{ ApplicationsSync string }
}

func (s *applicationSet) prune(obj *Object) plan.Fate {
	if s.deployer.Skipped.Has(obj.Name) {
		return plan.Fate{Outcome: plan.Held}
	}
	fate := plan.Fate{Outcome: plan.Deleted}
	// The controller's own policy overrules the set's, unless it is started with overrides on.
	if policy := s.SyncPolicy.ApplicationsSync; policy == "create-only" || policy == "create-update" {
		return fate.When(fmt.Sprintf("unless Argo CD lets %s choose the policy %s", s.deployer, policy))
	}
	return fate
}

// finalize deletes the Applications through their owner references. Under the set's policy the controller takes those off,
// if it is quicker than the garbage collector.
func (s *applicationSet) finalize(obj *Object) plan.Fate { return s.prune(obj) }

func (s *applicationSet) upgrade(_, _ *Object) plan.Fate { return plan.Fate{} }

func (s *applicationSet) write(*Object) Write { return Write{} }
