package kustomize

import (
	"errors"
	"path"
	"path/filepath"

	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

var errNotInSource = errors.New("its source has no such path")

// findAnywhere is find for an entry that may also be a URL. err says why one is not at hand.
func (c confiner) findAnywhere(written *string) (name string, kind repo.Kind, err error) {
	if name, kind = c.find(written); kind != repo.Missing {
		return name, kind, nil
	}
	source, inside, isRemote := remote.ParseBase(*written)
	if !isRemote {
		return "", repo.Missing, nil
	}
	opened := c.view.Open(source)
	if opened.Err != nil {
		return "", repo.Missing, opened.Err
	}
	name, kind = c.view.Resolve(path.Join(opened.Top, inside))
	if kind == repo.Missing || !filepath.IsLocal(path.Join(".", inside)) {
		if !opened.IsMapped {
			c.fail(errors.New("a remote base names a path that its repository does not have"))
		}
		return "", repo.Missing, errNotInSource
	}
	relative, err := filepath.Rel(path.Join(mountPoint, c.dir), path.Join(mountPoint, name))
	*written = "./" + filepath.ToSlash(relative)
	return name, kind, err
}

// IsAtHand reports whether an entry of the kustomization in a folder is in the repository, or has been fetched.
func IsAtHand(repository *repo.Repository, dir, entry string) bool {
	_, kind, _ := confiner{Plan: &Plan{view: repository.View()}, dir: dir}.findAnywhere(&entry)
	return kind != repo.Missing
}
