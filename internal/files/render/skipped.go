package render

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/files/kustomize"
	"github.com/capz-armguard/armguard/internal/files/manifest"
)

// skippedFiles returns the files that a deployer reads in a root's folder, and armguard does not.
func (r *Root) skippedFiles() []string {
	var dir string
	var isRecursive bool
	isOfArgo := r.deployer.kind.GroupKind() == argoApplication
	switch recipe := r.recipe.(type) {
	case chartRecipe:
		dir = recipe.release.Chart
	case kustomizeRecipe:
		dir = recipe.dir
		isRecursive = kustomize.FileIn(r.survey.repository, dir) == ""
	case filesRecipe:
		dir, isRecursive = recipe.dir, recipe.isRecursive
	}
	if dir == "" || !isOfArgo && !isRecursive {
		return nil
	}
	_, isPlain := r.recipe.(filesRecipe)
	names := r.survey.repository.Below(dir, func(folder string) bool { return isRecursive && !r.survey.IsExcluded(folder) })
	return slices.DeleteFunc(names, func(name string) bool {
		below := "/" + strings.TrimPrefix(name, dir+"/")
		switch {
		case r.survey.IsExcluded(name):
			return true
		case isOfArgo && strings.HasPrefix(below, "/.argocd-source"), isPlain && path.Ext(name) == ".jsonnet":
			return false
		}
		isHidden := isRecursive && strings.Contains(below, "/.") && manifest.IsWanted(name) && !slices.Contains(r.read, name)
		return !isHidden || !anyFile(r.survey.repository, []string{name}, isManifestThatMatters)
	})
}

func isManifestThatMatters(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion")) && mayMatter(text)
}
