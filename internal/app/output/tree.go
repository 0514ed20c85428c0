package output

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/printable"
)

// node is one level of an ID. Its children are keyed in lower case, as ARM ignores case.
type node struct {
	label    string
	sources  []string
	children map[string]*node
}

func (n *node) child(label string) *node {
	key := strings.ToLower(label)
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[key] == nil {
		n.children[key] = &node{label: label}
	}
	return n.children[key]
}

// WriteTree writes the resources as they nest in Azure, followed by those whose IDs are not known.
func (inv *Inventory) WriteTree(w io.Writer) error {
	var known node
	unknown := node{label: "not known"}
	for _, r := range inv.Resources {
		leaf := &known
		if r.ID == "" {
			leaf = unknown.child(r.unknown())
		}
		for _, level := range levels(r.ID) {
			leaf = leaf.child(printable.Text(level))
		}
		leaf.sources = append(leaf.sources, r.source())
	}
	out := bufio.NewWriter(w)
	for _, key := range slices.Sorted(maps.Keys(known.children)) {
		known.children[key].write(out, "", "")
	}
	if len(unknown.children) > 0 {
		unknown.write(out, "", "")
	}
	return out.Flush()
}

// levels cuts an ID into "type/name" pairs, each with its provider where the ID has one.
func levels(id string) []string {
	var found []string
	provider := ""
	for segments := strings.Split(id, "/")[1:]; len(segments) >= 2; segments = segments[2:] {
		if strings.EqualFold(segments[0], "providers") {
			provider = segments[1] + "/"
		} else {
			found = append(found, provider+segments[0]+"/"+segments[1])
			provider = ""
		}
	}
	return found
}

func (n *node) write(out io.Writer, branch, indent string) {
	const shown = 3
	sources := strings.Join(n.sources[:min(shown, len(n.sources))], "; ")
	if more := len(n.sources) - shown; more > 0 {
		sources += fmt.Sprintf("; %d more", more)
	}
	if sources != "" {
		sources = "  (" + sources + ")"
	}
	fmt.Fprintln(out, branch+n.label+sources)
	keys := slices.Sorted(maps.Keys(n.children))
	for i, key := range keys {
		if i < len(keys)-1 {
			n.children[key].write(out, indent+"├── ", indent+"│   ")
		} else {
			n.children[key].write(out, indent+"└── ", indent+"    ")
		}
	}
}
