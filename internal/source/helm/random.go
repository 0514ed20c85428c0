package helm

import (
	"bytes"
	"regexp"
	"strings"
)

var keyOrDash = regexp.MustCompile(`^[ \t]*(- +)*([\w./"'-]+: +)?`)

// withoutRandom puts an unfilled variable for each value that differs between two renderings.
func withoutRandom(text, again string) []byte {
	lines := strings.SplitAfter(text, "\n")
	others := strings.SplitAfter(again, "\n")
	if text == again || again == "" || len(lines) != len(others) {
		return []byte(text)
	}
	var stable bytes.Buffer
	for i, line := range lines {
		if line != others[i] {
			line = keyOrDash.FindString(line) + "${random_value}\n"
		}
		stable.WriteString(line)
	}
	return stable.Bytes()
}
