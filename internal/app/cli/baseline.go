package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/app/baseline"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// maxStaleShown is how many entries that no longer match are named.
const maxStaleShown = 20

// readBaseline returns an empty one if none is in use.
func (v *validator) readBaseline() (*baseline.Baseline, error) {
	name := v.in.BaselineName()
	if v.writesBaseline {
		name = cmp.Or(name, baseline.DefaultName)
	}
	if name == "" {
		return baseline.New(""), nil
	}
	known, err := baseline.Read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && v.writesBaseline:
		return baseline.New(name), nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the baseline %s does not exist; write it with --write-baseline", name)
	}
	return known, err
}

// checkedPaths are the files and folders that findings of this run may be in.
func (v *validator) checkedPaths(paths []string) []string {
	if v.in.FromCluster {
		return []string{"cluster/" + v.in.Namespace}
	}
	checked := slices.Clone(paths)
	if i := slices.Index(checked, "-"); i >= 0 {
		checked[i] = cmp.Or(v.in.StdinName, manifest.StdinName)
	}
	return checked
}

func (v *validator) writeBaseline(cmd *cobra.Command, known *baseline.Baseline, result *run.Result, paths []string) error {
	if len(result.Unreadable) > 0 || len(result.Unlisted) > 0 {
		return errors.New("the baseline was not written, since some input is unreadable or has too many findings to list")
	}
	known.Update(result, v.checkedPaths(paths))
	if err := known.Write(); err != nil {
		return err
	}
	name := v.in.BaselineName()
	complain(cmd, fmt.Sprintf("%s now has %s", cmp.Or(name, baseline.DefaultName), output.Count(len(known.Findings), "finding")))
	if name == "" {
		complain(cmd, "to use it, pass --baseline, or set `baseline` in .armguard.yaml")
	}
	isOfPolicy := func(f run.Finding) bool { return !f.MayBeExcused() && f.Outcome != check.Stored }
	if slices.ContainsFunc(result.Findings, isOfPolicy) {
		complain(cmd, "a policy's findings cannot be put in a baseline")
	}
	return nil
}

func reportStale(cmd *cobra.Command, stale []baseline.Entry) {
	for _, entry := range stale[:min(len(stale), maxStaleShown)] {
		complain(cmd, "the baseline has an entry that no longer matches: "+entry.String())
	}
	if len(stale) > 0 {
		complain(cmd, fmt.Sprintf("run with --write-baseline to drop %s from the baseline", output.Count(len(stale), "old finding")))
	}
}
