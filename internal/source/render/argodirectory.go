package render

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

// This file finds the files that Argo CD applies from a plain folder.

type argoDirectory struct {
	Recurse, DisableExtensionFilter bool
	Include, Exclude                string
	Jsonnet                         struct{ ExtVars, TLAs, Libs []any }
}

func (a application) directory(options *argoDirectory, dir string) (recipe, *gap) {
	names, err := a.filesOfDirectory(options, dir)
	if err != nil {
		return nil, &gap{problem: "its patterns of files cannot be matched: " + err.Error()}
	}
	r := filesRecipe{namespace: a.Destination.Namespace, dir: dir}
	for _, name := range names {
		if path.Ext(name) == ".jsonnet" {
			r.jsonnet = append(r.jsonnet, name)
		} else {
			r.names = append(r.names, name)
		}
	}
	if len(r.jsonnet) == 0 {
		return r, nil
	}
	return r, &gap{
		problem: fmt.Sprintf("%s is Jsonnet, which armguard does not evaluate", a.repository.Show(r.jsonnet[0])),
		remedy:  "pipe the output of `argocd app manifests` to `armguard validate -`",
	}
}

// filesOfDirectory skips no folder whose name starts with a dot, and follows no link to a folder, as Argo CD does.
func (s *survey) filesOfDirectory(options *argoDirectory, dir string) ([]string, error) {
	key := fmt.Sprintf("%q %q %q %t %t", dir, options.Include, options.Exclude, options.Recurse, options.DisableExtensionFilter)
	return s.directories.Get(key, func() (names []string, err error) {
		names = s.repository.Below(dir, func(folder string) bool {
			resolved, _ := s.repository.Resolve(folder)
			return options.Recurse && resolved == folder
		})
		names = slices.DeleteFunc(names, func(name string) bool {
			isManifest := options.DisableExtensionFilter || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
			return !isManifest || s.IsExcluded(name)
		})
		if options.Include != "" || options.Exclude != "" {
			// The library can take exponential time.
			all := names
			names, err = runLimited(context.Background(), s.Limiter, s.repository.Show(dir), func(context.Context) []string { return options.selected(all, dir) })
		}
		return slices.DeleteFunc(names, func(name string) bool { return skipsRendering(s.repository.Text(name)) }), err
	})
}

// selected goes by patterns in which a star matches a slash too. One that does not compile matches nothing.
func (d *argoDirectory) selected(names []string, dir string) []string {
	include, includeErr := glob.Compile(d.Include)
	exclude, excludeErr := glob.Compile(d.Exclude)
	return slices.DeleteFunc(names, func(name string) bool {
		name = strings.TrimPrefix(name, dir+"/")
		isIncluded := d.Include == "" || includeErr == nil && include.Match(name)
		return !isIncluded || d.Exclude != "" && excludeErr == nil && exclude.Match(name)
	})
}

func skipsRendering(text []byte) bool {
	return bytes.Contains(text, []byte("+argocd:skip-file-rendering"))
}
