package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/capz-armguard/armguard/internal/app/config"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/source/fetch"
	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// fetcher is the flags and the work of fetch.
type fetcher struct {
	in              *input
	base, hostsFrom string
	oldPaths        []string
	prunes          bool
	maxMebibytes    int
	timeout         time.Duration
}

func fetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch [--base REV | --old FILE|DIR] [FILE|DIR]...",
		Short: "Download the remote charts, bases and repositories that the manifests name",
		Long: `Download the remote charts, artifacts, bases and repositories that the manifests name at an exact version,
and pin their digests in ` + remote.LockFile + `. The other commands then read them from the cache, and use no network.
The input is "." unless it is named. The cache is $` + remote.CacheVariable + `, or armguard in your cache folder.
Exit status: 0 fetched, 1 a source was refused or could not be fetched, 2 bad usage or unreadable input.`,
		Example: `  armguard fetch
  armguard fetch --base origin/main && armguard plan --base origin/main
  armguard fetch --base origin/main --hosts-from origin/main`,
	}
	f := &fetcher{in: addInput(cmd)}
	f.in.compares = true
	flags := cmd.Flags()
	for _, name := range []string{"from-cluster", "kubeconfig", "context", "crds", "no-render", "stdin-filename"} {
		utilruntime.Must(flags.MarkHidden(name))
	}
	flags.StringVar(&f.base, "base", "", "a `REV` of git to fetch for too")
	flags.StringArrayVar(&f.oldPaths, "old", nil, "`FILE|DIR` with an earlier revision to fetch for too; may be repeated")
	flags.StringVar(&f.hostsFrom, "hosts-from", "", "contact only the hosts that the configuration or the lock file of this `REV` of git allows")
	flags.BoolVar(&f.prunes, "prune", false, "drop from the lock file what the input does not name")
	flags.IntVar(&f.maxMebibytes, "max-size", fetch.DefaultMaxSize>>20, "the `MiB` that one source may have, packed or unpacked")
	flags.DurationVar(&f.timeout, "timeout", 5*time.Minute, "how long one source may take")
	cmd.MarkFlagsMutuallyExclusive("old", "base")
	cmd.RunE = f.run
	return cmd
}

