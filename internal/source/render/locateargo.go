package render

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file finds the files of Argo CD's sources.

// locateArgoSource finds the folder or the chart of a source.
func (s *survey) locateArgoSource(deployer *Object, source *argoSource) (location, *gap) {
	if source.Chart != "" {
		url := source.RepoURL
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		return s.locateRemoteChart(deployer, remote.ChartIn(url, source.Chart, source.TargetRevision), nil)
	}
	l, g := s.locateInArgoRepository(deployer, source.RepoURL, source.TargetRevision, source.Path)
	if g != nil {
		return l, g
	}
	// Unlike Flux, Argo CD refuses a path that starts above the top.
	if path.IsAbs(source.Path) || !filepath.IsLocal(path.Join(".", source.Path)) {
		return l, &gap{path: argoPathField(deployer), problem: "its path leads out of its source", remedy: "write it from the top of the repository, without a leading slash", isFailure: true}
	}
	// Argo CD unpacks a chart of a registry without the folder that its archive has.
	if chart := l.atChart(); l.opened.Source.Kind == remote.OCI && chart.kind == repo.Folder && (l.kind == repo.Missing || l.name == l.top) {
		l = chart.at(source.Path)
	}
	return l, l.whyNotDeployed(source.Path, argoPathField(deployer), repo.Folder)
}

var shortCommit = regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`)

// locateInArgoRepository finds any path of a repository, such as a value file or the fixed start of a generator's
// pattern. The gap is for a repository that is not at hand; a path that it lacks has the kind repo.Missing.
func (s *survey) locateInArgoRepository(deployer *Object, url, revision, written string) (location, *gap) {
	if strings.HasPrefix(url, "oci://") {
		return s.locateIn(deployer, wantedSource{Source: remote.ArtifactAt(url, revision), own: guessFrom(written)}, written)
	}
	wanted := wantedSource{Source: remote.RepositoryAt(url, revision, true), own: s.ownershipOf(url, "", written), usersKey: url}
	wanted.branch = cmp.Or(strings.TrimPrefix(revision, "refs/heads/"), "HEAD")
	wanted.tag = strings.TrimPrefix(revision, "refs/tags/")
	if shortCommit.MatchString(revision) {
		wanted.commit = revision
	}
	return s.locateIn(deployer, wanted, written)
}

// argoPathField is nil unless the deployer has only one place for a path.
func argoPathField(deployer *Object) *fieldpath.Path {
	spec, _ := deployer.content()["spec"].(map[string]any)
	if spec["source"] == nil || spec["sources"] != nil || spec["sourceHydrator"] != nil {
		return nil
	}
	return specPath.Child("source").Child("path")
}
