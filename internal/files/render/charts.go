package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/helm"
	"github.com/capz-armguard/armguard/internal/files/kustomize"
	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/files/mentions"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// chartRecipe renders a chart.
type chartRecipe struct {
	release helm.Release
	// defaults replace the chart's own values, and values go on top, the weakest first.
	defaults, values []layer
	patches          []types.Patch
	// isAlone is set if nothing installs the chart, so that its user is still to fill in what it leaves empty.
	isAlone bool
	// hasUnknownValues is set if some values are not in the repository. certain are those that they cannot replace.
	hasUnknownValues bool
	certain          map[string]any
	// hasOwnCapabilities is set if its deployer says which APIs the chart sees.
	hasOwnCapabilities bool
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
	result, err := helm.Render(view, release)
	if err != nil {
		return r.failed(root, view, err)
	}

	made := product{fillsVariables: true}
	if !r.isAlone {
		made.Namespace = release.Namespace
	}
	made.settingsFiles = slices.DeleteFunc(slices.Clone(view.Read()), func(name string) bool { return !isValuesFile(name) })
	objects, notYAML := objectsOf(result)
	if made.objects, err = r.patch(ctx, view, objects); err != nil {
		return r.failed(root, view, err)
	}
	if len(result.Failures) > 0 && !r.isAlone {
		made.doubt = "Helm would refuse this release, so its values are still to change"
	}
	switch {
	case len(result.Failures)+len(notYAML) > 0:
		made.leftOut = "a template fails"
	case len(result.Missing) > 0:
		made.leftOut = "a dependency is not in the repository"
	case r.hasUnknownValues:
		made.leftOut = lacksValues
	case r.hasOwnCapabilities:
		made.leftOut = "armguard does not apply its apiVersions and kubeVersion"
	}
	made.doubtOf = r.doubts(root, release, result)
	if r.mayConcernAzure(root.deployer, view) || hasAzureTemplate(result) {
		r.addGaps(&made, root, result, notYAML)
	} else {
		result.Failures = slices.DeleteFunc(result.Failures, func(failure helm.Failure) bool { return !failure.IsUnseen() })
		result.Missing = slices.DeleteFunc(result.Missing, func(d helm.Dependency) bool { return !namesAzure(d.Name) })
		r.addGaps(&made, root, result, nil)
	}
	return made
}

func objectsOf(result helm.Result) (objects []*Object, notYAML []helm.Failure) {
	for _, output := range result.Outputs {
		for _, chunk := range manifest.Split(manifest.File{Text: output.Text}) {
			documents, err := chunk.Parse()
			if err != nil && mentions.GroupThatIsRead(chunk.Text()) {
				notYAML = append(notYAML, helm.Failure{File: output.File, Cause: "does not give valid YAML"})
			}
			for _, document := range documents {
				objects = append(objects, newObject(document, len(documents) == 1))
			}
		}
	}
	return objects, slices.Compact(notYAML)
}

// patch applies Flux's post renderers.
func (r chartRecipe) patch(ctx context.Context, view *repo.View, objects []*Object) ([]*Object, error) {
	if len(r.patches) == 0 || len(objects) == 0 {
		return objects, nil
	}
	texts := make([][]byte, len(objects))
	for i, obj := range objects {
		texts[i] = obj.YAML
	}
	result, err := kustomize.PlanPatches(view, bytes.Join(texts, []byte("\n---\n")), r.patches).Build(ctx)
	patched := make([]*Object, len(result.Objects))
	for i, built := range result.Objects {
		patched[i] = builtObject(built)
	}
	return patched, err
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

func (r chartRecipe) addGaps(made *product, root *Root, result helm.Result, notYAML []helm.Failure) {
	s := root.survey
	for _, failure := range slices.Concat(result.Failures, notYAML) {
		made.Sources = append(made.Sources, r.sourceOfFailure(root, failure))
	}
	for _, missing := range result.Missing {
		g := &gap{
			path:    fieldpath.New("dependencies").Index(missing.Index),
			problem: fmt.Sprintf("its dependency %.100q is not in the repository", missing.Name),
			remedy:  fmt.Sprintf("run `%s` first", command("helm dependency build", s.repository.Show(path.Dir(missing.File)))),
		}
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
