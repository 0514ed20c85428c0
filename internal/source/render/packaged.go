package render

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/capz-armguard/armguard/internal/source/artifact"
	"github.com/capz-armguard/armguard/internal/source/deployer"
	"github.com/capz-armguard/armguard/internal/source/helm"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file is about a chart in git, which Flux by default packages only when its version changes. Edits that were merged
// without a new version wait, and take effect with the change that raises it.

func (f fluxChartSpec) packaging(at location) deployer.Packaging {
	switch {
	case f.SourceRef.Kind != gitRepositoryKind && f.SourceRef.Kind != "Bucket":
	case f.ReconcileStrategy != "Revision":
		return deployer.AtNewVersion
	case at.footing == atHand:
		return deployer.AtEachCommit
	}
	return deployer.Packaged
}

// packagedRecipe is for the old revision of a release whose chart gets a new version.
type packagedRecipe struct {
	// chartRecipe has the files as they are, and packaged as they were when they got their version.
	chartRecipe
	packaged chartRecipe
	// historyErr is set if those are not at hand.
	historyErr error
}

// asPackaged returns the recipe itself unless the change raises the version of its chart.
func (s *survey) asPackaged(r chartRecipe) recipe {
	file := path.Join(r.release.Chart, helm.ChartFile)
	if r.packaging != deployer.AtNewVersion || s.Later == nil || repo.IsMounted(file) || s.repository.ChartVersion(file) == s.Later.ChartVersion(file) {
		return r
	}
	commit, err := s.repository.VersionCommit(file)
	if errors.Is(err, repo.ErrShallow) {
		return packagedRecipe{chartRecipe: r, historyErr: err}
	}
	if commit == "" {
		return r
	}
	top, err := s.repository.MountRevision(commit)
	if err != nil {
		return packagedRecipe{chartRecipe: r, historyErr: err}
	}
	both := packagedRecipe{chartRecipe: r, packaged: r}
	both.packaged.release.Chart = path.Join(top, r.release.Chart)
	both.packaged.release.Artifact = artifact.Of(s.repository, artifact.Spec{Top: top})
	both.packaged.defaults = slices.Clone(r.defaults)
	for i, each := range r.defaults {
		both.packaged.defaults[i].file = path.Join(top, each.file)
	}
	return both
}

// render has the objects of both, since a release that is younger than the version was made from later files.
func (r packagedRecipe) render(ctx context.Context, root *Root, view *repo.View) product {
	made := r.chartRecipe.render(ctx, root, view)
	if made.leftOut != "" {
		return made
	}
	if r.historyErr != nil {
		made.leftOut = "Flux has the chart as it was when it got its version, and git lacks that commit; in a shallow clone, fetch the history"
		return made
	}
	// If that does not render with these values, Flux has a later package.
	if packaged := r.packaged.render(ctx, root, view.Aside()); packaged.leftOut == "" {
		isPackaged := map[kindAndName]bool{}
		for _, obj := range packaged.objects {
			isPackaged[kindAndNameOf(obj.content())] = true
		}
		later := slices.DeleteFunc(made.objects, func(obj *Object) bool { return isPackaged[kindAndNameOf(obj.content())] })
		made.objects = slices.Concat(packaged.objects, later)
	}
	return made
}
