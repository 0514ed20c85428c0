package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

// LoosenedSince says, for each setting, what it lets through that an earlier configuration did not.
func (c *Config) LoosenedSince(old *Config) []string {
	var messages []string
	report := func(format string, items []string) {
		if len(items) > 0 {
			messages = append(messages, fmt.Sprintf(format, strings.Join(items, ", ")))
		}
	}
	report("exclude now has %s", c.excludedSince(old))
	report("unrelated now has %s", without(c.Unrelated, old.Unrelated))
	report("rules now has %s", c.loweredSince(old))
	report("policy no longer has %s", without(old.Policy, c.Policy))
	report("azure no longer has %s", without(old.Azure, c.Azure))
	report("crdPattern now has %s", without(strings.Split(c.CRDPattern, ";"), append(strings.Split(old.CRDPattern, ";"), "")))
	report("releases now has %s", c.releasesLoosenedSince(old))
	report("sources sets, changes or drops the folder of %s", c.mappedSince(old))
	report("fetchHosts now allows %s", c.hostsSince(old))
	report("baseline is now %s", without([]string{c.Baseline}, []string{old.Baseline, ""}))
	report("clusters sets, changes or drops %s", c.clustersChangedSince(old))
	report("subscriptions sets, changes or drops %s", c.subscriptionsChangedSince(old))
	// Any value may be the one that passes, and without a value a field is not checked.
	report("variables sets, changes or drops %s", changedKeys(c.Variables, old.Variables))
	report("principals sets, changes or drops %s", changedKeys(c.Principals, old.Principals))
	return messages
}

func changedKeys(current, old map[string]string) []string {
	return slices.DeleteFunc(sets.List(sets.KeySet(current).Union(sets.KeySet(old))), func(name string) bool {
		was, wasSet := old[name]
		value, isSet := current[name]
		return wasSet == isSet && was == value
	})
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

// excludedSince takes into account that the two files may lie in different folders.
func (c *Config) excludedSince(old *Config) []string {
	return slices.DeleteFunc(slices.Clone(c.exclude), func(pattern string) bool {
		return slices.ContainsFunc(old.exclude, func(was string) bool {
			return path.Join(filepath.ToSlash(old.dir), was) == path.Join(filepath.ToSlash(c.dir), pattern)
		})
	})
}

var strictness = []rule.Severity{check.Off, rule.Warning, rule.Error}

func (c *Config) loweredSince(old *Config) []string {
	if maps.Equal(c.Levels, old.Levels) {
		return nil
	}
	var lowered []string
	for _, r := range catalog.Rules() {
		was, level := cmp.Or(old.Levels[r.ID], r.Severity), cmp.Or(c.Levels[r.ID], r.Severity)
		if slices.Index(strictness, level) < slices.Index(strictness, was) {
			lowered = append(lowered, fmt.Sprintf("%s at %s", r.ID, level))
		}
	}
	slices.Sort(lowered)
	return lowered
}
