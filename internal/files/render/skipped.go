package render

import (
	"bytes"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/files/kustomize"
	"github.com/capz-armguard/armguard/internal/files/manifest"
)

// skippedFiles returns the files that Flux reads in a folder without a kustomization, and armguard does not.
func (r *Root) skippedFiles() []string {
	recipe, isKustomization := r.recipe.(kustomizeRecipe)
	if !isKustomization || kustomize.FileIn(r.survey.repository, recipe.dir) != "" {
		return nil
	}
	names := r.survey.repository.Below(recipe.dir, func(folder string) bool { return !r.survey.IsExcluded(folder) })
	return slices.DeleteFunc(names, func(name string) bool {
		isHidden := strings.Contains("/"+strings.TrimPrefix(name, recipe.dir+"/"), "/.") && manifest.IsWanted(name) && !slices.Contains(r.read, name)
		return !isHidden || r.survey.IsExcluded(name) || !anyFile(r.survey.repository, []string{name}, isManifestThatMatters)
	})
}

func isManifestThatMatters(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion")) && mayMatter(text)
}
