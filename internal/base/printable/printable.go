// Package printable keeps other people's text from acting on a terminal or a CI system, or breaking a line-based format.
package printable

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	// command starts one that a CI system finds anywhere in a line of its log: "##vso[" of Azure Pipelines, "##[" of that
	// and GitHub Actions, "##teamcity[" and their like. The agents' search may pass over characters that are not ASCII.
	command = regexp.MustCompile(`(#[^\x00-\x7f]*#[\w#\x{80}-\x{10ffff}]*)\[`)
	// workflowCommand is what GitHub Actions finds at the start of a line. No address of IPv6 has such a letter.
	workflowCommand = regexp.MustCompile(`^( *):(:[\w-]*[g-zG-Z][\w-]*(?: |::|$))`)
)

// Text writes every character that is not printable, or that would start a CI system's command, as a Go escape. The
// result is one inert line.
func Text(s string) string {
	var out strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	text := WithoutCommands(out.String())
	if strings.Contains(text, "::") {
		text = workflowCommand.ReplaceAllString(text, `${1}\u003a${2}`)
	}
	return text
}

// WithoutCommands is for a format such as JSON, which has other people's text only in quotes and reads the escape as
// the character that it replaces.
func WithoutCommands(s string) string {
	if !strings.Contains(s, "#") {
		return s
	}
	return command.ReplaceAllString(s, `${1}\u005b`)
}

// Few lists the first names, and counts the rest.
func Few(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// ShellWord quotes a text for a command that people may paste, unless it needs no quotes.
func ShellWord(text string) string {
	if text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_./-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
