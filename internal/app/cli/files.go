package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/render"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// silenceLibraries keeps kustomize and Helm from writing to standard error. Their warnings are not about Azure, and
// may quote values. The command has the real stream already.
func silenceLibraries() {
	log.SetOutput(io.Discard)
	if nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = nowhere
	}
}

// repositoryPaths is the paths on the command line that lie in one repository.
type repositoryPaths struct {
	repository *repo.Repository
	// later is the working tree, if repository is a revision of git.
	later *repo.Repository
	paths []string
}

func byRepository(paths []string) []*repositoryPaths { return groupByRepository(paths, repo.Around) }

func groupByRepository(paths []string, around func(path string) *repo.Repository) []*repositoryPaths {
	var all []*repositoryPaths
	for _, path := range paths {
		if path == "-" {
			continue
		}
		repository := around(path)
		i := slices.IndexFunc(all, func(n *repositoryPaths) bool { return n.repository.Root == repository.Root })
		if i < 0 {
			i = len(all)
			all = append(all, &repositoryPaths{repository: repository})
		}
		all[i].paths = append(all[i].paths, path)
	}
	return all
}

func (in *input) excludesIn(repository *repo.Repository) func(name string) bool {
	return func(name string) bool {
		return !repo.IsMounted(name) && in.isExcluded(filepath.Join(repository.Root, filepath.FromSlash(name)))
	}
}

// loadFiles is readFiles, and says on stderr what could not be read.
func (in *input) loadFiles(cmd *cobra.Command, paths []string, isCopy bool) (*load.Set, error) {
	set, err := in.readFiles(cmd, paths, isCopy)
	if err == nil {
		reportUnreadable(cmd, set.Unreadable)
	}
	return set, err
}

// readFiles reads files that may be empty. isCopy is set for an earlier revision.
func (in *input) readFiles(cmd *cobra.Command, paths []string, isCopy bool) (*load.Set, error) {
	rendered, unreadable, err := in.renderFiles(cmd, paths, isCopy)
	if err != nil {
		return nil, err
	}
	return in.decode(cmd.Context(), rendered, unreadable, false)
}

func (in *input) renderFiles(cmd *cobra.Command, paths []string, isCopy bool) (render.Result, []*manifest.Error, error) {
	files, unreadable := manifest.ReadExcept(cmd.Context(), paths, cmd.InOrStdin(), in.isExcluded)
	if in.stdinName != "" && slices.Contains(paths, "-") {
		// An editor sends the text that it has not saved yet.
		saved := repo.RealPath(in.stdinName)
		files = slices.DeleteFunc(files, func(file manifest.File) bool { return file.Path == saved })
		if i := slices.IndexFunc(files, func(file manifest.File) bool { return file.Name == manifest.StdinName }); i >= 0 {
			files[i].Name = in.stdinName
		}
	}
	rendered, err := in.render(cmd.Context(), files, in.sources.repositoriesOf(paths), isCopy)
	return rendered, unreadable, err
}

// loadRevision reads the paths as they are in a revision of git. What cannot be read there must be no error, so that a
// change can repair it.
func (in *input) loadRevision(cmd *cobra.Command, paths []string, revision string) (*load.Set, error) {
	rendered, err := in.renderRevision(cmd, paths, revision)
	if err != nil {
		return nil, err
	}
	return in.decode(cmd.Context(), rendered, nil, false)
}

func (in *input) renderRevision(cmd *cobra.Command, paths []string, revision string) (render.Result, error) {
	if in.stdinName != "" {
		paths = append(slices.Clone(paths), in.stdinName)
	}
	repositories := byRepository(paths)
	if len(repositories) == 0 {
		return render.Result{}, errors.New("--base needs files or folders, or --stdin-filename")
	}
	var files []manifest.File
	for _, n := range repositories {
		var err error
		n.later = n.repository
		if n.repository, err = in.openRevision(cmd.Context(), n.repository, revision); err != nil {
			return render.Result{}, fmt.Errorf("--base: %w", err)
		}
		for _, path := range n.paths {
			name, _ := n.repository.NameOf(path)
			found, err := n.repository.Manifests(name, in.excludesIn(n.repository))
			if err != nil {
				return render.Result{}, fmt.Errorf("--base: %w", err)
			}
			files = append(files, found...)
		}
	}
	seen := map[string]bool{}
	files = slices.DeleteFunc(files, func(file manifest.File) bool {
		isRepeat := seen[file.Path]
		seen[file.Path] = true
		return isRepeat
	})
	return in.render(cmd.Context(), files, repositories, false)
}

// revisionKey has the root as it is shown, since a repository names its files the way that the user named it.
type revisionKey struct {
	shownRoot, revision string
}

// openRevision opens each revision once. That lists its whole tree, and leaves git running until the command ends.
func (in *input) openRevision(ctx context.Context, repository *repo.Repository, revision string) (*repo.Repository, error) {
	key := revisionKey{shownRoot: repository.Show("."), revision: revision}
	if opened, isOpen := in.revisions[key]; isOpen {
		return opened, nil
	}
	opened, err := repository.At(ctx, revision)
	if err != nil {
		return nil, err
	}
	in.revisions[key] = opened
	return opened, nil
}

// withoutRemoved leaves out the paths that only a revision of git still has.
func (in *input) withoutRemoved(cmd *cobra.Command, paths []string, revision string) ([]string, error) {
	var rest []string
	for _, path := range paths {
		_, err := os.Lstat(path)
		if path != "-" && errors.Is(err, fs.ErrNotExist) {
			earlier, err := in.loadRevision(cmd, []string{path}, revision)
			if err != nil {
				return nil, err
			}
			if !earlier.IsEmpty() {
				continue
			}
		}
		rest = append(rest, path)
	}
	return rest, nil
}

func (in *input) render(ctx context.Context, files []manifest.File, repositories []*repositoryPaths, isCopy bool) (render.Result, error) {
	all := render.Result{Loose: files}
	for _, n := range repositories {
		options := render.Options{
			Input:      ".",
			IsCopy:     isCopy,
			Later:      n.later,
			Base:       in.sources.base,
			IsExcluded: in.excludesIn(n.repository),
			Variables:  in.variables,
			Namespace:  in.namespace,
			NoRender:   in.noRender,
			Limiter:    in.limiter,
			Builds:     in.builds,
			Progress:   in.progress,
		}
		options.Clusters = in.config.Clusters
		if len(n.paths) == 1 {
			options.Input, _ = n.repository.NameOf(n.paths[0])
		}
		n.repository.Use(ctx, in.sources.library)
		if isCopy {
			options.Copy = in.sources.copyIn(n.repository)
			n.repository.ShareHistory(in.sources.home)
		}
		result, err := render.Render(ctx, n.repository, all.Loose, options)
		if err != nil {
			return all, err
		}
		all = all.Then(result)
	}
	return all, nil
}
