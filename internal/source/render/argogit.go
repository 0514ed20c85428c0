package render

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/capz-armguard/armguard/internal/source/appset"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file gives an ApplicationSet's git generators their repositories.

// generatorFinder is the work for one set.
type generatorFinder struct {
	survey *survey
	set    *Object
	view   *repo.View
	// gaps are those of the repositories that are not at hand, by their problems.
	gaps map[string]*gap
	// assumesFiles is set once some files have stood for a revision that may have others.
	assumesFiles bool
}

// generatorRepository is the source whose paths start at top.
type generatorRepository struct {
	*generatorFinder
	top string
}

// repository goes by the folders that the patterns start in. Unless the source is known to be at hand, one must exist.
func (f *generatorFinder) repository(url, revision string, patterns []string) (appset.Repository, error) {
	var found location
	var cause error
	for _, pattern := range patterns {
		at, g := f.locate(url, revision, pattern)
		switch {
		case g != nil || !at.showsSource():
			cause = cmp.Or(cause, at.elsewhere)
		case f.survey.repository.MayLack(path.Join(at.top, appset.FixedFolder(pattern))):
			return nil, errors.New("its git generator looks into a part of the repository that is not checked out")
		case found.kind == repo.Missing:
			found = at
		}
	}
	if found.survey == nil {
		g := &gap{problem: "the repository of its git generator is not at hand", isQuiet: !isFault(cause)}
		g.explain(cause)
		f.gaps[g.problem] = g
		return nil, errors.New(g.problem)
	}
	f.assumesFiles = f.assumesFiles || found.footing == assumed || found.footing == mapped
	return generatorRepository{generatorFinder: f, top: found.top}, nil
}

// locateDeepest finds a path, or else the deepest folder on the way to it that exists.
func (s *survey) locateDeepest(deployer *Object, url, revision, written string) (location, *gap) {
	at, g := s.locateInArgoRepository(deployer, url, revision, written)
	for g == nil && at.kind == repo.Missing && path.Dir(written) != path.Dir(path.Dir(written)) {
		written = path.Dir(written)
		at, g = s.locateInArgoRepository(deployer, url, revision, written)
	}
	return at, g
}

// showsSource reports whether the files here are taken for the source, so that what they lack, it lacks too.
func (l location) showsSource() bool { return l.kind != repo.Missing || l.isCertain() }

// locate finds the source of a pattern.
func (f *generatorFinder) locate(url, revision, pattern string) (location, *gap) {
	s, dir := f.survey, appset.FixedFolder(pattern)
	at, g := s.locateDeepest(f.set, url, revision, dir)
	if g == nil || dir != "." {
		return at, g
	}
	// Every repository has a root, so only a match of some fixed text, or another deployer, shows that it is this one.
	own, ownGap := s.locateInArgoRepository(f.set, url, revision, s.relative(f.set.root.entry))
	if ownGap != nil || own.kind == repo.Missing {
		return at, g
	}
	files, folders := generatorRepository{generatorFinder: f, top: own.top}.Below(".")
	if s.hasOtherPaths(f.set, url) || strings.Trim(pattern, "*/") != "" && appset.MatchesAny(pattern, files, folders) {
		return own, nil
	}
	return at, g
}

// listing is what git has below a folder.
type listing struct{ files, folders []string }

// Below lists each folder once for all sets.
func (r generatorRepository) Below(dir string) (files, folders []string) {
	all := r.survey.listings.Get(r.top+"\x00"+dir, func() (all listing) {
		r.list(dir, &all)
		return all
	})
	return all.files, all.folders
}

// list follows no link to a folder, and leaves out what no commit has: what git ignores, and folders without files.
func (r generatorRepository) list(dir string, into *listing) {
	s := r.survey
	whole := path.Join(r.top, dir)
	if resolved, kind := s.repository.Resolve(whole); kind != repo.Folder || resolved != whole && dir != "." {
		return
	}
	for _, child := range s.repository.Children(whole) {
		name, count := path.Join(dir, path.Base(child)), len(into.files)
		switch {
		case s.isIgnored(child) && !s.isIgnored(r.set.root.entry):
		case s.repository.Is(child, repo.File):
			into.files = append(into.files, name)
		default:
			if r.list(name, into); len(into.files) > count {
				into.folders = append(into.folders, name)
			}
		}
	}
}

func (r generatorRepository) Read(name string) (text []byte, origin string, err error) {
	origin, _ = r.view.Resolve(path.Join(r.top, name))
	text, err = r.view.Bytes(origin)
	return text, origin, err
}
