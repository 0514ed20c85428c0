package appset

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
)

// functions are those that Argo CD's templates have beyond sprig's hermetic ones. Like Argo CD, they lack env,
// expandenv and getHostByName.
var functions = func() map[string]any {
	all := map[string]any{
		"normalize":     normalize,
		"slugify":       slugify,
		"toYaml":        toYAML,
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, []any{}) },
	}
	const unpredictable = "date date_in_zone date_modify dateInZone dateModify htmlDate htmlDateInZone now " +
		"randAlpha randAlphaNum randAscii randBytes randNumeric uuidv4"
	for name := range strings.FieldsSeq(unpredictable) {
		all[name] = func(...any) (string, error) { return "", &safetemplate.UnpredictableError{Function: name} }
	}
	return all
}()

var (
	notInName     = regexp.MustCompile(`[^a-z0-9.-]`)
	dotsAndDashes = regexp.MustCompile(`[.-]+`)
)

// normalize makes a text fit for the name of an object.
func normalize(text string) string {
	const longest = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a text, and before it the greatest length and whether to cut between words, both optional.
func slugify(arguments ...any) (string, error) {
	text, length, keepsWords := "", 50, true
	for i, argument := range arguments {
		fits := true
		switch i {
		case len(arguments) - 1:
			text, fits = argument.(string)
		case 0:
			length, fits = argument.(int)
		case 1:
			keepsWords, fits = argument.(bool)
		}
		if !fits || length < 0 && !keepsWords {
			return "", errors.New("slugify cannot take these arguments")
		}
	}
	slug := normalize(text)
	if !keepsWords {
		slug = slug[:min(len(slug), length)]
	}
	slug = strings.Trim(dotsAndDashes.ReplaceAllString(slug, "-"), "-")
	if length <= 0 || len(slug) <= length {
		return slug, nil
	}
	if end := strings.LastIndexByte(slug[:length+1], '-'); end >= 0 {
		length = end
	}
	return slug[:length], nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string, value T) (T, error) {
	err := readYAML([]byte(text), &value)
	return value, err
}

// maxExpanded is how large a text may become through its aliases.
const maxExpanded = 16 << 20

// readYAML reads as Argo CD does, by way of JSON. That writes out every alias, so those are weighed first.
func readYAML(text []byte, into any) error {
	if bytes.IndexByte(text, '&') >= 0 && bytes.IndexByte(text, '*') >= 0 {
		var shared any
		if err := goyaml.Unmarshal(text, &shared); err != nil {
			return err
		}
		if err := safetemplate.NewBudget(context.Background(), maxExpanded).Weigh(shared); err != nil {
			return err
		}
	}
	return yaml.Unmarshal(text, into)
}
