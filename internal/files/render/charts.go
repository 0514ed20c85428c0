package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/helm"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// chartRecipe renders a chart.
type chartRecipe struct {
	release helm.Release
	// defaults replace the chart's own values, and values go on top, the weakest first.
	defaults, values []layer
	post             postRendering
	// isUpgraded is set if Helm upgrades the release, as for Flux. For Argo CD it renders a first installation each time.
	isUpgraded bool
	// isAlone is set if nothing installs the chart, so that its user is still to fill in what it leaves empty.
	isAlone bool
	// hasUnknownValues is set if some values are not in the repository. certain are those that they cannot replace.
	hasUnknownValues bool
	certain          map[string]any
}

const lacksValues = "some of its values are in a Secret, or not in the repository"

// standInName is short, since names are made from it and Azure limits their length.
const standInName = "demo"

func (s *survey) ownRelease(dir string) helm.Release {
	return helm.Release{Chart: dir, Name: standInName, Namespace: cmp.Or(s.Namespace, "default"), IsLenient: true}
}

// withTestValues falls back on the values that a chart keeps for chart-testing, if it does not render with its own.
func (s *survey) withTestValues(ctx context.Context, chart chartRecipe) []recipe {
	var recipes []recipe
	for _, name := range s.repository.Children(path.Join(chart.release.Chart, "ci")) {
		if strings.HasSuffix(name, "-values.yaml") && !s.IsExcluded(name) {
			tested := chart
			tested.values = []layer{{file: name}}
			recipes = append(recipes, tested)
		}
	}
	if len(recipes) == 0 || s.NoRender {
		return []recipe{chart}
	}
	strict := chart.release
	strict.IsLenient = false
	renders, _ := runLimited(ctx, s.Limiter, s.repository.Show(strict.Chart), func(context.Context) bool {
		result, err := helm.Render(s.repository.View(), strict)
		return err == nil && len(result.Failures) == 0
	})
	if renders {
		return []recipe{chart}
	}
	return recipes
}

func (r chartRecipe) render(ctx context.Context, root *Root, view *repo.View) product {
	release := r.release
	var valuesErr, defaultsErr error
	release.Values, valuesErr = mergeValues(view, r.values)
	if len(r.defaults) > 0 {
		release.Defaults, defaultsErr = mergeValues(view, r.defaults)
	}
	if err := cmp.Or(valuesErr, defaultsErr); err != nil {
		return r.failed(root, view, err)
	}
	out, err := r.run(ctx, view, release)
	isRefused := r.isRefused(root, release, out, err)
	if err == nil && r.isUpgraded && out.AsksRevision {
		installed := out
		release.IsUpgrade = true
		out, err = r.run(ctx, view, release)
		// The files do not say whether the release exists.
		isRefused = isRefused && r.isRefused(root, release, out, err)
		out.objects = withInstallOnly(out.objects, installed.objects, release.Namespace)
		out.Failures, out.unread = slices.Concat(out.Failures, installed.Failures), slices.Concat(out.unread, installed.unread)
	}
	chart := chartID{name: out.Name, version: out.Version}
	if err != nil {
		made := r.failed(root, view, err)
		made.chart, made.isFailure = chart, isRefused
		return made
	}

	made := product{fillsVariables: true, objects: out.objects, chart: chart, isFailure: isRefused}
	if !r.isAlone {
		made.Namespace = release.Namespace
	}
	made.settingsFiles = slices.DeleteFunc(slices.Clone(view.Read()), func(name string) bool { return !isValuesFile(name) })
	if len(out.Failures) > 0 && !r.isAlone {
		made.doubt = "Helm would refuse this release, so its values are still to change"
	}
	failures := slices.Concat(out.Failures, out.unread)
	if isRefused {
		failures = append(failures, out.notYAML...)
	}
	switch {
	case len(failures) > 0:
		made.leftOut = "a template fails"
	case len(out.Missing) > 0:
		lacking := &gap{problem: "a dependency is not in the repository"}
		lacking.explain(out.Missing[0].Remote)
		made.leftOut = lacking.problem
	case r.hasUnknownValues:
		made.leftOut = lacksValues
	}
	made.doubtOf = r.doubts(root, release, out.Result)
	if !r.mayConcernAzure(root.deployer, view) && !hasAzureTemplate(out.Result) {
		failures = slices.DeleteFunc(failures, func(failure helm.Failure) bool { return !failure.IsUnseen() })
		out.Missing = slices.DeleteFunc(out.Missing, func(d helm.Dependency) bool { return !namesAzure(d.Name) })
	}
	r.addGaps(&made, root, out.Result, failures)
	return made
}

