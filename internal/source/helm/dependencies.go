package helm

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// ChartIn returns the folder of the chart that a remote source is, or "". An archive has it one level down.
func ChartIn(repository *repo.Repository, top string) string {
	dirs := []string{top}
	if children := repository.Children(top); len(children) == 1 {
		dirs = append(dirs, children[0])
	}
	for _, dir := range dirs {
		if repository.Is(path.Join(dir, ChartFile), repo.File) {
			return dir
		}
	}
	return ""
}

var (
	errStaleLock = errors.New("its Chart.lock does not fit its Chart.yaml")
	errNoChart   = errors.New("its source is no chart")
)

// isInside reports whether a chart has a dependency already. Aliases may ask for several versions of a remote one.
func isInside(parent *chart.Chart, dependency *chart.Dependency) bool {
	isRemote := strings.Contains(dependency.Repository, "://") && !strings.HasPrefix(dependency.Repository, "file://")
	return slices.ContainsFunc(parent.Dependencies(), func(inside *chart.Chart) bool {
		return inside.Name() == dependency.Name && (!isRemote || dependency.Alias == "" || fits(inside.Metadata.Version, dependency))
	})
}

// findDependency returns the folder of one that is not inside its parent, or "". err says why a remote one is not at hand.
func (l *loading) findDependency(parent *chart.Chart, dir string, dependency *chart.Dependency) (folder string, err error) {
	if folder, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		if path.IsAbs(folder) || !l.view.Is(path.Join(dir, folder, ChartFile), repo.File) {
			return "", nil
		}
		return path.Join(dir, folder), nil
	}
	if !strings.Contains(dependency.Repository, "://") {
		return "", nil // It has none, or a name that only its author's Helm knows.
	}
	version, err := lockedVersion(parent.Lock, dependency)
	if err != nil {
		return "", err
	}
	opened := l.view.Open(remote.ChartIn(dependency.Repository, dependency.Name, version))
	if opened.Err != nil {
		return "", opened.Err
	}
	if folder = ChartIn(l.view.Repository, opened.Top); folder == "" {
		return "", errNoChart
	}
	return folder, nil
}

// lockedVersion returns the version that `helm dependency build` would take.
func lockedVersion(lock *chart.Lock, dependency *chart.Dependency) (string, error) {
	if lock == nil {
		return dependency.Version, nil
	}
	for _, locked := range lock.Dependencies {
		if locked != nil && locked.Name == dependency.Name && locked.Repository == dependency.Repository && fits(locked.Version, dependency) {
			return locked.Version, nil
		}
	}
	return "", errStaleLock
}

func fits(version string, dependency *chart.Dependency) bool {
	constraint, constraintErr := semver.NewConstraint(dependency.Version)
	parsed, err := semver.NewVersion(version)
	return dependency.Version == "" || constraintErr == nil && err == nil && constraint.Check(parsed)
}
