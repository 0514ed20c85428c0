package render

import (
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// location is where a path of a deployer's source is.
type location struct {
	// name and kind are what the path stands for, and top is the folder that the source's paths start at.
	name string
	kind repo.Kind
	top  string

	survey   *survey
	deployer *Object
	// isCertain is set if the source is known to have just the files that are here.
	isCertain bool
}

// find resolves another path that starts at the top of the same source.
func (l location) find(written string) (name string, kind repo.Kind) {
	return l.survey.locate(written, l.deployer.root.entry)
}

// ownLocation is for a source that is taken for the files at hand.
func (s *survey) ownLocation(deployer *Object, written string, isCertain bool) location {
	l := location{survey: s, deployer: deployer, isCertain: isCertain}
	l.top, l.name, l.kind = s.locateWithTop(written, deployer.root.entry)
	return l
}

// whyNotDeployed returns a gap unless the path stands for one of the kinds. at is the field that has it.
func (l location) whyNotDeployed(written string, at *fieldpath.Path, kinds ...repo.Kind) *gap {
	s := l.survey
	switch prefix, hasVariable := fixedPrefix(written); {
	case slices.Contains(kinds, l.kind) && s.IsExcluded(l.name):
		return excluded()
	case slices.Contains(kinds, l.kind):
		return nil
	case hasVariable && strings.Contains(written, "$"):
		return &gap{
			path:            at,
			problem:         "its path has a variable that is not filled in",
			remedy:          "set it under `variables` in .armguard.yaml",
			changedPrefixes: slices.DeleteFunc([]string{prefix}, func(prefix string) bool { return prefix == "" }),
		}
	case s.IsExcluded(path.Join(l.top, written)):
		return excluded()
	case s.repository.MayLack(path.Join(l.top, written)):
		return &gap{path: at, problem: "its path is in a part of the repository that is not checked out", remedy: "check that part out, as with `git submodule update --init --recursive`"}
	case !l.isCertain || strings.Contains(written, "{{"):
		return notInRepository(l.deployer, written)
	}
	return missingPath(at)
}

func missingPath(at *fieldpath.Path) *gap {
	return &gap{path: at, problem: "its source has no such path", remedy: "correct the path, or add what it names", isFailure: true}
}
