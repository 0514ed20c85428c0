// Package repo reads one revision of a repository, from the disk or from git. No name and no link leads out of it.
package repo

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// Kind is what a name stands for.
type Kind int

// Missing is also the kind of a pipe or a device, and of all that lies outside.
const (
	Missing Kind = iota
	File
	Folder
	link
	// graft is a link whose target is a resolved name.
	graft
)

// store holds the files. Names have slashes, start at the root and pass through no link.
type store interface {
	list(dir string) (map[string]Kind, error)
	read(name string) ([]byte, error)
	target(link string) (string, error)
	submodules(ctx context.Context) ([]Submodule, error)
}

// Repository is safe for concurrent use. It reads each file once.
type Repository struct {
	// Root is the absolute path of its folder, without links.
	Root string

	store  store
	mounts *mounts
	// revision is that of git which the store has, or "" for the files on the disk.
	revision string
	// show turns a name into the one that findings have.
	show     func(name string) string
	listings memo.Once[string, map[string]Kind]
	contents memo.Once[string, []byte]
	absent   memo.Table[string, []string]
}

// Show returns a name as the user would write it.
func (r *Repository) Show(name string) string {
	if top, inside := splitMounted(name); top != "." && r.mounts.at(top) != nil {
		return r.mounts.at(top).show(inside)
	}
	return r.show(name)
}

// storeOf returns the store that has a resolved name, and the name there.
func (r *Repository) storeOf(name string) (store, string) {
	_, isNarrowed := r.store.(*narrowStore)
	if top, inside := splitMounted(name); top != "." && !isNarrowed && r.mounts.at(top) != nil {
		return r.mounts.at(top).store, inside
	}
	return r.store, name
}

// NameOf returns the name that a path of this machine has in the repository, if it lies there.
func (r *Repository) NameOf(onDisk string) (name string, isInside bool) {
	relative, err := filepath.Rel(r.Root, RealPath(onDisk))
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// RealPath makes a path absolute, and resolves the links in as much of it as exists.
func RealPath(onDisk string) string {
	absolute, _ := filepath.Abs(onDisk) // It fails only without a working directory, where nothing can be read.
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	parent := filepath.Dir(absolute)
	if parent == absolute {
		return absolute
	}
	return filepath.Join(RealPath(parent), filepath.Base(absolute))
}

func (r *Repository) list(dir string) map[string]Kind {
	kinds, _ := r.listOrFail(dir) // What cannot be listed is missing.
	return kinds
}

func (r *Repository) listOrFail(dir string) (map[string]Kind, error) {
	return r.listings.Get(dir, func() (map[string]Kind, error) {
		store, inside := r.storeOf(dir)
		return store.list(inside)
	})
}

// maxLinks is how many links one name may pass through, as on Linux.
const maxLinks = 40

// Resolve returns a name without links, and what it stands for.
func (r *Repository) Resolve(name string) (string, Kind) {
	top, inside := splitMounted(name)
	if top != "." && r.mounts.at(top) == nil {
		return name, Missing
	}
	resolved, kind := top, Folder
	steps := strings.Split(inside, "/")
	for links := 0; len(steps) > 0; {
		step := steps[0]
		steps = steps[1:]
		leavesRoot := step == ".." && resolved == top
		switch {
		case kind != Folder || step == ".git" || leavesRoot:
			return name, Missing
		case step == "" || step == "." || step == "..":
			resolved = path.Join(resolved, step)
			continue
		}
		kind = r.list(resolved)[step]
		if kind != link && kind != graft {
			resolved = path.Join(resolved, step)
			continue
		}
		links++
		store, inStore := r.storeOf(path.Join(resolved, step))
		target, err := store.target(inStore)
		if err != nil || links > maxLinks || path.IsAbs(target) {
			return name, Missing
		}
		if kind == graft {
			top, target = splitMounted(target)
			resolved = top
		}
		steps = append(strings.Split(target, "/"), steps...)
		kind = Folder
	}
	return resolved, kind
}

// Is reports whether a name stands for something of the kind.
func (r *Repository) Is(name string, kind Kind) bool {
	_, found := r.Resolve(name)
	return found == kind
}

// Children returns the names in a folder, sorted, each with the folder before it.
func (r *Repository) Children(dir string) []string {
	resolved, kind := r.Resolve(dir)
	if kind != Folder {
		return nil
	}
	names := slices.Sorted(maps.Keys(r.list(resolved)))
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

// Below returns the files below a folder, in the subfolders that enter accepts. It enters each folder once, however
// many links lead to it.
func (r *Repository) Below(dir string, enter func(dir string) bool) []string {
	var files []string
	seen := map[string]bool{}
	var walk func(name string)
	walk = func(name string) {
		resolved, kind := r.Resolve(name)
		if kind == File {
			files = append(files, name)
		}
		if kind != Folder || seen[resolved] || name != dir && !enter(name) {
			return
		}
		seen[resolved] = true
		for _, child := range r.Children(name) {
			walk(child)
		}
	}
	walk(dir)
	return files
}

// Bytes returns a file as it is stored. The caller must not change it.
func (r *Repository) Bytes(name string) ([]byte, error) {
	resolved, kind := r.Resolve(name)
	if kind != File {
		return nil, fs.ErrNotExist
	}
	return r.contents.Get(resolved, func() ([]byte, error) {
		store, inside := r.storeOf(resolved)
		return store.read(inside)
	})
}

// Manifests returns what manifest.Read would for a name. One that does not exist has none.
func (r *Repository) Manifests(name string, isExcluded func(name string) bool) ([]manifest.File, error) {
	isSearched := func(child string) bool { return !strings.HasPrefix(path.Base(child), ".") && !isExcluded(child) }
	var files []manifest.File
	var errs []error
	for _, child := range r.Below(name, isSearched) {
		if child != name && (!isSearched(child) || !manifest.IsWanted(child)) {
			continue
		}
		file, err := r.View().File(child)
		file.Named = child == name
		files = append(files, file)
		errs = append(errs, err)
	}
	return files, errors.Join(errs...)
}
