package render

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file decides which files stand for a source: those at hand, another revision of git, a local copy or the cache.

// sourceIndex is what a survey has found out about sources.
type sourceIndex struct {
	// These keep what is worked out once.
	users            func() map[string]sets.Set[string]
	mergeTarget      func() mergeTarget
	helmRepositories func() namedObjects
	areAtHand        memo.Table[string, bool]
	artifacts        memo.Table[string, *repo.Repository]

	lock sync.Mutex
	// located holds, for each deployer, how its sources were last found.
	located map[*Object]map[wantedSource]location
}

// wantedSource is a source as a deployer names it.
type wantedSource struct {
	// Source has no URL if the input does not define it, or if it is of a kind that cannot be fetched.
	remote.Source
	own ownership
	// branch, tag and commit say which revision of git it may be. With none of them it is a range, or not of git.
	branch, tag, commit string
	// usersKey finds it for hasOtherPaths.
	usersKey string
}

// locateIn finds a path in a source. The gap is for a source that is not at hand.
func (s *survey) locateIn(deployer *Object, wanted wantedSource, written string) (location, *gap) {
	l := s.openSource(deployer, wanted, written)
	s.record(wanted, l)
	if l.top == "" {
		return l, notAtHand(deployer, l.elsewhere)
	}
	return l, nil
}

func (x *sourceIndex) record(wanted wantedSource, l location) {
	x.lock.Lock()
	defer x.lock.Unlock()
	if x.located == nil {
		x.located = map[*Object]map[wantedSource]location{}
	}
	if x.located[l.deployer] == nil {
		x.located[l.deployer] = map[wantedSource]location{}
	}
	x.located[l.deployer][wanted] = l
}

func (x *sourceIndex) locationsOf(deployer *Object) map[wantedSource]location {
	x.lock.Lock()
	defer x.lock.Unlock()
	return maps.Clone(x.located[deployer])
}

// forgetSources is for a deployer that is looked at again, when the tree may have more of the objects that it names.
func (x *sourceIndex) forgetSources(deployer *Object) {
	x.lock.Lock()
	defer x.lock.Unlock()
	delete(x.located, deployer)
}

// openSource returns no top for a source that is not at hand.
func (s *survey) openSource(deployer *Object, wanted wantedSource, written string) location {
	l := location{survey: s, deployer: deployer, own: wanted.own}
	isMapped := s.repository.IsMapped(wanted.URL) && (wanted.Kind != remote.Git || !s.repository.IsCopyOfItself(wanted.URL))
	if wanted.own != known || isMapped {
		if l = l.inRemote(wanted, written); l.top != "" || wanted.own == foreign || isMapped {
			return l
		}
	}
	// What the input does not define names no branch.
	if wanted.Kind == remote.Git && wanted.URL == "" || s.isAtHand(wanted.branch) {
		l.footing = atHand
	} else if other := l.inRevision(wanted, written); other.kind != repo.Missing || other.top != "" && other.own == known {
		return other
	} else if wanted.own == known && !wanted.IsMoving && !s.repository.IsMapped(wanted.URL) {
		// A shallow clone lacks most tags, and fetch can get them.
		if l = l.inRemote(wanted, written); l.top != "" {
			return l
		}
	}
	l.top = rebase(s.topOf(written, deployer.root.entry), s.Copy.Of, s.Copy.Dir)
	if l = l.at(written); l.kind == repo.Missing && l.own == guessed && s.hasOtherPaths(deployer, wanted.usersKey) {
		l.own = known
	}
	if !s.isWhole() {
		l.own = guessed
	}
	return l
}

// inRemote sets the top if the source has a local copy or has been fetched.
func (l location) inRemote(wanted wantedSource, written string) location {
	s := l.survey
	if wanted.URL == "" {
		return l
	}
	// Fetch need not name what can never be fetched and is likely to be this repository.
	if wanted.own == guessed && wanted.Kind == remote.Git && wanted.Check() != nil && !s.repository.IsMapped(wanted.URL) {
		if _, kind := s.locate(written, l.deployer.root.entry); kind != repo.Missing {
			return l
		}
	}
	l.opened = s.repository.Open(wanted.Source)
	if l.elsewhere = l.opened.Err; l.elsewhere != nil {
		return l
	}
	l.top, l.own, l.footing = l.opened.Top, known, exact
	if l.opened.IsMapped {
		l.footing = mapped
	}
	return l.at(written)
}

// inRevision sets the top if git has the revision.
func (l location) inRevision(wanted wantedSource, written string) location {
	s := l.survey
	branches := s.mergeTarget().Branches
	revision := cmp.Or(branches.Tags[wanted.tag], branches.Heads[wanted.branch], wanted.commit)
	if revision == "" {
		return l
	}
	root, err := s.repository.MountRevision(revision)
	if err != nil {
		return l
	}
	l.top, l.footing = root, exact
	for _, top := range s.topsAbove(l.deployer.root.entry) {
		if !s.repository.Is(path.Join(root, top, written), repo.Missing) {
			l.top = path.Join(root, top)
			break
		}
	}
	// No other repository has this commit.
	if remote.IsCommit(revision) {
		l.own = known
	}
	return l.at(written)
}

// mergeTarget is what is known of the branch that the files at hand are meant for.
type mergeTarget struct {
	*repo.Branches
	// isNamed is set if the Target is known, and a source in the input names it.
	isNamed bool
}

func (s *survey) findTarget() mergeTarget {
	target := mergeTarget{Branches: s.repository.Branches(s.Base)}
	if target.Target == "" || target.IsDefault(target.Target) {
		target.isNamed = target.Target != ""
		return target
	}
	naming := regexp.MustCompile(`\b(branch|[rR]evision|targetRevision|name)"?: *["']?(refs/heads/)?` + regexp.QuoteMeta(target.Target) + `($|[\s"',}])`)
	for _, file := range s.input {
		for _, match := range naming.FindAllSubmatch(file.Text, -1) {
			target.isNamed = target.isNamed || string(match[1]) != "name" || len(match[2]) > 0
		}
	}
	return target
}

// isAtHand reports whether the files at hand are what a branch will be. If in doubt they are, since a plan would
// otherwise miss the change.
func (s *survey) isAtHand(branch string) bool {
	return s.areAtHand.Get(branch, func() bool {
		switch target := s.mergeTarget(); {
		case branch == "":
			return false
		case branch == target.Current, branch == target.Target:
			return true
		case target.isNamed:
			return target.IsDefault(branch) && target.IsDefault(target.Target)
		default:
			return target.IsDefault(branch) || target.MayBeTarget(branch)
		}
	})
}
