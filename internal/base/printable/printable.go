// Package printable keeps other people's text from acting on a terminal or breaking a line-based format.
package printable

import (
	"strconv"
	"strings"
)

// Text writes every character that is not printable as a Go escape, so the result is one inert line.
func Text(s string) string {
	var out strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
