package render

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// This file says what Flux, Helm and Argo CD do with an object that is no longer among what they apply.

// rootKey is the same for a root in two revisions.
type rootKey struct {
	group, deployer string
	index           int
}

func (r *Root) key() rootKey {
	if r.deployer == nil {
		return rootKey{group: r.Group.Key}
	}
	return rootKey{group: r.Group.Key, deployer: r.deployer.String(), index: r.index}
}

// Revision is the roots of one revision, and those that their deployers stand in.
type Revision struct {
	roots map[rootKey]*Root
}

// RevisionOf indexes some roots.
func RevisionOf(roots []*Root) Revision {
	revision := Revision{roots: map[rootKey]*Root{}}
	for _, root := range roots {
		for ; root != nil; root = root.parent() {
			revision.roots[root.key()] = root
		}
	}
	return revision
}

func (r *Root) parent() *Root {
	if r.deployer == nil {
		return nil
	}
	return r.deployer.root
}

// IsDeployed reports whether an object of Flux or Argo CD applies the root.
func (r *Root) IsDeployed() bool { return r != nil && r.deployer != nil }

// Has reports whether the revision has a root of another one.
func (v Revision) Has(root *Root) bool { return root != nil && v.roots[root.key()] != nil }

// Keeps says why an object of an earlier revision stays in the cluster though this one lacks it, or returns "". root is
// what applied it, and nil for a loose file.
func (v Revision) Keeps(obj metav1.Object, root *Root) string {
	by := ""
	if root.IsDeployed() {
		by = root.deployer.kind.Group
	}
	isDeployerGone := root.IsDeployed() && !v.Has(root)
	reason := keptByMetadata(obj, by, isDeployerGone)
	if reason != "" || !root.IsDeployed() {
		return reason
	}
	if !isDeployerGone {
		return v.roots[root.key()].deployer.whyNotPruned()
	}
	deployer := root.deployer
	if reason := v.Keeps(&unstructured.Unstructured{Object: deployer.content()}, deployer.root); reason != "" {
		return deployer.String() + " stays, since " + reason
	}
	return deployer.whyOrphaned()
}

// keptByMetadata reads the object's own labels and annotations. by is the API group of its deployer, or "" if any may be.
func keptByMetadata(obj metav1.Object, by string, isDeployerGone bool) string {
	if by == "" || by == fluxKustomization.Group {
		for _, name := range []string{"kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/reconcile"} {
			if strings.EqualFold(obj.GetAnnotations()[name], "disabled") || strings.EqualFold(obj.GetLabels()[name], "disabled") {
				return "it has " + name + ": disabled"
			}
		}
	}
	keepsForHelm := obj.GetAnnotations()["helm.sh/resource-policy"] == "keep"
	// Argo CD treats Helm's annotation like its own Delete=false.
	followsHelm := by == "" || by == fluxRelease.Group || by == argoApplication.Group && isDeployerGone
	if keepsForHelm && followsHelm {
		return "it has helm.sh/resource-policy: keep"
	}
	option := "Prune=false"
	if isDeployerGone {
		option = "Delete=false"
	}
	options := strings.Split(strings.ReplaceAll(obj.GetAnnotations()["argocd.argoproj.io/sync-options"], " ", ""), ",")
	if slices.Contains(options, option) && (by == "" || by == argoApplication.Group) {
		return "it has Argo CD's sync option " + option
	}
	return ""
}

// pruning is the settings of all three deployers.
type pruning struct {
	Metadata struct{ Finalizers []string }
	Spec     struct {
		Prune          bool
		DeletionPolicy string
		SyncPolicy     struct {
			Automated struct {
				Prune   bool
				Enabled *bool
			}
		}
	}
}

// whyNotPruned is for a deployer that stays. Helm always deletes what a release no longer has.
func (o *Object) whyNotPruned() string {
	var settings pruning
	o.decode(&settings)
	automated := settings.Spec.SyncPolicy.Automated
	prunesAutomatically := automated.Prune && ptr.Deref(automated.Enabled, true)
	switch kind := o.kind.GroupKind(); {
	case kind == fluxKustomization && !settings.Spec.Prune:
		return o.String() + " does not prune"
	case kind == argoApplication && !prunesAutomatically:
		return o.String() + " does not prune by itself; a sync with pruning would delete it"
	}
	return ""
}

// whyOrphaned is for a deployer that is deleted.
func (o *Object) whyOrphaned() string {
	var settings pruning
	o.decode(&settings)
	policy := settings.Spec.DeletionPolicy
	cascades := slices.ContainsFunc(settings.Metadata.Finalizers, func(name string) bool {
		return strings.HasPrefix(name, "resources-finalizer.argocd.argoproj.io")
	})
	switch kind := o.kind.GroupKind(); {
	case kind == fluxKustomization && policy == "Orphan":
		return o.String() + " has the deletion policy Orphan"
	case kind == fluxKustomization && (policy == "" || policy == "MirrorPrune"):
		return o.whyNotPruned()
	case kind == argoApplication && !cascades:
		return o.String() + " has no finalizer, so it leaves its objects behind"
	}
	return ""
}
