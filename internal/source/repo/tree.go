package repo

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"
)

// tree is a file system whose names are known, and whose contents are read when they are asked for: a revision of git, or a
// source in the cache. It has what a Repository needs, so it follows no link, and opens no folder.
type tree struct {
	folders map[string]map[string]entry
	modules []Submodule
}

func newTree() *tree { return &tree{folders: map[string]map[string]entry{}} }

// add also adds the folders above a name. read gives the content of a file, or the target of a link.
func (t *tree) add(name string, mode fs.FileMode, read func() ([]byte, error)) {
	dir, base := path.Dir(name), path.Base(name)
	if t.folders[dir] == nil {
		t.folders[dir] = map[string]entry{}
		if dir != path.Dir(dir) {
			t.add(dir, fs.ModeDir, nil)
		}
	}
	t.folders[dir][base] = entry{name: base, mode: mode, read: read}
}

func (t *tree) ReadDir(dir string) ([]fs.DirEntry, error) {
	var entries []fs.DirEntry
	for _, base := range slices.Sorted(maps.Keys(t.folders[dir])) {
		entries = append(entries, fs.FileInfoToDirEntry(t.folders[dir][base]))
	}
	return entries, nil
}

func (t *tree) Lstat(name string) (fs.FileInfo, error) { return t.find(name) }

func (t *tree) ReadLink(name string) (string, error) {
	target, err := t.ReadFile(name)
	return string(target), err
}

func (t *tree) ReadFile(name string) ([]byte, error) {
	found, _ := t.find(name)
	if found.read == nil {
		return nil, fs.ErrNotExist
	}
	return found.read()
}

func (t *tree) Open(name string) (fs.File, error) {
	content, err := t.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openFile{Reader: bytes.NewReader(content), tree: t, name: name}, nil
}

func (t *tree) find(name string) (entry, error) {
	found, exists := t.folders[path.Dir(name)][path.Base(name)]
	if !exists {
		return found, fs.ErrNotExist
	}
	return found, nil
}

// entry is a file, a folder or a link of a tree. Git's listing has neither its size nor its time.
type entry struct {
	name string
	mode fs.FileMode
	read func() ([]byte, error)
}

func (e entry) Name() string      { return e.name }
func (e entry) Mode() fs.FileMode { return e.mode }
func (e entry) IsDir() bool       { return e.mode.IsDir() }
func (entry) Size() int64         { return 0 }
func (entry) ModTime() time.Time  { return time.Time{} }
func (entry) Sys() any            { return nil }

type openFile struct {
	*bytes.Reader
	tree *tree
	name string
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.tree.Lstat(f.name) }
func (openFile) Close() error                 { return nil }
