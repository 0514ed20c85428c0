package render

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/helm"
	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// footing says how the files that are rendered stand for a source.
type footing int

const (
	// assumed is for the files at hand in place of a revision or an artifact that is not.
	assumed footing = iota
	// atHand is for this repository at the branch that its files are meant for.
	atHand
	// mapped is for a local copy, which may be of any version.
	mapped
	// exact is for a fetched source, and for another revision that git has.
	exact
)

// location is where a path of a deployer's source is.
type location struct {
	// name and kind are what the path stands for, and top is the folder that the source's paths start at.
	name string
	kind repo.Kind
	top  string
	// artifact is the repository as Flux has it for this source. It is nil if the deployer sees every file.
	artifact *repo.Repository

	survey   *survey
	deployer *Object
	footing  footing
	// opened is set for a remote source. Without it, top is that of a revision of this repository.
	opened repo.Opened
	// own is known if these are files of the very source, at some revision.
	own ownership
	// elsewhere says why the source is not at hand, if it may be another than this repository.
	elsewhere error
}

// isCertain reports whether the source is known to have just the files that are here.
func (l location) isCertain() bool { return l.own == known && l.footing != assumed }

// files returns the repository as the deployer sees it.
func (l location) files() *repo.Repository {
	if l.artifact != nil {
		return l.artifact
	}
	return l.survey.repository
}

// at returns the location of another path that starts at the top of the same source.
func (l location) at(written string) location {
	name := path.Join(l.top, path.Clean("/"+written))
	if l.opened.Top == "" && !repo.IsMounted(l.top) {
		name = l.survey.inCopy(l.survey.Copy.original(l.top), written)
	}
	if l.name, l.kind = l.files().Resolve(name); l.kind == repo.Missing {
		l.name = ""
	}
	return l
}

// atChart returns the location of the chart that is all of a remote source. An archive has it in a folder.
func (l location) atChart() location {
	l.name, l.kind = "", repo.Missing
	if dir := helm.ChartIn(l.files(), l.top); dir != "" {
		l.top, l.name, l.kind = dir, dir, repo.Folder
	}
	return l
}

// whyNotDeployed returns a gap unless the path stands for one of the kinds. at is the field that has it.
func (l location) whyNotDeployed(written string, at *fieldpath.Path, kinds ...repo.Kind) *gap {
	s := l.survey
	name := path.Join(l.top, written)
	prefix, _ := fixedPrefix(written)
	switch {
	case slices.Contains(kinds, l.kind) && s.IsExcluded(l.name):
		return excluded()
	case slices.Contains(kinds, l.kind):
		return nil
	case strings.Contains(written, "$"):
		return &gap{
			path:            at,
			problem:         "its path has a variable that is not filled in",
			remedy:          "set it under `variables` in .armguard.yaml",
			changedPrefixes: slices.DeleteFunc([]string{prefix}, func(prefix string) bool { return prefix == "" }),
		}
	case s.IsExcluded(name):
		return excluded()
	case s.repository.MayLack(name):
		return &gap{path: at, problem: "its path is in a part of the repository that is not checked out", remedy: "check that part out, as with `git submodule update --init --recursive`"}
	case l.footing == mapped:
		return &gap{path: at, problem: "the folder that `sources` gives for it lacks what it deploys", remedy: "correct the path, or update that folder"}
	case !l.isCertain() || strings.Contains(written, "{{"):
		return notAtHand(l.deployer, l.elsewhere)
	case l.files().Is(name, repo.Missing) && !s.repository.Is(name, repo.Missing):
		return &gap{path: at, problem: "Flux leaves its path out of the source's artifact", remedy: "change the rule that ignores it, or name no link", isFailure: true}
	}
	return &gap{path: at, problem: "its source has no such path", remedy: "correct the path, or add what it names", isFailure: true}
}

// notAtHand is for a deployer whose chart or path lies elsewhere. cause is that of its source, and may be nil. Its name
// shows nothing: many charts are named after Azure and make no Azure objects, and most that do are not.
func notAtHand(deployer *Object, cause error) *gap {
	g := &gap{problem: "what it deploys is not in the repository", isElsewhere: true}
	g.isQuiet = !mayDeployAzure(deployer.YAML) && !isFault(cause)
	g.explain(cause)
	return g
}

// isFault reports whether a source was meant to be at hand, so that its lack is said whatever it holds.
func isFault(cause error) bool {
	return cause != nil && !errors.Is(cause, remote.ErrNotFetched) && !errors.Is(cause, remote.ErrMoving) && !errors.Is(cause, remote.ErrAddress)
}

const notFetched = ", and `armguard fetch` has not got it yet"

// explain adds why a remote source is not at hand, and what to do. cause may be nil.
func (g *gap) explain(cause error) {
	switch {
	case cause == nil:
		return
	case errors.Is(cause, remote.ErrNotFetched):
		g.problem += notFetched
		g.remedy = "run that command, and commit " + remote.LockFile
		return
	case errors.Is(cause, remote.ErrMoving):
		g.remedy = "name one and run `armguard fetch`, or give its folder under `sources` in .armguard.yaml"
	case errors.Is(cause, remote.ErrDamaged):
		g.remedy = "run `armguard fetch` again"
	default:
		g.remedy = "give its folder under `sources` in .armguard.yaml"
	}
	g.problem += ", and " + cause.Error()
}

// locateRemoteChart finds a chart that is all of its source. at is the field that names it.
func (s *survey) locateRemoteChart(deployer *Object, source remote.Source, at *fieldpath.Path) (location, *gap) {
	l, g := s.locateIn(deployer, wantedSource{Source: source}, "")
	if g != nil {
		return l, notAtHand(deployer, l.elsewhere)
	}
	if l = l.atChart(); l.kind == repo.Missing {
		return l, &gap{path: at, problem: "its source is no chart", remedy: "name one that has a Chart.yaml", isFailure: l.footing == exact}
	}
	return l, l.whyNotDeployed(".", at, repo.Folder)
}
