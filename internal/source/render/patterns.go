package render

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file finds all that a path with templates, variables or wildcards may stand for.

// parameters holds regular expressions for the values that a template's parameters can have. Any other can have all.
type parameters map[string][]string

var (
	openPart = regexp.MustCompile(`\{\{.*?\}\}|\$\{[^}]*\}|\$\w+|\*\*/|\*+|\?|\[[^\]]*\]`)
	// blockEnd shows a condition or a loop, in which even the text between templates may be left out.
	blockEnd       = regexp.MustCompile(`\{\{-? *end\b`)
	anyPath        = regexp.MustCompile(`.`)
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

// joinOpen joins two paths. If the first has a template, it is not known where ".." leads from there.
func joinOpen(dir, written string) string {
	if i := strings.LastIndex(written, "../"); i >= 0 && openPart.MatchString(dir) {
		return "**/" + written[i+len("../"):]
	}
	return path.Join(dir, written)
}

// match returns the files or the folders that a path of the deployer may stand for.
func (r *reader) match(written string, known parameters, kind repo.Kind) []string {
	if !openPart.MatchString(written) {
		if name, found := r.survey.locate(written, r.deployer.root.entry); found == kind && !r.survey.IsExcluded(name) {
			return []string{name}
		}
		return nil
	}
	source := expressionOf(written, known)
	expression, err := regexp.Compile("^" + source + "$")
	top := path.Dir(written[:openPart.FindStringIndex(written)[0]])
	leadsUpwards := strings.Contains(source, regexp.QuoteMeta("../"))
	if err != nil || leadsUpwards || blockEnd.MatchString(written) {
		expression, top = anyPath, "."
	}
	for _, base := range r.bases() {
		names := slices.DeleteFunc(r.allBelow(path.Join(base, top), kind), func(name string) bool {
			return !expression.MatchString(strings.TrimPrefix(name, base+"/"))
		})
		if len(names) > 0 {
			return names
		}
	}
	return nil
}

// allBelow returns the files or the folders below one.
func (r *reader) allBelow(top string, kind repo.Kind) []string {
	var folders []string
	files := r.survey.repository.Below(top, func(folder string) bool {
		isSearched := r.isSearched(folder)
		if isSearched {
			folders = append(folders, folder)
		}
		return isSearched
	})
	if kind == repo.Folder {
		return folders
	}
	return slices.DeleteFunc(files, r.survey.IsExcluded)
}

// bases returns the folders that the deployer's paths may start at, the likeliest first.
func (r *reader) bases() []string {
	bases := foldersAbove(r.deployer.root.entry)
	// Of two folders that are compared, each is taken for the root.
	if i := slices.Index(bases, r.survey.Input); r.side.isOfCopies && i > 0 {
		above := slices.Clone(bases[:i])
		slices.Reverse(above)
		return append([]string{r.survey.Input}, above...)
	}
	return bases
}
