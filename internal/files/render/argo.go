package render

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capz-armguard/armguard/internal/files/appset"
	"github.com/capz-armguard/armguard/internal/files/helm"
	"github.com/capz-armguard/armguard/internal/files/kustomize"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

type argoSpec struct {
	Source         *argoSource
	Sources        []*argoSource
	SourceHydrator struct{ DrySource *argoSource }
	Destination    struct{ Server, Name, Namespace string }
}

type argoSource struct {
	RepoURL, TargetRevision string
	Path, Chart, Ref        string
	Helm                    *argoHelm
	Kustomize               *argoKustomize
	Directory               *argoDirectory
	Plugin                  *struct{}
}

type argoHelm struct {
	ReleaseName, Namespace  string
	APIVersions             []string
	KubeVersion             string
	ValueFiles              []string
	IgnoreMissingValueFiles bool
	Values                  string
	ValuesObject            map[string]any
	Parameters              []struct {
		Name, Value string
		ForceString bool
	}
	FileParameters []struct{ Path string }
}

type argoKustomize struct {
	Namespace, NamePrefix, NameSuffix string
	CommonLabels, CommonAnnotations   map[string]string
	Patches                           []types.Patch
	Components                        []string
}

type argoDirectory struct {
	Recurse          bool
	Include, Exclude string
}

func (a *argoSpec) sources() []*argoSource {
	written := a.Sources
	if len(written) == 0 {
		written = []*argoSource{cmp.Or(a.SourceHydrator.DrySource, a.Source)}
	}
	return slices.DeleteFunc(slices.Clone(written), func(source *argoSource) bool { return source == nil })
}

// application is the work on one Application.
type application struct {
	*survey
	argoSpec
	deployer *Object
}

func (s *survey) argoApplication(deployer *Object) deployment {
	var decoded struct{ Spec argoSpec }
	deployer.decode(&decoded)
	a := application{survey: s, argoSpec: decoded.Spec, deployer: deployer}
	d := deployment{destination: a.destination()}
	for _, source := range a.sources() {
		if source.Path == "" && source.Chart == "" {
			continue // It only has values for another.
		}
		at, g := s.locateArgoSource(deployer, source)
		dir := at.name
		switch {
		case g != nil:
			d.leaveOut(g)
		case source.Plugin != nil:
			d.gap = cmp.Or(d.gap, &gap{problem: needsPlugin, isQuiet: true})
			if s.hasAzureIn(dir) {
				d.gap = &gap{problem: needsPlugin, changedPrefixes: []string{dir + "/"}}
			}
		default:
			d.recipes = append(d.recipes, a.recipeFor(source, at))
		}
	}
	return d
}

const needsPlugin = "it needs a plugin, and armguard runs no program"

var credentialsInURL = regexp.MustCompile(`//[^/]*@`)

// destination names the cluster, unless that is Argo CD's own. It takes the address where that is known, since another
// Application may use it in place of the name.
func (a application) destination() string {
	cluster := a.Destination.Server
	if name := a.Destination.Name; name != "" {
		cluster = cmp.Or(a.registry.serverOf(name), name)
	}
	if cluster == appset.LocalName || strings.HasPrefix(cluster, appset.LocalServer) {
		return ""
	}
	return credentialsInURL.ReplaceAllString(strings.TrimRight(cluster, "/"), "//")
}

