package render

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/files/repo"
)

// This file finds all that a path with templates, variables or wildcards may stand for.

// parameters holds regular expressions for the values that a template's parameters can have. Any other can have all.
type parameters map[string][]string

var (
	openPart = regexp.MustCompile(`\{\{.*?\}\}|\$\{[^}]*\}|\$\w+|\*\*/|\*+|\?|\[[^\]]*\]`)
	// blockEnd shows a condition or a loop, in which even the text between templates may be left out.
	blockEnd       = regexp.MustCompile(`\{\{-? *end\b`)
	plainParameter = regexp.MustCompile(`^\{\{-? *\.?([\w.]+) *-?\}\}$`)
)

// expressionOf returns a regular expression for a path.
func expressionOf(written string, known parameters) string {
	written = path.Join(".", written)
	var expression strings.Builder
	end := 0
	for _, span := range openPart.FindAllStringIndex(written, -1) {
		expression.WriteString(regexp.QuoteMeta(written[end:span[0]]))
		end = span[1]
		if name := plainParameter.FindStringSubmatch(written[span[0]:end]); name != nil && known[name[1]] != nil {
			expression.WriteString("(?:" + strings.Join(known[name[1]], "|") + ")")
		} else {
			expression.WriteString(".*")
		}
	}
	return expression.String() + regexp.QuoteMeta(written[end:])
}

// folderExpression is for a pattern in which "*" stops at a slash.
func folderExpression(written string) string {
	if strings.Contains(written, "{{") || strings.Contains(written, "**") {
		return expressionOf(written, nil)
	}
	return strings.ReplaceAll(expressionOf(written, nil), ".*", "[^/]*")
}

// match returns the files or the folders that a path of the deployer may stand for.
func (r *reader) match(written string, known parameters, kind repo.Kind) []string {
	s := r.survey
	if !openPart.MatchString(written) {
		if name, found := s.locate(written, r.deployer.root.entry); found == kind && !s.IsExcluded(name) {
			return []string{name}
		}
		return nil
	}
	expression, err := regexp.Compile("^" + expressionOf(written, known) + "$")
	if err != nil || blockEnd.MatchString(written) {
		expression = regexp.MustCompile("")
	}
	fixed, _ := expression.LiteralPrefix()
	for _, base := range r.bases() {
		var names []string
		top := path.Join(base, path.Dir(fixed+"x"))
		add := func(name string) {
			if relative := strings.TrimPrefix(name, base+"/"); expression.MatchString(relative) {
				names = append(names, name)
			}
		}
		files := s.repository.Below(top, func(folder string) bool {
			if kind == repo.Folder && r.isSearched(folder) {
				add(folder)
			}
			return r.isSearched(folder)
		})
		for _, name := range files {
			if kind == repo.File && !s.IsExcluded(name) {
				add(name)
			}
		}
		if kind == repo.Folder && top != base && s.repository.Is(top, repo.Folder) {
			add(top)
		}
		if len(names) > 0 {
			return names
		}
	}
	return nil
}

// bases returns the folders that the deployer's paths may start at, the likeliest first.
func (r *reader) bases() []string {
	var bases []string
	for dir := r.deployer.root.entry; dir != "."; {
		dir = path.Dir(dir)
		bases = append(bases, dir)
	}
	slices.Reverse(bases)
	// Of two folders that are compared, each is taken for the root.
	if i := slices.Index(bases, r.survey.Input); r.side.isOfCopies && i > 0 {
		above := slices.Clone(bases[:i])
		slices.Reverse(above)
		return append([]string{r.survey.Input}, above...)
	}
	return bases
}
