package output

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each finding. One that fails the run is a failure, and any other is skipped.
func (r *Report) WriteJUnit(w io.Writer, isStrict bool) error {
	r = r.fromRoot()
	// Some tools refuse a report without any case.
	suite := junitSuite{Name: "armguard", Cases: []junitCase{{Name: "summary", Class: "armguard", Output: r.Summary.String()}}}
	for _, err := range r.Unreadable {
		file := printable.Text(err.File)
		outcome := &junitOutcome{Message: printable.Text(err.Cause), Text: printable.Text(err.Error())}
		name := fmt.Sprintf("%s:%d", file, err.Line)
		suite.Cases = append(suite.Cases, junitCase{Name: name, Class: unreadableInput, File: file, Line: err.Line, Error: outcome})
		suite.Errors++
	}
	for _, f := range r.Findings {
		// Tools tell cases apart by their names.
		name := fmt.Sprintf("%s (%.8s)", printable.Text(f.Subject()), f.Fingerprint)
		c := junitCase{Name: name, Class: f.Rule, File: printable.Text(f.File), Line: f.Line}
		outcome := &junitOutcome{
			Message: printable.Text(f.Message),
			Text:    printable.Text(fmt.Sprintf("%s: %s: %s", f.position(), f.Severity, f.inOneLine())),
		}
		if f.Severity == rule.Error || isStrict && !f.Outcome.IsExcused() {
			c.Failure = outcome
			suite.Failures++
		} else {
			c.Skipped = outcome
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Tests = len(suite.Cases)

	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
