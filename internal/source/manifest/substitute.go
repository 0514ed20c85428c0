package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drone/envsubst/v2"
	"github.com/drone/envsubst/v2/parse"
)

// Variables returns a variable's value, and whether it is set.
type Variables func(name string) (string, bool)

// lineMap has the written number of each line.
type lineMap []int

func (m lineMap) of(line int) int {
	if len(m) == 0 {
		return line
	}
	return m[min(max(line, 1), len(m))-1]
}

// spaced is the older "${ NAME }", which clusterctl still takes.
var spaced = regexp.MustCompile(`\$\{\s*(\w+)\s*\}`)

// Substitute fills variables as clusterctl does. Findings keep the line numbers of the template. There is an error for
// each variable that has neither a value nor a default, and the file is then of no use.
func Substitute(template File, variables Variables) (File, []*Error) {
	file := File{Name: template.Name, Path: template.Path, Named: template.Named}
	var errs []*Error
	// As in clusterctl, a default anywhere in the file excuses a variable everywhere in it.
	firstUse, hasDefault := map[string]int{}, map[string]bool{}
	number := 0
	for written := range bytes.Lines(template.Text) {
		number++
		line := spaced.ReplaceAllString(string(written), "$${$1}")
		tree, err := parse.Parse(line)
		if err == nil {
			eachVariable(tree.Root, func(v *parse.FuncNode) {
				hasDefault[v.Param] = hasDefault[v.Param] || len(v.Args) > 0
				if firstUse[v.Param] == 0 {
					firstUse[v.Param] = number
				}
			})
			line, err = envsubst.Eval(line, func(name string) string { value, _ := variables(name); return value })
		}
		if err != nil {
			errs = append(errs, &Error{File: file.Name, Line: number, Cause: "a variable cannot be read: " + err.Error()})
		}
		file.Text = append(file.Text, line...)
		if len(file.Text) > MaxFileSize {
			return file, []*Error{{File: file.Name, Line: number, Cause: fmt.Sprintf("larger than %d MiB with its variables filled", MaxFileSize>>20)}}
		}
		for range strings.Lines(line) {
			file.written = append(file.written, number)
		}
	}
	for name, line := range firstUse {
		if _, isSet := variables(name); !isSet && !hasDefault[name] {
			errs = append(errs, &Error{
				File:  file.Name,
				Line:  line,
				Cause: fmt.Sprintf("the variable %.100s is not set, and has no default", name),
			})
		}
	}
	slices.SortFunc(errs, func(a, b *Error) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Cause, b.Cause)) })
	return file, errs
}

func eachVariable(node parse.Node, visit func(*parse.FuncNode)) {
	switch node := node.(type) {
	case *parse.ListNode:
		for _, child := range node.Nodes {
			eachVariable(child, visit)
		}
	case *parse.FuncNode:
		visit(node)
	}
}
