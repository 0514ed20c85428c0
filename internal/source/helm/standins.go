package helm

import (
	"fmt"
	"regexp"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

var (
	definition = regexp.MustCompile(`\b(?:define|block)\s+"([^"\\]+)"`)
	inclusion  = regexp.MustCompile(`\b(?:include|template)\s+"([\w./-]+)"`)
	notAWord   = regexp.MustCompile(`\W`)
)

// addStandIns defines each named template that only a missing dependency can have. Each prints an unfilled variable.
func addStandIns(c *chart.Chart) {
	isDefined := map[string]bool{}
	var included []string
	eachChart(c, func(each *chart.Chart) {
		for _, template := range each.Templates {
			for _, match := range definition.FindAllSubmatch(template.Data, -1) {
				isDefined[string(match[1])] = true
			}
			for _, match := range inclusion.FindAllSubmatch(template.Data, -1) {
				included = append(included, string(match[1]))
			}
		}
	})
	var text []byte
	for _, name := range included {
		if !isDefined[name] {
			isDefined[name] = true
			text = fmt.Appendf(text, "{{ define %q }}${%s}{{ end }}", name, notAWord.ReplaceAllString(name, "_"))
		}
	}
	c.Templates = append(c.Templates, &common.File{Name: "templates/_stand-ins.tpl", Data: text})
}
