package render

import (
	"cmp"
	"path"

	"github.com/capz-armguard/armguard/internal/files/helm"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// This file finds the files of Flux's sources.

const (
	gitRepositoryKind  = "GitRepository"
	helmRepositoryKind = "HelmRepository"
	helmChartKind      = "HelmChart"
	// bootstrapName is that of the GitRepository which `flux bootstrap` makes.
	bootstrapName = "flux-system"
)

// fluxSource is the spec of any of Flux's sources.
type fluxSource struct {
	URL string
}

func (o *Object) fluxSource() fluxSource {
	var decoded struct{ Spec fluxSource }
	o.decode(&decoded)
	return decoded.Spec
}

// locateFluxPath finds the folder of a Kustomization.
func (s *survey) locateFluxPath(deployer *Object, ref reference, written string, find finder) (location, *gap) {
	l, g := s.locateInFluxSource(deployer, ref, written, find)
	if g != nil {
		return l, g
	}
	return l, l.whyNotDeployed(written, specPath.Child("path"), repo.Folder)
}

// locateFluxChart finds the chart of a HelmRelease. chart is its own, or that of the HelmChart which chartRef names.
func (s *survey) locateFluxChart(deployer *Object, chartRef reference, chart fluxChartSpec, find finder) (location, *gap) {
	if chart.Chart == "" {
		return location{}, notInRepository(deployer, "")
	}
	l, g := s.locateInFluxSource(deployer, chart.SourceRef, chart.Chart, find)
	if g != nil {
		return l, g
	}
	if l.kind == repo.Folder && !s.repository.Is(path.Join(l.name, helm.ChartFile), repo.File) {
		l.kind = repo.Missing
	}
	at := specPath.Child("chart").Child("spec").Child("chart")
	if chartRef.Kind != "" {
		at = specPath.Child("chartRef")
	}
	return l, l.whyNotDeployed(chart.Chart, at, repo.Folder, repo.File)
}

func (s *survey) locateInFluxSource(deployer *Object, ref reference, written string, find finder) (location, *gap) {
	own := s.fluxOwnership(deployer, ref, written, find)
	if own == foreign {
		return location{}, notInRepository(deployer, written)
	}
	l := s.ownLocation(deployer, written, own == known)
	if l.kind == repo.Missing && own == guessed && ref.Kind == gitRepositoryKind {
		l.isCertain = s.hasOtherPaths(deployer, fluxSourceKey(ref))
	}
	return l, nil
}

// isOwnSource reports whether a source of Flux may be this repository.
func (s *survey) isOwnSource(deployer *Object, ref reference, written string, find finder) bool {
	return s.fluxOwnership(deployer, ref, written, find) != foreign
}

// fluxOwnership takes a GitRepository that the input does not define for this one, as is the one that bootstraps Flux.
func (s *survey) fluxOwnership(deployer *Object, ref reference, written string, find finder) ownership {
	switch {
	case ref.Kind == helmRepositoryKind:
		return foreign
	case ref.Kind != gitRepositoryKind:
		return guessFrom(written)
	}
	url := find(gitRepositoryKind, cmp.Or(ref.Namespace, deployer.namespace()), ref.Name).fluxSource().URL
	ownName := ""
	if own := find(gitRepositoryKind, "", bootstrapName); own != nil {
		ownName = repo.Name(own.fluxSource().URL)
	}
	if url == "" {
		return guessed
	}
	return s.ownershipOf(url, ownName, written)
}

func fluxSourceKey(ref reference) string { return ref.Kind + " " + ref.Name }
