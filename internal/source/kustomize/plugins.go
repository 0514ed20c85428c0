package kustomize

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// plugins returns the configurations of built-in plugins, confined and written out. All others need a program.
func (c confiner) plugins(field string, entries []string) []string {
	var kept []string
	for i, entry := range entries {
		configurations, gap := c.configurationsOf(entry)
		for _, configuration := range configurations {
			if refused := c.plugin(configuration); refused != nil {
				gap = refused
				continue
			}
			text, _ := json.Marshal(configuration) // It was decoded as JSON.
			kept = append(kept, string(text))
		}
		if gap != nil {
			gap.ChangesOthers = field == "transformers"
			c.note(gap, fieldpath.New(field).Index(i))
		}
	}
	return kept
}

// configurationsOf reads an entry that is YAML, a file, or a kustomization that only lists files.
func (c confiner) configurationsOf(entry string) ([]map[string]any, *Gap) {
	text := []byte(entry)
	if !isInline(entry) {
		switch name, kind := c.find(&entry); kind {
		case repo.File:
			text = c.readYAML(name)
		case repo.Folder:
			var isListed bool
			if text, isListed = c.listedIn(name); !isListed {
				return nil, &Gap{Entry: entry, IsPlugin: true}
			}
		default:
			return nil, &Gap{Entry: entry}
		}
	}
	var configurations []map[string]any
	for _, chunk := range manifest.Split(manifest.File{Text: text}) {
		documents, err := chunk.Parse()
		if err != nil {
			return nil, &Gap{IsPlugin: true}
		}
		for _, document := range documents {
			configurations = append(configurations, document.Content)
		}
	}
	return configurations, nil
}

// listedIn joins the files that a kustomization lists. It fails if that does anything else.
func (c confiner) listedIn(dir string) (text []byte, isListed bool) {
	file := FileIn(c.view.Repository, dir)
	k := c.read(file)
	c.Included = append(c.Included, file)
	if !onlyLists(k) {
		return nil, false
	}
	var texts [][]byte
	for _, resource := range k.Resources {
		name, kind := confiner{Plan: c.Plan, dir: dir}.find(&resource)
		if kind != repo.File {
			return nil, false
		}
		texts = append(texts, c.readYAML(name))
	}
	return bytes.Join(texts, []byte("\n---\n")), true
}

func (c confiner) plugin(configuration map[string]any) *Gap {
	kind, _ := configuration["kind"].(string)
	if configuration["apiVersion"] != konfig.BuiltinPluginApiVersion || strings.Contains(kind, "Helm") {
		return &Gap{Entry: kind, IsPlugin: true}
	}
	return c.pluginPaths(configuration)
}

// pluginPaths confines the fields in which the built-in plugins name files. They read their keys in any letter case.
func (c confiner) pluginPaths(fields map[string]any) *Gap {
	var gap *Gap
	confineEach := func(key string, confine func(text *string) *Gap) {
		items, isList := fields[key].([]any)
		if !isList {
			items = []any{fields[key]}
		}
		for i, item := range items {
			var refused *Gap
			if text, isText := item.(string); isText && text != "" {
				refused = confine(&text)
				items[i] = text
			} else if inner, isMapping := item.(map[string]any); isMapping {
				refused = c.pluginPaths(inner)
			}
			if refused != nil {
				gap = refused
			}
		}
		if !isList {
			fields[key] = items[0]
		}
	}
	for key := range fields {
		is := func(names ...string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		}
		switch {
		case is("path", "targetFilePath", "replacements"):
			confineEach(key, c.part)
		case is("paths"):
			confineEach(key, func(text *string) *Gap { return c.pathOrText((*types.PatchStrategicMerge)(text)) })
		case is("files", "envs", "env"):
			confineEach(key, func(text *string) *Gap { return c.generatorFile(text, is("files")) })
		case is("patch", "patches", "jsonOp"):
			confineEach(key, func(text *string) *Gap {
				c.checkAliases([]byte(*text))
				return nil
			})
		}
	}
	return gap
}
