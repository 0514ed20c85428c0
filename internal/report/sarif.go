package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/capz-armguard/armguard/internal/printable"
	"github.com/capz-armguard/armguard/internal/rule"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID                   string    `json:"id"`
	ShortDescription     sarifText `json:"shortDescription"`
	FullDescription      sarifText `json:"fullDescription"`
	Help                 sarifText `json:"help"`
	DefaultConfiguration struct {
		Level rule.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool          `json:"executionSuccessful"`
	Notifications       []sarifResult `json:"toolExecutionNotifications,omitempty"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId,omitempty"`
	Level     rule.Severity   `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations,omitempty"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// WriteSARIF writes a SARIF 2.1.0 log for code scanning.
func (r *Report) WriteSARIF(w io.Writer, rules []rule.Rule, version string) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "armguard", Version: version}
	for _, source := range rules {
		described := sarifRule{
			ID: source.ID, ShortDescription: sarifText{source.Summary}, FullDescription: sarifText{source.Doc}, Help: sarifText{source.Doc},
		}
		described.DefaultConfiguration.Level = source.Severity
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}

	invocation := sarifInvocation{ExecutionSuccessful: len(r.Unreadable) == 0}
	for _, err := range r.Unreadable {
		invocation.Notifications = append(invocation.Notifications, sarifResult{
			Level: rule.Error, Message: sarifMessage(err.Cause), Locations: sarifPlace(err.File, max(err.Line, 1), 1),
		})
	}
	if r.Summary.Unlisted > 0 {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: rule.Warning, Message: sarifMessage(r.Summary.String())})
	}
	run.Invocations = []sarifInvocation{invocation}

	for _, f := range r.Findings {
		run.Results = append(run.Results, sarifResult{
			RuleID: f.Rule, Level: f.Severity, Message: sarifMessage(f.subject() + ": " + f.Message), Locations: sarifPlace(f.File, f.Line, f.Column),
		})
	}
	return WriteJSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

// SARIF reads "[text](target)" as a link and "{0}" as a placeholder.
var sarifMarkup = strings.NewReplacer("](", `\]\(`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText {
	return sarifText{sarifMarkup.Replace(printable.Text(text))}
}

func sarifPlace(file string, line, column int) []sarifLocation {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine, location.Physical.Region.StartColumn = line, column
	return []sarifLocation{location}
}
