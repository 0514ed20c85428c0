package output

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

// gitLabIssue is an entry of a Code Quality report.
type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// WriteGitLab writes a Code Quality report. It has the old findings too, since GitLab takes one that is missing for fixed.
func (r *Report) WriteGitLab(w io.Writer) error {
	r = r.fromRoot()
	issues := []gitLabIssue{}
	add := func(issue gitLabIssue, file string, line int) {
		issue.Description = printable.Text(issue.Description)
		issue.Location.Path = file
		issue.Location.Lines.Begin = max(line, 1)
		issues = append(issues, issue)
	}
	for _, err := range r.Unreadable {
		fingerprint := fmt.Sprintf("%.16x", sha256.Sum256([]byte(err.Error())))
		add(gitLabIssue{Description: err.Cause, CheckName: unreadableInput, Fingerprint: fingerprint, Severity: "blocker"}, err.File, err.Line)
	}
	for _, f := range r.Findings {
		issue := gitLabIssue{Description: f.Subject() + ": " + f.Message, CheckName: f.Rule, Fingerprint: f.Fingerprint, Severity: "minor"}
		if f.Severity == rule.Error {
			issue.Severity = "critical"
		} else if f.Outcome.IsExcused() {
			issue.Severity = "info"
		}
		add(issue, f.File, f.Line)
	}
	return WriteJSON(w, issues)
}
