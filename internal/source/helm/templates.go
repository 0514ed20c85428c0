package helm

import (
	"bytes"
	"path"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	notesFile   = "NOTES.txt"
	libraryType = "library"
)

// templateTexts are those of a chart and of all below it, also in archives and in dependencies that are switched off.
type templateTexts struct {
	own [][]byte
	// offered are those of its libraries, which give nothing unless they are included.
	offered [][]byte
}

func textsOf(root *chart.Chart) templateTexts {
	var texts templateTexts
	eachChart(root, func(c *chart.Chart) {
		for _, template := range c.Templates {
			switch {
			case path.Base(template.Name) == notesFile:
			case c != root && c.Metadata.Type == libraryType:
				texts.offered = append(texts.offered, template.Data)
			default:
				texts.own = append(texts.own, template.Data)
			}
		}
	})
	return texts
}

// HasTemplate reports whether a test holds for the text of a template that some values may make the chart use.
func (r Result) HasTemplate(test func(text []byte) bool) bool {
	if slices.ContainsFunc(r.templates.own, test) {
		return true
	}
	return slices.ContainsFunc(r.templates.offered, test) && slices.ContainsFunc(r.templates.included(), test)
}

// Gives reports whether a test holds for a manifest that the chart has rendered.
func (r Result) Gives(test func(text []byte) bool) bool {
	return slices.ContainsFunc(r.Outputs, func(output Output) bool { return slices.ContainsFunc(output.Manifests, test) })
}

// included returns the files of libraries that define a name which the chart quotes, or one of those files does.
func (t templateTexts) included() [][]byte {
	definedIn := map[string][]int{}
	for i, text := range t.offered {
		for _, match := range definition.FindAllSubmatch(text, -1) {
			definedIn[string(match[1])] = append(definedIn[string(match[1])], i)
		}
	}
	reached, isReached := slices.Clone(t.own), map[int]bool{}
	for next := 0; next < len(reached); next++ {
		for quoted := range bytes.SplitSeq(reached[next], []byte(`"`)) {
			for _, i := range definedIn[string(quoted)] {
				if !isReached[i] {
					isReached[i] = true
					reached = append(reached, t.offered[i])
				}
			}
		}
	}
	return reached[len(t.own):]
}
