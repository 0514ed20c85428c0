package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/capz-armguard/armguard/internal/app/config"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/source/fetch"
	"github.com/capz-armguard/armguard/internal/source/remote"
)

// fetcher is the flags and the work of fetch.
type fetcher struct {
	in           *input
	hostsFrom    string
	prunes       bool
	maxMebibytes int
	timeout      time.Duration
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
	flags.StringVar(&f.in.options.Base, "base", "", "a `REV` of git to fetch for too")
	flags.StringArrayVar(&f.in.options.OldPaths, "old", nil, "`FILE|DIR` with an earlier revision to fetch for too; may be repeated")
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
	case f.in.FromCluster || f.in.NoRender:
		return errors.New("fetch renders files, and takes neither --from-cluster nor --no-render")
	case slices.Contains(paths, "-") || slices.Contains(f.in.OldPaths, "-"):
		return errors.New("fetch reads files and folders, and not standard input")
	case f.maxMebibytes < 1 || f.maxMebibytes > 1<<20 || f.timeout <= 0:
		return errors.New("--max-size must be from 1 to 1048576, and --timeout above 0")
	}
	// With --base, a path may be one that the change removes.
	for _, path := range slices.Concat(paths, f.in.OldPaths) {
		if _, err := os.Stat(path); err != nil && (f.in.Base == "" || !errors.Is(err, fs.ErrNotExist)) {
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
	revisions, err := f.in.FetchRevisions(cmd.Context(), paths)
	if err != nil {
		return err
	}
	hosts, err := f.in.FetchHosts(cmd.Context(), f.hostsFrom)
	if err != nil {
		return err
	}
	if f.hostsFrom != "" && len(hosts.Patterns) == 0 {
		cmd.PrintErrf("Nothing is fetched: %s has neither %s nor `fetchHosts` in %s.\n", printable.Text(f.hostsFrom), remote.LockFile, config.FileName)
		return nil
	}
	lock, lockName := f.in.Lock()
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
		if err := lock.Write(lockName); err != nil {
			return err
		}
	}
	return reportFetched(cmd, outcomes)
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