// recipeFor takes the tool that the source names, or else the one that the folder is for.
func (a application) recipeFor(source *argoSource, at location) recipe {
	dir := at.name
	isNamed := source.Helm != nil || source.Kustomize != nil || source.Directory != nil
	switch {
	case source.Helm != nil || !isNamed && a.repository.Is(path.Join(dir, helm.ChartFile), repo.File):
		return a.chart(cmp.Or(source.Helm, &argoHelm{}), at)
	case source.Kustomize != nil || !isNamed && kustomize.FileIn(a.repository, dir) != "":
		k := cmp.Or(source.Kustomize, &argoKustomize{})
		return kustomizeRecipe{dir: dir, namespace: a.Destination.Namespace, edits: kustomize.Edits{
			Namespace:   k.Namespace,
			NamePrefix:  k.NamePrefix,
			NameSuffix:  k.NameSuffix,
			Labels:      k.CommonLabels,
			Annotations: k.CommonAnnotations,
			Patches:     k.Patches,
			Components:  k.Components,
		}}
	}
	options := cmp.Or(source.Directory, &argoDirectory{})
	return filesRecipe{names: a.manifestsIn(dir, options), namespace: a.Destination.Namespace, dir: dir, isRecursive: options.Recurse}
}

func (a application) manifestsIn(dir string, options *argoDirectory) []string {
	// In Argo CD's patterns a star matches a slash too.
	matches := func(pattern, name string) bool {
		flat := strings.NewReplacer("/", "\x00")
		return doublestar.MatchUnvalidated(flat.Replace(pattern), flat.Replace(strings.TrimPrefix(name, dir+"/")))
	}
	names := a.repository.Below(dir, func(folder string) bool { return options.Recurse && !strings.HasPrefix(path.Base(folder), ".") })
	return slices.DeleteFunc(names, func(name string) bool {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
		isSelected := matches(cmp.Or(options.Include, "*"), name) && !matches(options.Exclude, name)
		return !isManifest || !isSelected || a.IsExcluded(name) || anyFile(a.repository, []string{name}, skipsRendering)
	})
}

func skipsRendering(text []byte) bool {
	return bytes.Contains(text, []byte("+argocd:skip-file-rendering"))
}

func (a application) chart(options *argoHelm, at location) recipe {
	dir := at.name
	r := chartRecipe{certain: map[string]any{"inline": options.ValuesObject}, hasUnknownValues: len(options.FileParameters) > 0}
	r.release = helm.Release{
		Chart:       dir,
		Name:        cmp.Or(options.ReleaseName, a.deployer.name()),
		Namespace:   cmp.Or(options.Namespace, a.Destination.Namespace, "default"),
		APIVersions: options.APIVersions,
		KubeVersion: options.KubeVersion,
	}
	for _, written := range options.ValueFiles {
		if file := a.valueFile(written, at); file != "" {
			r.values = append(r.values, layer{file: file})
		} else if !options.IgnoreMissingValueFiles || strings.ContainsAny(written, "$:*?[") {
			r.hasUnknownValues = true
		}
	}
	// Argo CD takes only one of these two.
	if options.ValuesObject != nil {
		r.values = append(r.values, layer{values: options.ValuesObject})
	} else {
		r.values = append(r.values, layer{yaml: options.Values})
	}
	for _, parameter := range options.Parameters {
		r.certain[parameter.Name] = parameter.Value
		value := parameter.Value
		// To Helm a comma starts the next assignment, except in a list such as {a,b}.
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(value, ",", `\,`)
		}
		assignment := parameter.Name + "=" + value
		if parameter.ForceString {
			r.values = append(r.values, layer{textAssignment: assignment})
		} else {
			r.values = append(r.values, layer{assignment: assignment})
		}
	}
	r.release.IsLenient = r.hasUnknownValues
	return r
}

// valueFile finds a path that starts at the chart, at the repository's root, or at "$NAME" of another source.
func (a application) valueFile(written string, chart location) string {
	name, kind := a.repository.Resolve(path.Join(chart.name, written))
	if path.IsAbs(written) {
		name, kind = chart.find(written)
	}
	for _, source := range a.sources() {
		if rest, isRef := strings.CutPrefix(written, "$"+source.Ref+"/"); isRef {
			at, _ := a.locateInArgoRepository(a.deployer, source.RepoURL, source.TargetRevision, rest) // With a gap it is missing.
			name, kind = at.name, at.kind
		}
	}
	if kind != repo.File {
		return ""
	}
	return name
}
