package output

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

// unreadableInput stands for the rule of input that could not be read.
const unreadableInput = "unreadable input"

// annotation is a note on a line of a pull request. column is 0 if it is not known.
type annotation struct {
	severity       rule.Severity
	file           string
	line, column   int
	title, message string
}

// annotations leaves out the findings that were there before the change.
func (r *Report) annotations() []annotation {
	var all []annotation
	for _, err := range r.Unreadable {
		all = append(all, annotation{
			severity: rule.Error,
			file:     err.File,
			line:     max(err.Line, 1),
			title:    unreadableInput,
			message:  err.Cause,
		})
	}
	for _, f := range r.Findings {
		if !f.Outcome.IsOld() {
			all = append(all, annotation{
				severity: f.Severity,
				file:     f.File,
				line:     f.Line,
				column:   f.Column,
				title:    f.Rule,
				message:  f.inOneLine(),
			})
		}
	}
	return all
}

func (f Finding) inOneLine() string {
	parts := []string{f.Subject() + ": " + f.Message}
	for _, related := range f.Related {
		parts = append(parts, fmt.Sprintf("(see %s: %s)", related.position(), related.Message))
	}
	return strings.Join(parts, " ")
}

// writeAnnotations writes a line for each annotation, and then the summary. format gets only printable text, so that a
// manifest cannot start a command of its own.
func (r *Report) writeAnnotations(w io.Writer, format func(annotation) string) error {
	out := bufio.NewWriter(w)
	for _, a := range r.fromRoot().annotations() {
		a.file = printable.Text(a.file)
		a.message = printable.Text(a.message)
		fmt.Fprintln(out, format(a))
	}
	fmt.Fprintln(out, r.Summary)
	return out.Flush()
}

var (
	githubMessage  = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes workflow commands, which GitHub Actions shows as annotations on a pull request.
func (r *Report) WriteGitHub(w io.Writer) error {
	return r.writeAnnotations(w, func(a annotation) string {
		place := fmt.Sprintf("line=%d", a.line)
		if a.column > 0 {
			place += fmt.Sprintf(",col=%d", a.column)
		}
		return fmt.Sprintf("::%s file=%s,%s,title=%s::%s",
			a.severity, githubProperty.Replace(a.file), place, a.title, githubMessage.Replace(a.message))
	})
}

var (
	pipelinesMessage  = strings.NewReplacer("%", "%AZP25")
	pipelinesProperty = strings.NewReplacer("%", "%AZP25", ";", "%3B", "]", "%5D")
)

// WriteAzurePipelines writes logging commands, which Azure Pipelines shows as a run's errors and warnings.
func (r *Report) WriteAzurePipelines(w io.Writer) error {
	return r.writeAnnotations(w, func(a annotation) string {
		return fmt.Sprintf("##vso[task.logissue type=%s;sourcepath=%s;linenumber=%d;columnnumber=%d;code=%s;]%s",
			a.severity, pipelinesProperty.Replace(a.file), a.line, max(a.column, 1), a.title, pipelinesMessage.Replace(a.message))
	})
}
