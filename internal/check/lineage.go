package check

import (
	"context"
	"slices"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/check/waiver"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// inheritance is what an object has from those that it was made from.
type inheritance struct {
	*graph.Lineage
	copies func(*fieldpath.Path) bool
	// isAdmitted is set if the Source has passed, or will.
	isAdmitted bool
}

func (e *Engine) inheritanceOf(ctx context.Context, revision *graph.Node) (inheritance, error) {
	lineage := revision.Lineage()
	inherited := inheritance{Lineage: lineage, copies: lineage.Copies(revision.Object), isAdmitted: true}
	g := revision.Graph
	if lineage.Source == nil || g.IsAdmitted || g.Earlier[object.KeyOf(lineage.Source)] != nil {
		return inherited, nil
	}
	source := g.NodeOf(lineage.Source)
	var err error
	inherited.isAdmitted = memo.Get(&source.Memo, e, func() bool {
		var verdict Verdict
		verdict, err = e.Evaluate(ctx, Request{New: source})
		return !verdict.Refuses()
	})
	return inherited, err
}

// waivers holds reasons by the IDs of rules.
type waivers map[string]string

// waiversOf prefers the reasons of earlier objects.
func waiversOf(objects ...object.Object) waivers {
	all := waivers{}
	for _, obj := range slices.Backward(objects) {
		if obj == nil {
			continue
		}
		for _, w := range waiver.Of(obj) {
			if w.Reason != "" {
				all[w.Rule] = w.Reason
			}
		}
	}
	return all
}

// has reports whether a finding's field comes from the Source.
func (i inheritance) has(f *rule.Finding) bool { return i.Derives(f.Path) || i.copies(f.Path) }

// excuses reports whether refusing a finding would only keep a controller from carrying out what was admitted. An
// audit still shows a copied error, as it shows any that is stored.
func (i inheritance) excuses(f *rule.Finding, occasion Occasion) bool {
	return i.isAdmitted && (i.Derives(f.Path) || occasion == Write && i.copies(f.Path))
}
