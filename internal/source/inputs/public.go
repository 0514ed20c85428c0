package inputs

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/plan"
)

// AppliedBy is the field of a Content that says what applies the object.
const AppliedBy = "appliedBy"

var (
	// settings are the fields that say what is deployed, from where, to where and how.
	settings = sets.New(
		AppliedBy, "apiVersion", "kind", "name", "namespace", "finalizers", "project", "server",
		"url", "repoURL", "repo", "repository", "path", "chart", "resources", "bases", "components", "valueFiles", "valuesFiles", "valuesFile",
		"version", "targetRevision", "revision", "branch", "tag", "semver", "commit", "digest", "ref",
		"releaseName", "targetNamespace", "storageNamespace", "namePrefix", "nameSuffix", "valuesKey", "targetPath",
		"prune", "force", "suspend", "deletionPolicy", "selfHeal", "syncOptions", "recurse", "include", "exclude",
		"apiVersions", "kubeVersion", "preserveResourcesOnDeletion", "applicationsSync", "class", "replicas",
	)
	// freeForm are the fields below which users choose the keys, so that no name tells what a value is.
	freeForm = sets.New(
		"values", "valuesObject", "valuesInline", "value", "substitute", "elements", "data", "stringData", "labels", "annotations",
		"commonLabels", "commonAnnotations", "plugin", "input", "import-values", "variables",
	)
)

// IsSetting reports whether a field of a deployer, a source, a kustomization or a Chart.yaml is known to hold no secret.
func IsSetting(path *fieldpath.Path) bool {
	steps := slices.DeleteFunc(path.Steps(), func(step fieldpath.Step) bool { return step.Kind == fieldpath.ListItem })
	isFreeForm := slices.ContainsFunc(steps, func(step fieldpath.Step) bool { return freeForm.Has(step.Name) })
	return !isFreeForm && len(steps) > 0 && settings.Has(steps[len(steps)-1].Name)
}

// IsType picks the fields that say what an object is, and what applies it.
func IsType(path *fieldpath.Path) bool {
	return slices.Contains([]string{"apiVersion", "kind", AppliedBy}, path.String())
}

var (
	userInfo = regexp.MustCompile(`(//).*@|^[^/]*:[^/]*@`)
	// token matches a part of a URL's path that may be one. Some registries take it there.
	token = regexp.MustCompile(`/[\w-]*[A-Za-z0-9]{16}[\w-]*`)
)

// WithoutCredentials keeps of an address the place, and the revision that its query names.
func WithoutCredentials(text string) string {
	if strings.Contains(text, "\n") {
		return plan.Hidden
	}
	place, query, _ := strings.Cut(userInfo.ReplaceAllString(text, "$1"), "?")
	if scheme, rest, isURL := strings.Cut(place, "://"); isURL {
		place = scheme + "://" + token.ReplaceAllString(rest, "/"+plan.Hidden)
	}
	if redact.LooksSecret(place) {
		return plan.Hidden
	}
	parameters, _ := url.ParseQuery(query) // What does not parse is left out.
	for _, name := range []string{"ref", "version"} {
		if parameters.Has(name) {
			return place + "?" + name + "=" + parameters.Get(name)
		}
	}
	return place
}
