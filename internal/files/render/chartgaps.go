package render

import (
	"errors"
	"path"
	"slices"

	"github.com/capz-armguard/armguard/internal/files/helm"
	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/files/mentions"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// This file says what of a chart was not rendered.

// hasAzureTemplate reports whether a template, under any name and also in an archive, mentions an Azure object.
func hasAzureTemplate(result helm.Result) bool {
	return slices.ContainsFunc(result.Templates, mentions.AzureObject)
}

// failedForAzure is hasAzureTemplate for a chart that was not rendered at all. What cannot be unpacked may be about anything.
func (r chartRecipe) failedForAzure(view *repo.View, cause error) bool {
	templates := slices.DeleteFunc(slices.Clone(view.Read()), func(name string) bool { return !helm.IsTemplate(r.release.Chart, name) })
	return errors.Is(cause, helm.ErrArchive) || anyFile(view.Repository, templates, mentions.AzureObject)
}

// sourceOfFailure also makes a template unreadable input, like a manifest that does not parse, if no Helm can read it.
func (r chartRecipe) sourceOfFailure(root *Root, failure helm.Failure) *Source {
	s := root.survey
	problem := "this template " + failure.Cause
	if path.Base(failure.File) == helm.ChartFile {
		problem = "a template in one of its archives " + failure.Cause
	}
	source := r.sourceOf(root, &gap{problem: problem, remedy: r.seeWhy(s)})
	source.Object = nil
	source.Path = nil
	source.Detail = failure.File
	file := manifest.File{Name: s.repository.Show(failure.File)}
	source.Origin = file.LineOrigin(failure.Line)
	if failure.Kind == helm.Malformed || failure.Kind == helm.Inaccessible && !s.wasTriedAsInput(r.release.Chart, failure.File) {
		source.Origin = file.UnreadableOrigin(failure.Line, problem)
	}
	return source
}

// wasTriedAsInput is true of what the search of the input's folders has reported already, if it cannot be read.
func (s *survey) wasTriedAsInput(chart, name string) bool {
	_, isChartInInput := s.input[path.Join(chart, helm.ChartFile)]
	return isChartInInput && len(s.input) > 1 && (manifest.IsWanted(name) || s.repository.Is(name, repo.Folder))
}