func (f *fetcher) checkUsage(paths []string) error {
	switch {
	case f.in.fromCluster || f.in.noRender:
		return errors.New("fetch renders files, and takes neither --from-cluster nor --no-render")
	case slices.Contains(paths, "-") || slices.Contains(f.oldPaths, "-"):
		return errors.New("fetch reads files and folders, and not standard input")
	case f.maxMebibytes < 1 || f.maxMebibytes > 1<<20 || f.timeout <= 0:
		return errors.New("--max-size must be from 1 to 1048576, and --timeout above 0")
	}
	// With --base, a path may be one that the change removes.
	for _, path := range slices.Concat(paths, f.oldPaths) {
		if _, err := os.Stat(path); err != nil && (f.base == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func (f *fetcher) run(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if err := f.checkUsage(paths); err != nil {
		return err
	}
	revisions, err := f.revisions(cmd, paths)
	if err != nil {
		return err
	}
	hosts, err := f.hosts(cmd)
	if err != nil {
		return err
	}
	if f.hostsFrom != "" && len(hosts.Patterns) == 0 {
		cmd.PrintErrf("Nothing is fetched: %s has neither %s nor `fetchHosts` in %s.\n", printable.Text(f.hostsFrom), remote.LockFile, config.FileName)
		return nil
	}
	lock := f.in.sources.lock()
	before := maps.Clone(lock)
	run := fetch.Run{
		Fetcher:   &fetch.Fetcher{Cache: remote.UsersCache(), Hosts: hosts, MaxSize: int64(f.maxMebibytes) << 20},
		Timeout:   f.timeout,
		Revisions: revisions,
		Prunes:    f.prunes,
		Started: func(source remote.Source, position, count int) {
			cmd.PrintErrf("[%d/%d] %s\n", position, count, printable.Text(source.String()))
		},
	}
	outcomes, err := run.All(cmd.Context())
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(lock, before) {
		if err := lock.Write(f.in.sources.lockName()); err != nil {
			return err
		}
	}
	return reportFetched(cmd, outcomes)
}

// revisions returns the current one, and then the earlier one if there is any.
func (f *fetcher) revisions(cmd *cobra.Command, paths []string) ([]fetch.Revision, error) {
	ofFiles := func(in *input, paths []string, isCopy bool) fetch.Revision {
		return fetch.Revision{Library: in.sources.library, Render: func() error {
			_, _, err := in.renderFiles(cmd, paths, isCopy) // Validate reports what cannot be read.
			return err
		}}
	}
	if f.base == "" && len(f.oldPaths) == 0 {
		return []fetch.Revision{ofFiles(f.in, paths, false)}, nil
	}
	before, err := f.in.openEarlier(cmd, paths, f.base, f.oldPaths)
	if err != nil {
		return nil, err
	}
	old, current, err := before.inputsOfPlan()
	if err != nil {
		return nil, err
	}
	earlier := ofFiles(old, f.oldPaths, true)
	if f.base != "" {
		earlier.Render = func() error {
			_, err := old.renderRevision(cmd, paths, f.base)
			return err
		}
	}
	return []fetch.Revision{ofFiles(current, paths, false), earlier}, nil
}

// hosts are not limited unless the configuration or --hosts-from says so.
func (f *fetcher) hosts(cmd *cobra.Command) (fetch.Hosts, error) {
	if f.hostsFrom == "" {
		hosts := fetch.Hosts{IsLimited: f.in.config.FetchHosts != nil, Patterns: slices.Clone(f.in.config.FetchHosts)}
		for _, lock := range f.in.sources.library.Locks {
			hosts.Patterns = append(hosts.Patterns, lock.Hosts()...)
		}
		return hosts, nil
	}
	revision, err := f.in.openRevision(cmd.Context(), f.in.sources.home, f.hostsFrom)
	if err != nil {
		return fetch.Hosts{}, fmt.Errorf("--hosts-from: %w", err)
	}
	// These come straight from git. The change could have a link or an ignored file in the place of either.
	text, _ := revision.Bytes(remote.LockFile) // Without one there are no hosts.
	lock, lockErr := remote.ParseLock(f.hostsFrom+":"+remote.LockFile, text)
	trusted, configErr := f.trustedConfig(cmd, revision)
	if err := cmp.Or(lockErr, configErr); err != nil {
		return fetch.Hosts{}, fmt.Errorf("--hosts-from: %w", err)
	}
	return fetch.Hosts{IsLimited: true, Patterns: append(lock.Hosts(), trusted.FetchHosts...)}, nil
}

// trustedConfig returns the configuration as a revision has it. One that the caller names outside the repository counts.
func (f *fetcher) trustedConfig(cmd *cobra.Command, revision *repo.Repository) (*config.Config, error) {
	places := config.Places()
	if cmd.Flags().Changed("config") {
		places = slices.DeleteFunc([]string{f.in.configName}, func(name string) bool { return name == "" })
	}
	for _, place := range places {
		// Only the working directory's own links are resolved.
		if !filepath.IsAbs(place) {
			place = filepath.Join(repo.RealPath("."), place)
		}
		name, err := filepath.Rel(revision.Root, place)
		if err != nil || !filepath.IsLocal(name) {
			if _, isInside := revision.NameOf(filepath.Dir(place)); !isInside && cmd.Flags().Changed("config") {
				return f.in.config, nil
			}
			continue
		}
		if file, err := revision.View().File(filepath.ToSlash(name)); err == nil {
			return config.Parse(f.hostsFrom+":"+name, file.Text)
		}
	}
	return &config.Config{}, nil
}

func reportFetched(cmd *cobra.Command, outcomes []fetch.Outcome) error {
	counts := map[fetch.State]int{}
	for _, outcome := range outcomes {
		counts[outcome.State]++
		line := fmt.Sprintf("%-7s %s", outcome.State, outcome.Source)
		if outcome.Source.HasSubmodules && outcome.State != fetch.Skipped && outcome.State != fetch.Failed {
			line += " with any submodules"
		}
		if outcome.Err != nil {
			line += ": " + outcome.Err.Error()
		}
		fmt.Fprintln(cmd.OutOrStdout(), printable.Text(line))
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%d fetched, %d cached, %d skipped, %d failed\n", counts[fetch.Fetched], counts[fetch.Cached], counts[fetch.Skipped], counts[fetch.Failed])
	if err == nil && counts[fetch.Failed] > 0 {
		return errFindings
	}
	return err
}
