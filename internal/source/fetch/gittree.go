package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

// This file reads a commit. `git archive` would leave out and rewrite files by their attributes, which no deployer does.

const (
	linkMode, submoduleMode = "120000", "160000"
	// maxNesting ends a cycle of submodules.
	maxNesting = 5
)

type treeEntry struct {
	mode, hash, name string
	size             int64
}

// addCommit adds the files of a commit below a folder.
func (c clone) addCommit(ctx context.Context, commit, dir string, nesting int) error {
	listing, err := c.git(ctx, "ls-tree", "-r", "-l", "-z", commit)
	if err != nil {
		return errors.New("its repository has no such commit")
	}
	var files, modules []treeEntry
	size := c.size
	for line := range strings.SplitSeq(string(listing), "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head) // MODE TYPE HASH SIZE
		if len(fields) != 4 {
			continue
		}
		entry := treeEntry{mode: fields[0], hash: fields[2], name: name}
		if name != path.Clean(name) || !isInside(name) {
			return leavesError(name)
		}
		if entry.mode == submoduleMode {
			modules = append(modules, entry)
			continue
		}
		entry.size, _ = strconv.ParseInt(fields[3], 10, 64) // addFiles notices a wrong one.
		if size += entry.size; size > c.MaxSize {
			return tooLarge(c.MaxSize)
		}
		files = append(files, entry)
	}
	if err := c.addFiles(ctx, dir, files); err != nil || !c.source.HasSubmodules {
		return err
	}
	for _, module := range modules {
		if err := c.addSubmodule(ctx, commit, dir, module, nesting); err != nil {
			return fmt.Errorf("its submodule %.100q: %w", module.name, err)
		}
	}
	return nil
}

func (c clone) addFiles(ctx context.Context, dir string, files []treeEntry) error {
	var hashes bytes.Buffer
	for _, file := range files {
		fmt.Fprintln(&hashes, file.hash)
	}
	cmd := c.command(ctx, "cat-file", "--batch")
	cmd.Stdin = &hashes
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("git: %w", err)
	}
	for _, file := range files {
		rest, isThere := bytes.CutPrefix(out, fmt.Appendf(nil, "%s blob %d\n", file.hash, file.size))
		if !isThere || int64(len(rest)) <= file.size {
			return fmt.Errorf("its server has not sent %.100q", file.name)
		}
		if err := c.add(remote.Entry{Name: path.Join(dir, file.name), IsLink: file.mode == linkMode, Content: rest[:file.size]}); err != nil {
			return err
		}
		out = rest[file.size+1:] // A line end follows.
	}
	return nil
}

func (c clone) addSubmodule(ctx context.Context, commit, dir string, module treeEntry, nesting int) error {
	url := c.submoduleURL(ctx, commit, module.name)
	switch {
	case url == "":
		return nil // Git leaves such a folder empty.
	case nesting == maxNesting:
		return fmt.Errorf("it lies in more than %d others", maxNesting)
	}
	return c.withClone(ctx, url, func(inner clone) error {
		if err := inner.download(ctx, module.hash); err != nil {
			return err
		}
		return inner.addCommit(ctx, module.hash, path.Join(dir, module.name), nesting+1)
	})
}

// submoduleURL returns "" unless the commit's .gitmodules has one for the folder.
func (c clone) submoduleURL(ctx context.Context, commit, folder string) string {
	listing, _ := c.git(ctx, "config", "--no-includes", "--null", "--list", "--blob", commit+":.gitmodules") // It may have none.
	settings := map[string]string{}
	section := ""
	for setting := range strings.SplitSeq(string(listing), "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		settings[key] = value
		if name, isPath := strings.CutSuffix(key, ".path"); isPath && value == folder {
			section = name
		}
	}
	return relativeTo(c.url, settings[section+".url"])
}

// relativeTo resolves the URL of a submodule, which may start at that of the repository around it.
func relativeTo(base, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	base, separator := strings.TrimRight(base, "/"), "/"
	for step := range strings.SplitSeq(path.Clean(url), "/") {
		if end := strings.LastIndexAny(base, "/:"); step == ".." && end >= 0 {
			base, separator = base[:end], base[end:end+1]
		} else {
			base, separator = base+separator+step, "/"
		}
	}
	return base
}
