package run

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/render"
)

// notesOn says what a plan has assumed of the objects that no deployer applies.
func notesOn(old, current []*member) []string {
	unapplied, charts := sets.New[string](), sets.New[string]()
	for _, m := range current {
		if m.IsUnreached && !m.isUnread() && m.IsEdited() {
			unapplied.Insert(m.entryName)
		}
	}
	for _, m := range slices.Concat(unpaired(old), current) {
		if m.entry.Root.HasOwnValues() {
			charts.Insert(m.Root)
		}
	}
	var notes []string
	if unapplied.Len() > 0 {
		notes = append(notes, fmt.Sprintf("armguard finds no deployer that applies %s, so nothing there is created or updated", Some(sets.List(unapplied))))
	}
	if charts.Len() > 0 {
		notes = append(notes, fmt.Sprintf("armguard finds no deployer that installs %s, so the plan assumes the chart's own values", Some(sets.List(charts))))
	}
	return notes
}

// isNeverCreated is for a current member.
func (m *member) isNeverCreated() bool { return m.reach != render.Reached && m.counterpart == nil }

// Some lists the first few names, and counts the rest.
func Some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
