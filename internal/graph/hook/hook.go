// Package hook reads the annotations that make an object a hook of Helm or Argo CD. A hook is no part of its release or
// Application: it is made when an event comes, and by default deleted first.
package hook

import (
	"slices"
	"strings"
)

// The annotations of both tools.
const (
	HelmAnnotation = "helm.sh/hook"
	ArgoAnnotation = "argocd.argoproj.io/hook"
	helmPolicy     = "helm.sh/hook-delete-policy"
	argoPolicy     = "argocd.argoproj.io/hook-delete-policy"
)

// Runner is the tool that applies an object, as far as hooks go.
type Runner int

const (
	// AnyRunner is for an object of which that is not known.
	AnyRunner Runner = iota
	// Helm runs its own hooks.
	Helm
	// ArgoCD runs its own, and takes Helm's for phases of a sync.
	ArgoCD
	// NoRunner applies the object like any other, or not at all.
	NoRunner
)

// IsAnnotated reports whether either tool may take an object for a hook.
func IsAnnotated(annotations map[string]string) bool {
	return annotations[HelmAnnotation] != "" || annotations[ArgoAnnotation] != ""
}

// Hook is what one tool makes of an object's annotations.
type Hook struct {
	// Annotation is the one that has the Events. Those are empty if the object is no hook.
	Annotation string
	Events     []string
	// IsDeletedBefore and IsDeletedAfter say what happens at a run that succeeds.
	IsDeletedBefore, IsDeletedAfter bool
}

// RunsAt reports whether the hook has any of some events.
func (h Hook) RunsAt(events ...string) bool {
	return slices.ContainsFunc(h.Events, func(event string) bool { return slices.Contains(events, event) })
}

// IsDeletedAtEachSync is for a hook of Argo CD, to which an installation and an upgrade are the same.
func (h Hook) IsDeletedAtEachSync() bool {
	return (h.IsDeletedBefore || h.IsDeletedAfter) && h.RunsAt("PreSync", "Sync", "PostSync", "pre-install", "pre-upgrade", "post-install", "post-upgrade")
}

// OfHelm reads the annotations as Helm does, in any letter case.
func OfHelm(annotations map[string]string) Hook {
	return newHook(HelmAnnotation, listed(strings.ToLower(annotations[HelmAnnotation])), listed(strings.ToLower(annotations[helmPolicy])))
}

// OfArgoCD reads the annotations as Argo CD does, which falls back on Helm's.
func OfArgoCD(annotations map[string]string) Hook {
	annotation := ArgoAnnotation
	if len(listed(annotations[annotation])) == 0 {
		annotation = HelmAnnotation
	}
	events := slices.DeleteFunc(listed(annotations[annotation]), func(event string) bool { return event == "Skip" || event == "crd-install" })
	// It passes over a policy that it does not know.
	policies := slices.DeleteFunc(listed(annotations[argoPolicy]+","+annotations[helmPolicy]), func(policy string) bool {
		return !slices.Contains(slices.Concat(beforeCreation, onSuccess, onFailure), policy)
	})
	return newHook(annotation, events, policies)
}

// The policies, as Helm and Argo CD spell them.
var (
	beforeCreation = []string{"before-hook-creation", "BeforeHookCreation"}
	onSuccess      = []string{"hook-succeeded", "HookSucceeded"}
	onFailure      = []string{"hook-failed", "HookFailed"}
)

func newHook(annotation string, events, policies []string) Hook {
	has := func(coerced []string) bool {
		return slices.ContainsFunc(policies, func(policy string) bool { return slices.Contains(coerced, policy) })
	}
	return Hook{Annotation: annotation, Events: events, IsDeletedBefore: len(policies) == 0 || has(beforeCreation), IsDeletedAfter: has(onSuccess)}
}

func listed(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
