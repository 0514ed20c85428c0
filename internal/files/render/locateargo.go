package render

import (
	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// This file finds the files of Argo CD's sources.

// locateArgoSource finds the folder or the chart of a source.
func (s *survey) locateArgoSource(deployer *Object, source *argoSource) (location, *gap) {
	if source.Chart != "" {
		return location{}, notInRepository(deployer, "")
	}
	l, g := s.locateInArgoRepository(deployer, source.RepoURL, source.TargetRevision, source.Path)
	if g != nil {
		return l, g
	}
	return l, l.whyNotDeployed(source.Path, argoPathField(deployer), repo.Folder)
}

// locateInArgoRepository finds any path of a repository, such as a value file or the fixed start of a generator's
// pattern. The gap is for a repository that is not at hand; a path that it lacks has the kind repo.Missing.
func (s *survey) locateInArgoRepository(deployer *Object, url, _, written string) (location, *gap) {
	own := s.ownershipOf(url, "", written)
	if own == foreign {
		return location{}, notInRepository(deployer, written)
	}
	l := s.ownLocation(deployer, written, own == known)
	if l.kind == repo.Missing && own == guessed {
		l.isCertain = s.hasOtherPaths(deployer, url)
	}
	return l, nil
}

// argoPathField is nil unless the deployer has only one place for a path.
func argoPathField(deployer *Object) *fieldpath.Path {
	spec, _ := deployer.content()["spec"].(map[string]any)
	if spec["source"] == nil || spec["sources"] != nil || spec["sourceHydrator"] != nil {
		return nil
	}
	return specPath.Child("source").Child("path")
}
