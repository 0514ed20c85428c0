package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/capz-armguard/armguard/internal/source/helm"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file gives a chart the values that Argo CD would.

type argoHelm struct {
	ReleaseName, Namespace  string
	APIVersions             []string
	KubeVersion             string
	ValueFiles              []string
	IgnoreMissingValueFiles bool
	Values                  string
	ValuesObject            map[string]any
	Parameters              []argoParameter
	FileParameters          []struct{ Name, Path string }

	Version                                                    string
	PassCredentials, SkipCrds, SkipTests, SkipSchemaValidation bool
}

type argoParameter struct {
	Name, Value string
	ForceString bool
}

func (a application) chart(source *argoSource, at location) recipe {
	options := cmp.Or(source.Helm, &argoHelm{})
	r := chartRecipe{certain: map[string]any{"inline": options.ValuesObject}}
	r.schema = schemaUseOf(options.SkipSchemaValidation, options.SkipSchemaValidation)
	r.release = helm.Release{
		Chart:       at.name,
		Name:        cmp.Or(options.ReleaseName, a.deployer.name()),
		Namespace:   cmp.Or(options.Namespace, a.Destination.Namespace, "default"),
		APIVersions: options.APIVersions,
		KubeVersion: options.KubeVersion,
	}
	files := chartFiles{application: a, source: source, chart: at}
	for _, name := range files.valueFiles(options) {
		r.values = append(r.values, layer{file: name})
	}
	// Argo CD takes only one of these two.
	if options.ValuesObject != nil {
		r.values = append(r.values, layer{values: options.ValuesObject})
	} else {
		r.values = append(r.values, layer{yaml: options.Values})
	}
	// Helm applies all of --set, then --set-string, and then --set-file.
	var texts []layer
	for _, parameter := range options.Parameters {
		value := a.expand(parameter.Value, source)
		r.certain[parameter.Name] = value
		if assignment := parameter.Name + "=" + withEscapedCommas(value); parameter.ForceString {
			texts = append(texts, layer{textAssignment: assignment})
		} else {
			r.values = append(r.values, layer{assignment: assignment})
		}
	}
	r.values = append(r.values, texts...)
	for _, parameter := range options.FileParameters {
		for _, name := range files.find(parameter.Path, false, false) {
			r.values = append(r.values, layer{fileAssignment: fileAssignment{key: parameter.Name, file: name}})
		}
	}
	r.hasUnknownValues, r.missingFile = files.areIncomplete || files.failure != nil, files.failure
	r.release.IsLenient = r.hasUnknownValues
	return r
}

// withEscapedCommas is for Helm, to which a comma starts the next assignment, except in a list such as {a,b}.
func withEscapedCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}

// chartFiles finds the files that a source names for its chart.
type chartFiles struct {
	application
	source *argoSource
	chart  location

	// areIncomplete is set once one may exist that is not at hand, and failure once one is certainly missing.
	areIncomplete bool
	failure       *gap
}

// valueFiles returns each once. A file that is named keeps its own place, whichever pattern matches it too.
func (f *chartFiles) valueFiles(options *argoHelm) []string {
	found := make([][]string, len(options.ValueFiles))
	var named []string
	for i, written := range options.ValueFiles {
		found[i] = f.find(written, isPattern(written), options.IgnoreMissingValueFiles)
		if !isPattern(written) {
			named = append(named, found[i]...)
		}
	}
	for i, written := range options.ValueFiles {
		if isPattern(written) {
			found[i] = slices.DeleteFunc(found[i], func(name string) bool { return slices.Contains(named, name) })
		}
	}
	return unique(found...)
}

func isPattern(written string) bool { return strings.ContainsAny(written, "*?[") }

// hasOpenPart reports whether a text has a variable that is not filled in.
func hasOpenPart(written string) bool { return strings.Contains(written, "${") }

var urlScheme = regexp.MustCompile(`^[A-Za-z][\w+.-]*:`)

// find returns the files for a path that starts at the chart, at the top of its source, or at "$NAME" of another source.
func (f *chartFiles) find(written string, isPattern, mayBeMissing bool) []string {
	ref, rest := f.startOf(written)
	rest = f.expand(rest, f.source)
	if hasOpenPart(rest) || urlScheme.MatchString(rest) {
		f.areIncomplete = true
		return nil
	}
	at, isAtHand := f.chart, true
	if ref != nil {
		at, isAtHand = f.locateRef(ref, rest)
	}
	if !isAtHand {
		f.areIncomplete = true
		return nil
	}

	fixed, pattern := rest, ""
	if isPattern {
		fixed, pattern = doublestar.SplitPattern(rest)
	}
	if ref != nil || path.IsAbs(rest) {
		fixed = cmp.Or(at.at(fixed).name, path.Join(at.top, fixed))
	} else {
		fixed = path.Join(at.name, fixed)
	}
	names, err := f.matchingFiles(fixed, pattern)
	problem := fmt.Sprintf("its source has no file %.200q for its chart's values", written)
	switch g := at.lacks(fixed, problem, "add the file, or correct the path"); {
	case len(names) > 0 && !isPattern:
	case err != nil, f.repository.MayLack(fixed), len(names) == 0 && !mayBeMissing && !g.isFailure:
		f.areIncomplete = true
	case len(names) == 0 && !mayBeMissing:
		f.failure = cmp.Or(f.failure, g)
	}
	return names
}

// locateRef finds a source that has only values. Unless something shows that it is at hand, a file that is missing
// here may well be there.
func (f *chartFiles) locateRef(ref *argoSource, written string) (at location, isAtHand bool) {
	if f.source.Chart == "" && ref.RepoURL == f.source.RepoURL && cmp.Or(ref.TargetRevision, "HEAD") == cmp.Or(f.source.TargetRevision, "HEAD") {
		return f.chart, true
	}
	if isPattern(written) {
		written, _ = doublestar.SplitPattern(written)
	}
	at, g := f.locateDeepest(f.deployer, ref.RepoURL, ref.TargetRevision, path.Join(".", written))
	return at, g == nil && at.showsSource()
}

// matchingFiles returns a file, or with a pattern those below a folder: folder by folder, each before those inside it.
func (s *survey) matchingFiles(fixed, pattern string) ([]string, error) {
	resolved, kind := s.repository.Resolve(fixed)
	switch {
	case pattern == "" && kind == repo.File:
		return []string{resolved}, nil
	case pattern == "" || kind != repo.Folder:
		return nil, nil
	}
	isDeep := strings.Contains(pattern, "/") || strings.Contains(pattern, "**")
	// The library can take exponential time.
	names, err := runLimited(context.Background(), s.Limiter, s.repository.Show(resolved), func(context.Context) []string {
		return slices.DeleteFunc(s.repository.Below(resolved, func(string) bool { return isDeep }), func(name string) bool {
			return !doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(name, resolved+"/"))
		})
	})
	slices.SortStableFunc(names, func(a, b string) int {
		folderOf := func(name string) []string { return strings.Split(path.Dir("/"+name), "/") }
		return slices.Compare(folderOf(a), folderOf(b))
	})
	return names, err
}
