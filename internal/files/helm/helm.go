// Package helm renders a chart with Helm's own library, from one repository and nothing else.
//
// A chart's values.schema.json is not applied, since the library would fetch whatever it refers to.
package helm

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/capz-armguard/armguard/internal/files/repo"
)

// Release is one installation of a chart.
type Release struct {
	// Chart is a folder or an archive of the repository.
	Chart           string
	Name, Namespace string
	// Defaults take the place of the chart's own values, if they are not nil. Values go on top.
	Defaults, Values map[string]any
	// IsLenient lets `required` and `fail` pass.
	IsLenient bool
	// Blank, if set, is written for every empty text among the values.
	Blank string
}

// Output is the text of one template.
type Output struct {
	Text []byte
	// File is its name in the repository, or that of the Chart.yaml for a template in an archive.
	File string
}

// Result is what a chart gives.
type Result struct {
	// Outputs are sorted by template.
	Outputs  []Output
	Failures []Failure
	Missing  []Dependency
	// Templates are the texts of all its templates, also of those in archives.
	Templates [][]byte
	// LooksUp is set if the chart may ask the cluster, which answers nothing here.
	LooksUp bool
}

// maxFailures is how many templates are left out before the chart is given up.
const maxFailures = 20

// Render renders every template that it can. It cannot be interrupted. Its errors quote nothing from the files.
func Render(view *repo.View, release Release) (Result, error) {
	l := &loading{view: view, dirs: map[*chart.Metadata]string{}}
	loaded, err := l.load(release.Chart, 0)
	if err != nil {
		return Result{}, err
	}
	if len(l.missing) > 0 {
		addStandIns(loaded)
	}
	if release.Defaults != nil {
		loaded.Values = release.Defaults
	}
	r := rendering{chart: loaded, release: release, files: l.filesOf(loaded, release.Chart)}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, release.Values); err != nil {
		return Result{}, errors.New("its dependencies do not fit its values")
	}

	result := Result{Missing: l.missing, LooksUp: r.mentions(lookUp)}
	for template := range r.files {
		result.Templates = append(result.Templates, template.Data)
	}
	texts, failures, err := r.renderWithoutFailing()
	maps.DeleteFunc(texts, func(name, _ string) bool { return path.Base(name) == "NOTES.txt" })
	result.Failures = slices.Concat(l.unseen, r.dropMisencoded(texts, len(failures) > 0), failures)
	if err != nil {
		return result, errors.New("its templates fail")
	}

	var again map[string]string
	if r.mentions(random) {
		again, _ = r.render() // Without a second text, nothing counts as random.
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		result.Outputs = append(result.Outputs, Output{File: r.fileOf(name), Text: withoutRandom(texts[name], again[name])})
	}
	return result, nil
}

type rendering struct {
	chart   *chart.Chart
	release Release
	files   map[*chart.File]string
}

var (
	lookUp = regexp.MustCompile(`\blookup\s+"`)
	random = regexp.MustCompile(`\b(rand[A-Z]\w+|uuidv4|now|shuffle)\b`)
)

func (r rendering) mentions(function *regexp.Regexp) bool {
	for template := range r.files {
		if function.Match(template.Data) {
			return true
		}
	}
	return false
}

func (r rendering) render() (map[string]string, error) {
	options := chartutil.ReleaseOptions{Name: r.release.Name, Namespace: r.release.Namespace, Revision: 1, IsInstall: true}
	values, err := chartutil.ToRenderValuesWithSchemaValidation(r.chart, r.release.Values, options, capabilities(), true)
	if err != nil {
		return nil, err
	}
	if r.release.Blank != "" {
		merged := values["Values"].(chartutil.Values).AsMap()
		values["Values"] = chartutil.Values(filled(merged, r.release.Blank).(map[string]any))
	}
	return engine.Engine{LintMode: r.release.IsLenient}.Render(r.chart, values)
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

// filled returns a copy of a value, with a text for each one that is empty.
func filled(value any, text string) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, child := range value {
			fields[name] = filled(child, text)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = filled(item, text)
		}
		return items
	case string:
		if value == "" {
			return text
		}
	}
	return value
}

func (r rendering) eachTemplate(visit func(c *chart.Chart, index int, name string)) {
	eachChart(r.chart, func(c *chart.Chart) {
		for i, template := range c.Templates {
			visit(c, i, path.Join(c.ChartFullPath(), template.Name))
		}
	})
}

func (r rendering) fileOf(wanted string) (file string) {
	r.eachTemplate(func(c *chart.Chart, index int, name string) {
		if name == wanted {
			file = r.files[c.Templates[index]]
		}
	})
	return file
}
