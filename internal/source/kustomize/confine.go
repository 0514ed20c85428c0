package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// confiner rewrites one kustomization, so that it names nothing outside the repository and needs no program.
type confiner struct {
	*Plan
	dir, file string
}

//nolint:staticcheck // People still write the deprecated fields.
func (c confiner) confine(k *types.Kustomization) {
	k.Resources = keep(c, "resources", k.Resources, c.resource)
	k.Bases = keep(c, "bases", k.Bases, c.resource)
	k.Components = keep(c, "components", k.Components, c.component)
	k.Crds = keep(c, "crds", k.Crds, c.part)
	k.Configurations = keep(c, "configurations", k.Configurations, c.part)
	k.Patches = keep(c, "patches", k.Patches, c.patch)
	k.PatchesJson6902 = keep(c, "patchesJson6902", k.PatchesJson6902, c.patch)
	k.PatchesStrategicMerge = keep(c, "patchesStrategicMerge", k.PatchesStrategicMerge, c.pathOrText)
	k.Replacements = keep(c, "replacements", k.Replacements, func(r *types.ReplacementField) *Gap { return c.optionalPart(&r.Path) })
	k.ConfigMapGenerator = keep(c, "configMapGenerator", k.ConfigMapGenerator, func(g *types.ConfigMapArgs) *Gap { return c.generator(&g.GeneratorArgs) })
	k.Generators = c.plugins("generators", k.Generators)
	k.Transformers = c.plugins("transformers", k.Transformers)
	k.Validators = nil // They change nothing.

	// A Secret's files are often kept out of git, and its values are unknown anyway.
	var secrets []types.SecretArgs
	for _, secret := range k.SecretGenerator {
		if c.generator(&secret.GeneratorArgs) == nil {
			secrets = append(secrets, secret)
		}
	}
	k.SecretGenerator = secrets

	k.HelmCharts = keep(c, "helmCharts", k.HelmCharts, func(chart *types.HelmChart) *Gap { return &Gap{Entry: chart.Name, IsPlugin: true} })
	k.HelmChartInflationGenerator = keep(c, "helmChartInflationGenerator", k.HelmChartInflationGenerator, func(chart *types.HelmChartArgs) *Gap {
		return &Gap{Entry: chart.ChartName, IsPlugin: true}
	})
	if schema, isSet := k.OpenAPI["path"]; isSet {
		gap := c.part(&schema)
		k.OpenAPI["path"] = schema
		if gap != nil {
			c.note(gap, fieldpath.New("openapi", "path"))
			k.OpenAPI = nil
		}
	}
}

// keep lets confine rewrite each entry of a list, and leaves out those for which it returns a gap.
func keep[T any](c confiner, field string, entries []T, confine func(*T) *Gap) []T {
	var kept []T
	for i, entry := range entries {
		if gap := confine(&entry); gap != nil {
			c.note(gap, fieldpath.New(field).Index(i))
		} else {
			kept = append(kept, entry)
		}
	}
	return kept
}

func (c confiner) note(gap *Gap, at *fieldpath.Path) {
	gap.File, gap.Path = c.file, at
	c.Gaps = append(c.Gaps, *gap)
}

// find rewrites a path so that it cannot be a URL, and returns what it names.
func (c confiner) find(written *string) (name string, kind repo.Kind) {
	if *written == "" || path.IsAbs(*written) || strings.Contains(*written, `\`) {
		return "", repo.Missing
	}
	name, kind = c.view.Resolve(path.Join(c.dir, *written))
	if kind != repo.Missing {
		*written = "./" + *written
		c.found = append(c.found, name)
	}
	return name, kind
}

func (c confiner) resource(written *string) *Gap {
	name, kind, remoteErr := c.findAnywhere(written)
	switch kind {
	case repo.Folder:
		c.include(name)
	case repo.File:
		c.Resources = append(c.Resources, name)
		text := c.readYAML(name)
		c.changesObjects = c.changesObjects || bytes.Contains(text, []byte(konfig.IgnoredByKustomizeAnnotation))
	default:
		return &Gap{Entry: *written, Remote: remoteErr}
	}
	return nil
}

func (c confiner) component(written *string) *Gap {
	name, kind, remoteErr := c.findAnywhere(written)
	if kind != repo.Folder {
		return &Gap{Entry: *written, ChangesOthers: true, Remote: remoteErr}
	}
	c.include(name)
	return nil
}

// part is for a file of YAML that changes other objects, such as a patch.
func (c confiner) part(written *string) *Gap {
	name, kind, remoteErr := c.findAnywhere(written)
	if kind != repo.File {
		return &Gap{Entry: *written, ChangesOthers: true, Remote: remoteErr}
	}
	c.readYAML(name)
	return nil
}

func (c confiner) optionalPart(written *string) *Gap {
	if *written == "" {
		return nil
	}
	return c.part(written)
}

func (c confiner) patch(patch *types.Patch) *Gap {
	c.checkAliases([]byte(patch.Patch))
	return c.optionalPart(&patch.Path)
}

// isInline tells YAML from a path. No URL has a line end, or starts with a brace.
func isInline(text string) bool { return strings.Contains(text, "\n") || strings.HasPrefix(text, "{") }

func (c confiner) pathOrText(patch *types.PatchStrategicMerge) *Gap {
	if isInline(string(*patch)) {
		c.checkAliases([]byte(*patch))
		return nil
	}
	return c.part((*string)(patch))
}

func (c confiner) generator(args *types.GeneratorArgs) (gap *Gap) {
	if args.EnvSource != "" {
		gap = c.generatorFile(&args.EnvSource, false)
	}
	for i := range args.EnvSources {
		gap = cmp.Or(c.generatorFile(&args.EnvSources[i], false), gap)
	}
	for i := range args.FileSources {
		gap = cmp.Or(c.generatorFile(&args.FileSources[i], true), gap)
	}
	return gap
}

// generatorFile is for a generator's file, of any format. With mayHaveKey, "KEY=" may stand before it.
func (c confiner) generatorFile(written *string, mayHaveKey bool) *Gap {
	var key string
	if mayHaveKey {
		key = (*written)[:strings.Index(*written, "=")+1]
	}
	file := (*written)[len(key):]
	name, kind := c.find(&file)
	if kind != repo.File {
		return &Gap{Entry: file, ChangesOthers: true}
	}
	*written = key + file
	_, err := c.view.Bytes(name)
	c.fail(err)
	return nil
}

// readYAML fails the plan if the file cannot be read, or is past the limits.
func (c confiner) readYAML(name string) []byte {
	text, err := c.view.Bytes(name)
	c.fail(err)
	c.checkAliases(text)
	return text
}

var errTooLarge = errors.New("a file is past armguard's limits on size or aliases")

// checkAliases fails the plan on YAML that the library would expand without bound.
func (c confiner) checkAliases(text []byte) {
	if slices.ContainsFunc(manifest.Split(manifest.File{Text: text}), (*manifest.Chunk).IsPastLimits) {
		c.fail(errTooLarge)
	}
}
