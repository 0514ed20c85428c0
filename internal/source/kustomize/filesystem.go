package kustomize

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// mountPoint is where the library sees the repository.
const mountPoint = "/repository"

// fileSystem has the methods that a build calls. The rest are those of an empty file system in memory.
type fileSystem struct {
	filesys.FileSystem
	ctx  context.Context
	plan *Plan
}

func (f fileSystem) resolve(mounted string) (string, repo.Kind) {
	name, err := filepath.Rel(mountPoint, mounted)
	if err != nil {
		return "", repo.Missing
	}
	return f.plan.view.Resolve(filepath.ToSlash(name)) // Of what lies outside, that finds only the repository's own mounts.
}

func (f fileSystem) CleanedAbs(mounted string) (dir filesys.ConfirmedDir, file string, err error) {
	name, kind := f.resolve(mounted)
	if kind == repo.Missing {
		return "", "", fs.ErrNotExist
	}
	if kind == repo.File {
		name, file = path.Split(name)
	}
	return filesys.ConfirmedDir(filepath.Join(mountPoint, name)), file, nil
}

// ReadFile is also where a build notices that its time is up.
func (f fileSystem) ReadFile(mounted string) ([]byte, error) {
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	dir, kind := f.resolve(filepath.Dir(mounted))
	name := path.Join(dir, filepath.Base(mounted))
	confined := f.plan.copies[dir]
	switch {
	case kind != repo.Folder:
		return nil, fs.ErrNotExist
	case confined != nil && path.Base(name) == konfig.DefaultKustomizationFileName():
		return json.Marshal(confined)
	case confined != nil && IsFile(name):
		return nil, fs.ErrNotExist
	case f.plan.extra[name] != nil:
		return f.plan.extra[name], nil
	}
	return f.plan.view.Bytes(name)
}
