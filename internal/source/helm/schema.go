package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// SchemaFile is where a chart says which values it takes.
const SchemaFile = "values.schema.json"

// Violation is a value that a chart's schema refuses.
type Violation struct {
	// Path starts at the values of the outermost chart.
	Path *fieldpath.Path
	// Problem completes the name of the value. It quotes the schema, and never the value.
	Problem string
}

// Unapplied is a schema that could not be applied.
type Unapplied struct {
	// File is the schema, or the Chart.yaml for one in an archive.
	File string
	// IsBroken is set if Helm fails on it too. Any other refers to a document, which Helm would fetch.
	IsBroken bool
}

// Schemas compiles each text once, since a chart may have many releases. It is safe for concurrent use.
type Schemas struct {
	compiled memo.Once[string, *jsonschema.Schema]
}

var errOtherDocument = errors.New("the schema refers to another document")

// noDocuments loads nothing, from the network or the disk. The drafts of JSON Schema are built into the library.
type noDocuments struct {
	wasAsked bool
}

func (n *noDocuments) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		return true, nil // Helm takes it for a schema that allows anything.
	}
	n.wasAsked = true
	return nil, errOtherDocument
}

func (s *Schemas) compile(text []byte) (*jsonschema.Schema, error) {
	return s.compiled.Get(string(text), func() (*jsonschema.Schema, error) {
		const url = "file:///" + SchemaFile
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
		compiler, loader := jsonschema.NewCompiler(), &noDocuments{}
		compiler.UseLoader(loader)
		if err := compiler.AddResource(url, document); err != nil {
			return nil, err
		}
		schema, err := compiler.Compile(url)
		if loader.wasAsked {
			return nil, errOtherDocument
		}
		return schema, err
	})
}

// Values returns what the templates see: the release's values on top of those of the chart and its dependencies.
func (r Result) Values() map[string]any {
	if r.chart == nil {
		return nil
	}
	values, _ := util.CoalesceValues(r.chart, r.given) // Where it fails, so has the rendering.
	return values
}

// Check applies the schemas of a chart, and of its dependencies that are switched on.
func (s *Schemas) Check(result Result) ([]Violation, []Unapplied) {
	if result.chart == nil {
		return nil, nil
	}
	c := checking{schemas: s, files: result.schemaFiles}
	c.check(result.chart, result.Values(), nil)
	slices.SortFunc(c.violations, func(a, b Violation) int {
		return cmp.Or(fieldpath.Compare(a.Path, b.Path), strings.Compare(a.Problem, b.Problem))
	})
	return slices.CompactFunc(c.violations, func(a, b Violation) bool { return a.Path.Equal(b.Path) }), c.unapplied
}

// schemaFilesOf finds the schemas in the repository, by their text, since an alias copies a chart.
func (l *loading) schemaFilesOf(root *chart.Chart, rootDir string) map[string]string {
	files := map[string]string{}
	eachChart(root, func(c *chart.Chart) {
		file := path.Join(l.dirs[c.Metadata], SchemaFile)
		if !l.view.Is(file, repo.File) {
			file = path.Join(rootDir, ChartFile)
		}
		files[string(c.Schema)] = file
	})
	return files
}

type checking struct {
	schemas    *Schemas
	files      map[string]string
	violations []Violation
	unapplied  []Unapplied
}

func (c *checking) check(of *chart.Chart, values map[string]any, at *fieldpath.Path) {
	for _, inner := range of.Dependencies() {
		if own, isMapping := values[inner.Name()].(map[string]any); isMapping {
			c.check(inner, own, at.Child(inner.Name()))
		}
	}
	if of.Schema == nil {
		return
	}
	schema, err := c.schemas.compile(of.Schema)
	if err != nil {
		c.unapplied = append(c.unapplied, Unapplied{File: c.files[string(of.Schema)], IsBroken: !errors.Is(err, errOtherDocument)})
		return
	}
	if refusal := (*jsonschema.ValidationError)(nil); errors.As(schema.Validate(values), &refusal) {
		c.add(refusal, values, at)
	}
}

// add goes down to the single causes, except into alternatives, of which none is more at fault than another.
func (c *checking) add(refusal *jsonschema.ValidationError, values map[string]any, top *fieldpath.Path) {
	at := top.Then(pathIn(values, refusal.InstanceLocation).Steps()...)
	switch cause := refusal.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, inner := range refusal.Causes {
			c.add(inner, values, top)
		}
	case *kind.Required:
		for _, name := range cause.Missing {
			c.violations = append(c.violations, Violation{Path: at.Child(name), Problem: "must be set"})
		}
	case *kind.AdditionalProperties:
		for _, name := range cause.Properties {
			c.violations = append(c.violations, Violation{Path: at.Child(name), Problem: "is not allowed"})
		}
	default:
		c.violations = append(c.violations, Violation{Path: at, Problem: problemOf(cause)})
	}
}

// problemOf stands for the library's messages, which quote the value.
func problemOf(cause jsonschema.ErrorKind) string {
	switch cause := cause.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be of the type %s, and not %s", strings.Join(cause.Want, " or "), cause.Got)
	case *kind.Enum:
		allowed := make([]string, len(cause.Want))
		for i, value := range cause.Want {
			allowed[i] = strconv.Quote(fmt.Sprint(value))
		}
		return fmt.Sprintf("must be one of %.200s", strings.Join(allowed, ", "))
	case *kind.Pattern:
		return fmt.Sprintf("must match %.100q", cause.Want)
	case *kind.Minimum:
		return "must be at least " + cause.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + cause.Want.RatString()
	}
	if keywords := cause.KeywordPath(); len(keywords) > 0 {
		return fmt.Sprintf("must meet the keyword %q", keywords[0])
	}
	return "is not allowed"
}

// pathIn tells the positions in a list from the keys that are digits.
func pathIn(value any, steps []string) *fieldpath.Path {
	var at *fieldpath.Path
	for _, text := range steps {
		step := fieldpath.Step{Name: text}
		if _, isList := value.([]any); isList {
			step = fieldpath.Step{Kind: fieldpath.ListItem}
			step.Index, _ = strconv.Atoi(text) // The library has made it from a number.
		}
		at, value = at.Then(step), fieldpath.Of(step).ValueIn(value)
	}
	return at
}
