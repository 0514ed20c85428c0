// Package deployers checks what Helm and Argo CD will do with the manifests that they are given.
package deployers

import (
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/hook"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Rules returns the rules on hooks and on a chart's values.
func Rules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "hook-deleted", Severity: rule.Warning, Check: checkHook,
			Summary: "An object with resources in Azure is no hook that Helm or Argo CD deletes at each run.",
			Doc: "Unless its delete policy says otherwise, a hook is deleted and made anew at each upgrade or sync, and with " +
				"`hook-succeeded` it is deleted as soon as it has run. Its resources go with it. Argo CD runs Helm's `pre-install` and " +
				"`post-install` hooks at each sync too. An ASO object whose reconcile policy keeps its resource gets no finding.",
		},
		{
			ID: "chart-values", Severity: rule.Error, RefusedBy: rule.Deployer, Runs: rule.OnFiles, Reads: rule.TheText, Check: checkValues,
			Summary: "The values of a chart that concerns Azure fit its `values.schema.json`.",
			Doc: "Helm refuses the whole release otherwise. It is a warning if nothing installs the chart, or if some of its values or " +
				"dependencies are not known. A schema that refers to another document is not applied, and gets `not-rendered`.",
		},
	}
}

func checkValues(p *rule.Pass) {
	if p.Text.Unread == nil || p.Text.Unread.Source == nil || p.Text.Unread.Source.Refusal == graph.NoRefusal {
		return
	}
	source := p.Text.Unread.Source
	p.At(p.Value().At(source.Path), "%s", source.Problem).Fix("%s", source.Remedy).Conceal().WarnIf(source.Refusal != graph.IsRefused).
		Keyed(source.Problem + source.Detail)
}

func checkHook(p *rule.Pass) {
	annotations := p.Object.GetAnnotations()
	if !hook.IsAnnotated(annotations) || !takesResourcesAlong(p) {
		return
	}
	runner := p.Text.Hooks
	deletedBy := func(h hook.Hook, when, remedy string) {
		p.At(p.Value().Annotation(h.Annotation), "this hook is deleted %s, and its resources in Azure with it", when).Fix("%s", remedy).
			Keyed(h.Annotation)
	}
	const removeHook = "remove the annotation, since the controllers wait for what an object depends on"
	ofArgoCD, ofHelm := hook.OfArgoCD(annotations), hook.OfHelm(annotations)
	isForArgoCD := runner == hook.ArgoCD || runner == hook.AnyRunner && ofArgoCD.Annotation == hook.ArgoAnnotation
	switch {
	case isForArgoCD && ofArgoCD.IsDeletedAtEachSync():
		deletedBy(ofArgoCD, "at each sync of Argo CD", "remove the annotation, and order the object with argocd.argoproj.io/sync-wave")
	case runner == hook.ArgoCD, runner == hook.NoRunner:
	case ofHelm.IsDeletedAfter && ofHelm.RunsAt("pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback"):
		deletedBy(ofHelm, "as soon as Helm has run it", removeHook)
	case ofHelm.IsDeletedBefore && ofHelm.RunsAt("pre-upgrade", "post-upgrade"):
		deletedBy(ofHelm, "at each upgrade of its release", removeHook)
	case ofHelm.IsDeletedBefore && ofHelm.RunsAt("pre-rollback", "post-rollback"):
		deletedBy(ofHelm, "at each rollback of its release", removeHook)
	}
}

// takesResourcesAlong reports whether deleting the object deletes anything in Azure.
func takesResourcesAlong(p *rule.Pass) bool {
	if _, isASO := p.Object.(*object.ASO); isASO && len(p.Resources()) == 1 {
		policy := p.Resources()[0].ReconcilePolicy()
		return policy != object.SkipPolicy && policy != object.DetachPolicy
	}
	return object.CanBeProtected(p.Object) && p.IsOnAzure()
}
