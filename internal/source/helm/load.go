package helm

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// ChartFile is what makes a folder a chart.
const ChartFile = "Chart.yaml"

const (
	// maxChartSize is Helm's own limit on an archive.
	maxChartSize = 100 << 20
	// maxNesting ends a cycle of charts that depend on each other.
	maxNesting = 8
)

// loading is the work of reading one chart and those below it.
type loading struct {
	view *repo.View
	size int
	// dirs are the folders of the charts that are not packed.
	dirs    map[*chart.Metadata]string
	missing []Dependency
	unseen  []Failure
}

// Dependency is a chart that another one declares, and that the repository does not have.
type Dependency struct {
	Name string
	// File is the Chart.yaml, and Index the place in its list.
	File  string
	Index int
	// Remote says why one from a Helm repository or a registry is not at hand.
	Remote error
}

// Files returns the files that Helm would pack for a chart, which leaves out those of its dependencies elsewhere.
func Files(repository *repo.Repository, dir string) []string {
	isIgnored := ignoreRules(repository, dir)
	names := repository.Below(dir, func(folder string) bool { return !isIgnored(folder, true) })
	return slices.DeleteFunc(names, func(name string) bool { return isIgnored(name, false) })
}

// IsPart reports whether a file below a chart's folder is there for the chart. One at the root of a repository has much
// else beside it.
func IsPart(dir, name string) bool {
	top, _, isNested := strings.Cut(strings.TrimPrefix(name, dir+"/"), "/")
	if isNested {
		return slices.Contains([]string{"templates", "charts", "crds", "ci", "tests", "files"}, top)
	}
	return strings.HasPrefix(top, "Chart.") || strings.HasPrefix(top, "values")
}

func (l *loading) load(dir string, nesting int) (*chart.Chart, error) {
	var files []*archive.BufferedFile
	if l.view.Is(dir, repo.File) {
		content, err := l.view.Bytes(dir)
		if err != nil {
			return nil, err
		}
		packed, err := loader.LoadArchive(bytes.NewReader(content))
		if err != nil {
			return nil, ErrArchive
		}
		return packed, nil
	}
	unseen := Unseen(l.view.Repository, dir)
	l.unseen = append(l.unseen, unseen...)
	for _, name := range Files(l.view.Repository, dir) {
		if slices.ContainsFunc(unseen, func(failure Failure) bool { return failure.File == name }) {
			continue
		}
		read := l.view.Repository.Bytes // A file that the view has not recorded is validated as a plain one.
		if IsPart(dir, name) {
			read = l.view.Bytes
		}
		content, err := read(name)
		if err != nil {
			return nil, err
		}
		l.size += len(content)
		if l.size > maxChartSize {
			return nil, fmt.Errorf("it is larger than %d MiB", maxChartSize>>20)
		}
		files = append(files, &archive.BufferedFile{Name: strings.TrimPrefix(name, dir+"/"), Data: bytes.TrimPrefix(content, []byte("\uFEFF"))})
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, whyNotLoaded(files)
	}
	l.dirs[loaded.Metadata] = dir
	return loaded, l.addDependencies(loaded, dir, nesting)
}

// ErrArchive is for a packed chart that is damaged, or past Helm's limits on size.
var ErrArchive = errors.New("Helm cannot load an archive that it is made of") //nolint:staticcheck // It starts with a name.

// whyNotLoaded stands for the library's message, which may quote a value.
func whyNotLoaded(files []*archive.BufferedFile) error {
	for _, file := range files {
		if path.Base(path.Dir(file.Name)) != "charts" || path.Ext(file.Name) != ".tgz" {
			continue
		}
		if _, err := loader.LoadArchive(bytes.NewReader(file.Data)); err != nil {
			return ErrArchive
		}
	}
	return errors.New("Helm cannot load its Chart.yaml, its values or a chart inside it") //nolint:staticcheck // It starts with a name.
}

// addDependencies does what `helm dependency build` would for those that are at hand.
func (l *loading) addDependencies(parent *chart.Chart, dir string, nesting int) error {
	for i, dependency := range parent.Metadata.Dependencies {
		if isInside(parent, dependency) {
			continue
		}
		folder, remoteErr := l.findDependency(parent, dir, dependency)
		if folder == "" || nesting == maxNesting {
			l.missing = append(l.missing, Dependency{Name: dependency.Name, File: path.Join(dir, ChartFile), Index: i, Remote: remoteErr})
			continue
		}
		loaded, err := l.load(folder, nesting+1)
		if err != nil {
			return err
		}
		parent.AddDependency(loaded)
	}
	return nil
}

// eachChart visits a chart and all below it.
func eachChart(c *chart.Chart, visit func(*chart.Chart)) {
	visit(c)
	for _, dependency := range c.Dependencies() {
		eachChart(dependency, visit)
	}
}

// filesOf finds the templates in the repository. An alias copies a chart, but shares its templates.
func (l *loading) filesOf(root *chart.Chart, rootDir string) map[*common.File]string {
	files := map[*common.File]string{}
	eachChart(root, func(c *chart.Chart) {
		if _, isKnown := l.dirs[c.Metadata]; !isKnown && c.Parent() != nil {
			l.dirs[c.Metadata] = path.Join(l.dirs[c.Parent().Metadata], "charts", c.Name())
		}
		for _, template := range c.Templates {
			files[template] = path.Join(l.dirs[c.Metadata], template.Name)
			if !l.view.Is(files[template], repo.File) {
				files[template] = path.Join(rootDir, ChartFile)
			}
		}
	})
	return files
}
