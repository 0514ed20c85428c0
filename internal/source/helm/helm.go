// Package helm renders a chart with Helm's own library, from one repository and nothing else.
package helm

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/capz-armguard/armguard/internal/source/nested"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// Release is one installation of a chart.
type Release struct {
	// Chart is a folder or an archive of the repository.
	Chart           string
	Name, Namespace string
	// Defaults take the place of the chart's own values, if they are not nil. Values go on top.
	Defaults, Values map[string]any
	// APIVersions and KubeVersion, if set, are as for `helm template`, and take the place of a management cluster's.
	APIVersions []string
	KubeVersion string
	// Artifact is the repository as Flux has it. It is nil if every file counts.
	Artifact *repo.Repository
	// Build, if set, takes the place of what follows a plus in the chart's version.
	Build string
	// IsUpgrade renders it as for a release that exists.
	IsUpgrade bool
	// IsLenient lets `required` and `fail` pass.
	IsLenient bool
	// Blank, if set, is written for every empty text among the values.
	Blank string
}

// Output is the text of one template.
type Output struct {
	// Manifests are its documents, cut where Helm cuts them.
	Manifests [][]byte
	// File is its name in the repository, or that of the Chart.yaml for a template in an archive.
	File string
}

// Result is what a chart gives.
type Result struct {
	// Name and Version are those of its Chart.yaml.
	Name, Version string
	// Outputs are sorted by template.
	Outputs  []Output
	Failures []Failure
	Missing  []Dependency
	// IsLibrary is set if it only has templates for other charts to include.
	IsLibrary bool
	// LooksUp is set if the chart may ask the cluster, which answers nothing here.
	LooksUp bool
	// AsksCapabilities is set if it may depend on the cluster's APIs or version, and the release does not give both.
	AsksCapabilities bool
	// AsksRevision is set if an upgrade may give other objects than the first installation.
	AsksRevision bool

	templates templateTexts
	// chart is nil unless its dependencies have been worked out. given are the release's values.
	chart       *chart.Chart
	given       map[string]any
	schemaFiles map[string]string
}

// maxFailures is how many templates are left out before the chart is given up.
const maxFailures = 20

// ErrTemplates is for a chart of which not even a part can be rendered. The result still has its failures.
var ErrTemplates = errors.New("its templates fail")

// Render renders every template that it can. It cannot be interrupted. Its errors quote nothing from the files.
func Render(view *repo.View, release Release) (Result, error) {
	l := &loading{view: view.Within(release.Artifact), dirs: map[*chart.Metadata]string{}}
	loaded, err := l.load(release.Chart, 0)
	if err != nil {
		return Result{}, err
	}
	if release.Build != "" {
		version, _, _ := strings.Cut(loaded.Metadata.Version, "+")
		loaded.Metadata.Version = version + "+" + release.Build
	}
	if len(l.missing) > 0 {
		addStandIns(loaded)
	}
	if release.Defaults != nil {
		loaded.Values = release.Defaults
	}
	r := rendering{chart: loaded, release: release, files: l.filesOf(loaded, release.Chart)}
	result := Result{Name: loaded.Name(), Version: loaded.Metadata.Version, Missing: l.missing, IsLibrary: loaded.Metadata.Type == libraryType}
	result.templates, result.schemaFiles = textsOf(loaded), l.schemaFilesOf(loaded, release.Chart)
	if r.capabilities, err = capabilitiesFor(release, loaded); err != nil {
		return result, err
	}
	if err := chartutil.ProcessDependencies(loaded, release.Values); err != nil {
		return result, errors.New("its dependencies do not fit its values")
	}
	dropNullDefaults(loaded, release.Values)
	result.chart, result.given = loaded, release.Values

	r.valuesText = fmt.Append(nil, release.Values, loaded.Values)
	result.LooksUp = r.mentions(lookUp.Match)
	result.AsksRevision = r.mentions(anyOf("IsInstall", "IsUpgrade", ".Revision", `"Revision"`))
	result.AsksCapabilities = (len(release.APIVersions) == 0 || release.KubeVersion == "") && r.mentions(anyOf("Capabilities"))
	texts, failures, err := r.renderWithoutFailing()
	maps.DeleteFunc(texts, func(name, _ string) bool { return path.Base(name) == notesFile })
	result.Failures = slices.Concat(l.unseen, r.dropMisencoded(texts, len(failures) > 0), failures)
	if err != nil {
		return result, ErrTemplates
	}

	var again map[string]string
	if r.mentions(random.Match) {
		again, _ = r.render() // Without a second text, nothing counts as random.
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		result.Outputs = append(result.Outputs, Output{File: r.fileOf(name), Manifests: split(withoutRandom(texts[name], again[name]))})
	}
	return result, nil
}

type rendering struct {
	chart        *chart.Chart
	release      Release
	files        map[*common.File]string
	capabilities *common.Capabilities
	// valuesText is searched too, since a chart may pass a value to `tpl`.
	valuesText []byte
}

var (
	lookUp = regexp.MustCompile(`\blookup\s+["$(.]`)
	random = regexp.MustCompile(`\b(rand[A-Z]\w+|uuidv4|now|shuffle)\b`)
)

func anyOf(words ...string) func([]byte) bool {
	return func(text []byte) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	}
}

func (r rendering) mentions(test func(text []byte) bool) bool {
	for template := range r.files {
		if test(template.Data) {
			return true
		}
	}
	return test(r.valuesText)
}

func (r rendering) render() (map[string]string, error) {
	options := common.ReleaseOptions{Name: r.release.Name, Namespace: r.release.Namespace, Revision: 1, IsInstall: true}
	if r.release.IsUpgrade {
		options.Revision, options.IsInstall, options.IsUpgrade = 2, false, true
	}
	// The library's own check of the schema would fetch whatever that refers to.
	values, err := util.ToRenderValuesWithSchemaValidation(r.chart, r.release.Values, options, r.capabilities, true)
	if err != nil {
		return nil, err
	}
	if r.release.Blank != "" {
		merged := values["Values"].(common.Values).AsMap()
		filled := nested.Rewrite(merged, func(_ string, part any) (any, bool) { return r.release.Blank, part == "" })
		values["Values"] = common.Values(filled.(map[string]any))
	}
	return engine.Engine{LintMode: r.release.IsLenient, CustomTemplateFuncs: newerFunctions}.Render(r.chart, values)
}

// renderWithoutFailing drops each template that fails, since Helm stops at the first.
func (r rendering) renderWithoutFailing() (map[string]string, []Failure, error) {
	var failures []Failure
	for {
		texts, err := r.render()
		if err == nil || len(failures) == maxFailures {
			return texts, failures, err
		}
		failure, isDropped := r.dropFailed(err)
		if !isDropped {
			return nil, failures, err
		}
		failures = append(failures, failure)
	}
}

func (r rendering) eachTemplate(visit func(template *common.File, name string)) {
	eachChart(r.chart, func(c *chart.Chart) {
		for _, template := range c.Templates {
			visit(template, path.Join(c.ChartFullPath(), template.Name))
		}
	})
}

func (r rendering) fileOf(wanted string) (file string) {
	r.eachTemplate(func(template *common.File, name string) {
		if name == wanted {
			file = r.files[template]
		}
	})
	return file
}
