package render

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/mentions"
)

// yttCode matches the annotations that make or change YAML: a value, a block, or one like "#@overlay/match". Other
// comments that start with "#@" leave a file as it is.
var yttCode = regexp.MustCompile(`(?m)[:-] +#@ \S|^\s*(- )?#@ *(if|for|def)\b|#@(overlay|data|schema|yaml)/`)

// overlaidFolders returns those that hold a ytt overlay. ytt takes a folder, and an overlay changes its plain files too.
func overlaidFolders(files []manifest.File) sets.Set[string] {
	folders := sets.New[string]()
	for _, file := range files {
		if bytes.Contains(file.Text, []byte("\n#@overlay/match")) {
			folders.Insert(filepath.Dir(file.Name))
		}
	}
	return folders
}

// SortTemplates sets aside the files that are templates of a tool which armguard does not have. It also returns
// those that are about Azure.
func SortTemplates(files []manifest.File) (finished []manifest.File, templates []*Unrendered) {
	overlaid := overlaidFolders(files)
	for _, file := range files {
		switch unrendered := readTemplate(file, overlaid); {
		case unrendered == nil:
			finished = append(finished, file)
		case mentions.AzureObject(file.Text):
			templates = append(templates, unrendered)
		}
	}
	return finished, templates
}

// readTemplate returns nil unless the file is a template whether or not it parses.
func readTemplate(file manifest.File, overlaid sets.Set[string]) *Unrendered {
	isOverlaid := !file.Named && len(overlaid) > 0 && overlaid.Has(filepath.Dir(file.Name))
	switch {
	case !file.Named && strings.EqualFold(filepath.Ext(file.Name), ".tpl"):
		return Template(file.Whole())
	case isOverlaid || bytes.Contains(file.Text, []byte("#@")) && yttCode.Match(file.Text):
		unrendered := Template(file.Whole())
		unrendered.Problem = "what this ytt source makes of the objects has not been checked"
		unrendered.Remedy = "pipe what ytt prints to `armguard validate -`"
		return unrendered
	}
	return nil
}

// Template is for one outside any chart.
func Template(chunk *manifest.Chunk) *Unrendered {
	return &Unrendered{
		Unrendered: graph.Unrendered{
			Problem:  "what this template makes of the objects has not been checked",
			Remedy:   "render it, and pipe the result to `armguard validate -`",
			IsCommon: true,
		},
		Kind:   "Template",
		Name:   chunk.File,
		Origin: chunk.StartOrigin(),
	}
}

var (
	helmObject  = regexp.MustCompile(`\{\{[^}]*(\.Values|\.Release|\.Chart|include ")`)
	placeholder = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\$\{[^}\n]*\}`)
	// aloneOnItsLine matches placeholders that have been replaced by "x". They stand for a block, or for none.
	aloneOnItsLine = regexp.MustCompile(`(?m)^[ \t]*x[x \t]*\r?$`)
	// openLine starts with a placeholder or a variable, which may indent it, comment it out, or add other lines.
	openLine = regexp.MustCompile(`(?m)^[ \t]*(?:\{\{.*\}\}|\{%.*%\}|\$\{.*\}|\$\(?[A-Za-z_]).*$`)
)

// IsTemplate tells a template from a broken manifest, for a chunk that cannot be read as it is. A ClusterClass holds
// templates as text, so it is not enough that there are any: without them, the chunk must parse.
func IsTemplate(chunk *manifest.Chunk) bool {
	text := chunk.Text()
	parsesMasked := func(text []byte) bool {
		masked := aloneOnItsLine.ReplaceAll(placeholder.ReplaceAll(text, []byte("x")), nil)
		_, err := manifest.File{Text: masked}.Whole().Parse()
		return err == nil
	}
	switch {
	case helmObject.Match(text), placeholder.Match(text) && parsesMasked(text):
		return true
	case openLine.Match(text):
		return parsesMasked(withoutOpenLines(text))
	}
	return false
}

// withoutOpenLines also drops the lines after each that are indented further than the one before it, as its children are.
func withoutOpenLines(text []byte) []byte {
	var kept []byte
	// depth is the indentation of the last line that is kept.
	depth, isBelowOpen := 0, false
	for line := range bytes.Lines(text) {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		switch {
		case openLine.Match(line):
			isBelowOpen = true
		case len(bytes.TrimSpace(line)) == 0, isBelowOpen && indent > depth:
		default:
			depth, isBelowOpen = indent, false
			kept = append(kept, line...)
		}
	}
	return kept
}
