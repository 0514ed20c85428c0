package repo

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// GitRoot returns the nearest folder at or above a path that has ".git".
func GitRoot(onDisk string) (root string, isFound bool) {
	for dir := RealPath(onDisk); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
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
	show := func(name string) string {
		absolute := filepath.Join(root, filepath.FromSlash(name))
		if relative, err := filepath.Rel(workingDir, absolute); err == nil && !filepath.IsAbs(onDisk) {
			return relative
		}
		return absolute
	}
	return &Repository{Root: root, store: disk(root), show: show, mounts: newMounts()}
}

func folderOf(onDisk string) string {
	if info, err := os.Stat(onDisk); err == nil && info.IsDir() {
		return onDisk
	}
	return filepath.Dir(onDisk)
}

// disk is the path of a repository's root.
type disk string

func (d disk) list(dir string) (map[string]Kind, error) {
	entries, err := os.ReadDir(filepath.Join(string(d), filepath.FromSlash(dir)))
	kindOf := map[fs.FileMode]Kind{0: File, fs.ModeDir: Folder, fs.ModeSymlink: link}
	kinds := make(map[string]Kind, len(entries))
	for _, entry := range entries {
		kinds[entry.Name()] = kindOf[entry.Type()]
	}
	return kinds, err
}

var errTooLarge = fmt.Errorf("larger than %d MiB", manifest.MaxFileSize>>20)

func (d disk) read(name string) ([]byte, error) {
	file, err := os.OpenInRoot(string(d), filepath.FromSlash(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, manifest.MaxFileSize+1))
	if len(content) > manifest.MaxFileSize {
		return nil, errTooLarge
	}
	return content, err
}

func (d disk) target(link string) (string, error) {
	target, err := os.Readlink(filepath.Join(string(d), filepath.FromSlash(link)))
	return filepath.ToSlash(target), err
}
