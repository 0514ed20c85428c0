package output

import (
	"fmt"
	"io"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/plan"
)

const (
	// maxMarkdown is in bytes, and below the 65,536 characters of a comment on GitHub.
	maxMarkdown = 60_000
	// maxFields is for one change, so that none crowds the others out.
	maxFields = 20
	// maxCode is for one piece of users' text.
	maxCode = 700
)

// WriteMarkdown writes the plan for a pull request. If it is too long, the changes that matter least are left out.
func (p *Plan) WriteMarkdown(w io.Writer) error {
	var head, tail strings.Builder
	fmt.Fprintf(&head, "## armguard plan\n\n**%s**\n", p.headline())
	writeList(&head, "Errors", p.Errors, maxMarkdown/8)
	writeList(&head, "Loosened", p.Loosened, maxMarkdown/8)
	grants := make([]line, len(p.Access))
	for i, granted := range p.Access {
		grants[i] = line(granted.Action + " " + granted.String())
	}
	notes := make([]line, len(p.Notes))
	for i, note := range p.Notes {
		notes[i] = line(note)
	}
	writeList(&tail, "Access", grants, maxMarkdown/4)
	writeList(&tail, "Not planned", p.notPlanned(), maxMarkdown/8)
	writeList(&tail, "Notes", notes, maxMarkdown/16)

	const roomForEnding = 200
	var previous plan.Action
	for i, change := range p.Changes {
		item := change.markdown()
		if change.Action != previous {
			item = fmt.Sprintf("\n### `%s` %s (%d)\n\n", marks[change.Action].sign, change.Action, p.Summary[change.Action]) + item
			previous = change.Action
		}
		if head.Len()+len(item)+tail.Len()+roomForEnding > maxMarkdown {
			fmt.Fprintf(&head, "\n**%d more changes do not fit here.** The outputs `text` and `json` have them all.\n", len(p.Changes)-i)
			break
		}
		head.WriteString(item)
	}
	_, err := io.WriteString(w, head.String()+tail.String())
	return err
}

type line string

func (l line) String() string { return string(l) }

func writeList[T fmt.Stringer](out *strings.Builder, title string, items []T, room int) {
	if len(items) == 0 {
		return
	}
	end := out.Len() + room
	fmt.Fprintf(out, "\n### %s\n\n", title)
	for i, item := range items {
		if out.Len() > end {
			fmt.Fprintf(out, "- and %d more\n", len(items)-i)
			return
		}
		fmt.Fprintf(out, "- %s\n", code(item.String()))
	}
}

func (c Change) markdown() string {
	var item strings.Builder
	fmt.Fprintf(&item, "- %s\n  - in %s\n  - %s\n", code(c.subject()+c.remarks()), code(c.source()), code(c.Reason))
	for i, field := range c.Fields {
		if i == maxFields {
			fmt.Fprintf(&item, "  - and %d more fields\n", len(c.Fields)-i)
			break
		}
		fmt.Fprintf(&item, "  - %s\n", code(field.String()))
	}
	if c.Remedy != "" {
		fmt.Fprintf(&item, "  - fix: %s\n", code(c.Remedy))
	}
	return item.String()
}

// code keeps users' text from becoming markup, a link or a mention. A code span ends only at a run of backticks as long
// as the one that opened it.
func code(text string) string {
	text = clip(printable.Text(text), maxCode)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
