package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

// This file reads the settings on remote sources.

func (r *reader) source(url, folder *yaml.Node) {
	name := remote.Canonical(url.Value)
	switch _, isRepeat := r.config.Sources[name]; {
	case !strings.Contains(name, ":") || strings.Contains(name, "?"):
		r.fail(url, "this is no URL of a source; write it like oci://example.com/charts/landing, without a version")
	case isRepeat:
		r.fail(url, "this source has a folder already")
	case isNull(folder) || folder.Kind == yaml.ScalarNode && folder.Value == "":
		r.fail(folder, "a folder is expected here")
	}
	r.config.Sources[name] = r.path(folder)
}

var hostPattern = regexp.MustCompile(`^([\w*][\w.*-]*|\[[0-9a-fA-F:]+\])(:\d+)?$`)

func (r *reader) host(node *yaml.Node) {
	pattern := r.text(node)
	if !hostPattern.MatchString(pattern) {
		r.fail(node, "this is no host; write it like example.com, *.example.com or example.com:8443")
	}
	r.config.FetchHosts = append(r.config.FetchHosts, pattern)
}

// mappedSince names the sources that have another folder, or none any more. Either changes what is rendered.
func (c *Config) mappedSince(old *Config) []string {
	var names []string
	for _, url := range slices.Concat(slices.Collect(maps.Keys(c.Sources)), slices.Collect(maps.Keys(old.Sources))) {
		if c.Sources[url] != old.Sources[url] {
			names = append(names, remote.Key{URL: url}.Place())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// hostsSince names the hosts that fetch may newly contact.
func (c *Config) hostsSince(old *Config) []string {
	if c.FetchHosts == nil && old.FetchHosts != nil {
		return []string{"any host"}
	}
	return without(c.FetchHosts, old.FetchHosts)
}
