package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/capz-armguard/armguard/internal/app/baseline"
	"github.com/capz-armguard/armguard/internal/app/config"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/load"
)

// checks are the flags that win over a configuration's keys.
type checks struct {
	policyPaths []string
	baseline    string
}

// loosened returns all that the change loosens. current has its policies, and old is without those of --policy.
func (e *earlier) loosened(old, current *load.Set, flags checks) ([]run.Loosening, error) {
	var found []run.Loosening
	inFile := func(name string, messages ...string) {
		for _, message := range messages {
			found = append(found, run.Loosening{Object: inputs.StandIn(inputs.FileKind, name), Message: message})
		}
	}
	configName := cmp.Or(e.in.configName, config.FileName)
	if e.configErr != nil {
		inFile(configName, "its earlier revision cannot be read, and counts as empty")
	}
	inFile(configName, e.in.config.LoosenedSince(e.config)...)
	inFile(e.in.sources.lockName(), e.loosenedLock()...)

	// A pipeline may well pass the usual file to validate alone.
	name := cmp.Or(flagOr(e.cmd, "baseline", flags.baseline, e.in.config.Baseline), baseline.DefaultName)
	oldName := cmp.Or(flagOr(e.cmd, "baseline", flags.baseline, e.config.Baseline), name)
	excused, err := e.newlyExcused(oldName, name)
	if err != nil {
		return nil, err
	}
	inFile(name, excused...)

	policies, err := e.policies(flagOr(e.cmd, "policy", flags.policyPaths, e.config.Policy))
	if err != nil {
		return nil, err
	}
	return append(found, run.Loosened(load.Join(policies, old), current)...), nil
}

// newlyExcused names the findings that the baseline has gained.
func (e *earlier) newlyExcused(oldName, name string) ([]string, error) {
	if isPart, err := e.isPartOfChange(name); err != nil || !isPart {
		return nil, err
	}
	current, err := baseline.Read(name)
	if err != nil {
		return nil, nil // It excuses nothing then, and validate says why.
	}
	old := baseline.New(oldName)
	if text, err := e.read(oldName); err == nil {
		if parsed, err := baseline.Parse(oldName, text); err == nil {
			old = parsed
		}
	}
	var messages []string
	known := old.Fingerprints()
	for _, entry := range current.Findings {
		if !known.Has(entry.Fingerprint) {
			messages = append(messages, fmt.Sprintf("it now excuses %s", entry))
		}
	}
	return messages, nil
}

// policies returns what some paths held. The change can loosen nothing in those that are no part of it.
func (e *earlier) policies(paths []string) (*load.Set, error) {
	var own []string
	for _, path := range paths {
		isPart, err := e.isPartOfChange(path)
		if err != nil {
			return nil, err
		}
		if isPart {
			own = append(own, path)
		}
	}
	in, err := e.oldInput()
	if err != nil || len(own) == 0 {
		return &load.Set{}, err
	}
	in.stdinName = ""
	in.isExcluded = e.config.Excludes

	var set *load.Set
	if e.base != "" {
		set, err = in.loadRevision(e.cmd, own, e.base)
	} else {
		for i, path := range own {
			own[i] = e.onDisk(path)
		}
		own = slices.DeleteFunc(own, func(path string) bool {
			_, err := os.Stat(path)
			return err != nil
		})
		set, err = in.readFiles(e.cmd, own, true)
	}
	if err != nil {
		return nil, err
	}
	return set.AsLoose(), nil
}
