package repo

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// GitRoot returns the nearest folder at or above a path that has ".git".
func GitRoot(onDisk string) (root string, isFound bool) {
	for dir := RealPath(onDisk); ; dir = filepath.Dir(dir) {
		if isCheckout(dir) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Around returns the repository that a path lies in. Without git that is the working directory, or for a path
// outside that its own folder.
func Around(onDisk string) *Repository {
	root, isGit := GitRoot(onDisk)
	if !isGit {
		root = RealPath(".")
		if _, isInside := (&Repository{Root: root}).NameOf(onDisk); !isInside {
			root = folderOf(RealPath(onDisk))
		}
	}
	return In(root, onDisk)
}

// In returns the repository that has a given root, without links. It names its files in the way of a path inside it.
func In(root, onDisk string) *Repository {
	workingDir := RealPath(".")
	r := New(disk(root), root)
	r.show = func(name string) string {
		absolute := filepath.Join(root, filepath.FromSlash(name))
		if relative, err := filepath.Rel(workingDir, absolute); err == nil && !filepath.IsAbs(onDisk) {
			return relative
		}
		return absolute
	}
	return r
}

func folderOf(onDisk string) string {
	if info, err := os.Stat(onDisk); err == nil && info.IsDir() {
		return onDisk
	}
	return filepath.Dir(onDisk)
}

// disk is the files below a path. Unlike os.DirFS it takes names that are not in UTF-8, and opens nothing outside even if a
// file has become a link since it was listed.
type disk string

func (d disk) pathOf(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

func (d disk) Open(name string) (fs.File, error) {
	return os.OpenInRoot(string(d), filepath.FromSlash(name))
}

func (d disk) ReadDir(dir string) ([]fs.DirEntry, error) { return os.ReadDir(d.pathOf(dir)) }

func (d disk) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(d.pathOf(name)) }

func (d disk) ReadLink(name string) (string, error) {
	target, err := os.Readlink(d.pathOf(name))
	return filepath.ToSlash(target), err
}

// listFiles returns the entries of `git ls-files`. There are none unless this is a checkout.
func (d disk) listFiles(ctx context.Context, flags ...string) ([]string, error) {
	if !isCheckout(string(d)) {
		return nil, nil
	}
	listing, err := Git(ctx, string(d), append([]string{"ls-files", "-z"}, flags...)...).Output()
	return strings.Split(string(listing), "\x00"), err
}
