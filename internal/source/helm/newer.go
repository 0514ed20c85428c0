package helm

import (
	"bytes"
	"regexp"
	"slices"
	"text/template"
	"unicode"

	"github.com/BurntSushi/toml"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// This file has what Helm renders differently since 4.2. Flux and Argo CD run such a release, but it needs newer
// Kubernetes libraries than CAPZ pins, so 4.1 is linked.

var newerFunctions = template.FuncMap{
	"mustToToml": func(value any) (string, error) {
		text, err := toml.Marshal(value)
		return string(text), err
	},
}

var separator = regexp.MustCompile(`(?m)^---`)

// split cuts at each line that starts with a separator, even if the next document follows on that line.
func split(text []byte) [][]byte {
	var manifests [][]byte
	for _, part := range separator.Split(string(bytes.TrimLeftFunc(text, unicode.IsSpace)), -1) {
		if manifest := bytes.TrimLeftFunc([]byte(part), unicode.IsSpace); len(manifest) > 0 {
			manifests = append(manifests, manifest)
		}
	}
	return manifests
}

// dropNullDefaults makes a key that is null in a chart's own values absent, so that `toYaml` and `range` pass it over.
// One that is given a value stays: a null that is given takes both away, and a dependency's own values are still to come.
func dropNullDefaults(c *chart.Chart, given map[string]any) {
	defaults := WithoutNulls(c.Values)
	for key := range given {
		own, hasOwn := c.Values[key]
		isDependency := slices.ContainsFunc(c.Dependencies(), func(inner *chart.Chart) bool { return inner.Name() == key })
		if hasOwn && (own == nil || isDependency) {
			defaults[key] = own
		}
	}
	c.Values = defaults
	for _, inner := range c.Dependencies() {
		values, _ := given[inner.Name()].(map[string]any)
		dropNullDefaults(inner, values)
	}
}

// WithoutNulls returns a copy, since the aliases of a chart share its values. It leaves lists as they are.
func WithoutNulls(values map[string]any) map[string]any {
	kept := make(map[string]any, len(values))
	for key, value := range values {
		if inner, isMapping := value.(map[string]any); isMapping {
			kept[key] = WithoutNulls(inner)
		} else if value != nil {
			kept[key] = value
		}
	}
	return kept
}
