package check

import (
	"cmp"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// doubtOn says why a field that a finding rests on may have another value once it is applied, or returns "".
func doubtOn(f *rule.Finding, file *graph.Node) string {
	if file.Graph.Find("doubt", func(n *graph.Node) bool { return n.Text.Doubt != nil }) == nil {
		return ""
	}
	doubt := doubtAt(file, f.Path)
	for _, related := range f.Related {
		if related.Object != nil && object.KindOf(related.Object) != object.PolicyKind {
			doubt = cmp.Or(doubt, doubtAt(file.Graph.NodeOf(related.Object), related.Path))
		}
	}
	return doubt
}

func doubtAt(file *graph.Node, path *fieldpath.Path) string {
	switch {
	case file == nil:
		return ""
	case file.GeneratedFrom != nil:
		source := file.GeneratedFrom.OriginOf(path)
		return doubtAt(file.Graph.NodeOf(source.Object), source.Path)
	case file.Text.Doubt == nil:
		return ""
	}
	return file.Text.Doubt(path)
}

// downgradeDoubted holds for a policy too, since files cannot show what the value will be. It reports whether there
// was any doubt.
func downgradeDoubted(findings []*rule.Finding, file *graph.Node) (isDoubted bool) {
	for _, f := range findings {
		if f.Severity != rule.Error {
			continue
		}
		if doubt := doubtOn(f, file); doubt != "" {
			downgrade(f, rule.Template, doubt)
			isDoubted = true
		}
	}
	return isDoubted
}