// run renders the release once, and passes it through the deployer's own edits.
func (r chartRecipe) run(ctx context.Context, view *repo.View, release helm.Release) (chartOutput, error) {
	result, err := helm.Render(view, release)
	out := outputOf(result)
	if err == nil {
		out.objects, err = r.post.apply(ctx, view, out.objects)
	}
	return out, err
}

// isRefused reports whether Helm certainly fails on the release. err is that of the run.
func (r chartRecipe) isRefused(root *Root, release helm.Release, out chartOutput, err error) bool {
	if !r.hasKnownInput(root, release) {
		return false
	}
	if errors.Is(err, helm.ErrKubeVersion) {
		return true
	}
	isOurs := func(failure helm.Failure) bool { return failure.IsUnseen() || failure.Kind == helm.UnknownFunction }
	if out.LooksUp || out.AsksCapabilities || len(out.Missing) > 0 || slices.ContainsFunc(out.Failures, isOurs) {
		return false
	}
	return len(out.Failures)+len(out.notYAML) > 0
}

func (r chartRecipe) seeWhy(s *survey) string {
	return fmt.Sprintf("run `%s` with these values to see why", command("helm template", s.repository.Show(r.release.Chart)))
}

func (r chartRecipe) sourceOf(root *Root, g *gap) *Source {
	if root.deployer != nil {
		return g.on(root.deployer)
	}
	g.path = fieldpath.New("name")
	return g.in(root.survey, "Chart", root.entry)
}

func (r chartRecipe) addGaps(made *product, root *Root, result helm.Result, failures []helm.Failure) {
	s := root.survey
	for i, failure := range failures {
		if !slices.Contains(failures[:i], failure) {
			made.Sources = append(made.Sources, r.sourceOfFailure(root, failure))
		}
	}
	for _, missing := range result.Missing {
		g := &gap{
			path:    fieldpath.New("dependencies").Index(missing.Index),
			problem: fmt.Sprintf("its dependency %.100q is not in the repository", missing.Name),
			remedy:  fmt.Sprintf("run `%s` first", command("helm dependency build", s.repository.Show(path.Dir(missing.File)))),
		}
		g.explain(missing.Remote)
		made.Sources = append(made.Sources, g.in(s, "Chart", missing.File))
	}
	if r.hasUnknownValues {
		made.Sources = append(made.Sources, r.sourceOf(root, &gap{problem: lacksValues}))
	}
}

func (r chartRecipe) failed(root *Root, view *repo.View, cause error) product {
	for _, name := range helm.Files(view.Repository, r.release.Chart) {
		if helm.IsPart(r.release.Chart, name) {
			_, _ = view.Bytes(name) // The view records it, so it is not validated as a plain file.
		}
	}
	made := product{leftOut: cause.Error()}
	if r.mayConcernAzure(root.deployer, view) || r.failedForAzure(view, cause) {
		made.Sources = []*Source{r.sourceOf(root, &gap{problem: cause.Error(), remedy: r.seeWhy(root.survey)})}
	}
	for _, failure := range helm.Unseen(view.Repository, r.release.Chart) {
		made.Sources = append(made.Sources, r.sourceOfFailure(root, failure))
	}
	return made
}
