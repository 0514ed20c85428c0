package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/capz-armguard/armguard/internal/printable"
)

var (
	githubMessage  = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes workflow commands, which GitHub Actions shows as annotations on a pull request.
func (r *Report) WriteGitHub(w io.Writer) error {
	out := bufio.NewWriter(w)
	annotate := func(severity, file, place, title, message string) {
		fmt.Fprintf(out, "::%s file=%s,%s,title=%s::%s\n", severity, githubProperty.Replace(printable.Text(filepath.ToSlash(file))),
			place, title, githubMessage.Replace(printable.Text(message)))
	}
	for _, err := range r.Unreadable {
		annotate("error", err.File, fmt.Sprintf("line=%d", max(err.Line, 1)), "unreadable input", err.Cause)
	}
	for _, f := range r.Findings {
		annotate(string(f.Severity), f.File, fmt.Sprintf("line=%d,col=%d", f.Line, f.Column), f.Rule, f.subject()+": "+f.Message)
	}
	fmt.Fprintln(out, r.Summary)
	return out.Flush()
}
