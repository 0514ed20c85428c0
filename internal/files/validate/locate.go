package validate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/base/progress"
	"github.com/capz-armguard/armguard/internal/engine/rule"
	"github.com/capz-armguard/armguard/internal/files/load"
	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/files/render"
	"github.com/capz-armguard/armguard/internal/files/trace"
)

// question asks where one field is written. The answer goes to spot.
type question struct {
	trace.Question
	entry *load.Entry
	spot  *manifest.Spot
	// others, if set, gets the further places that have a part in a rendered value.
	others *[]manifest.Spot
}

// locate places each entry's findings and their related fields, and sorts the findings of an entry by their place.
func locate(ctx context.Context, entries []*load.Entry, findings [][]Finding, meter *progress.Meter) error {
	// Each chunk is parsed once, and each root traced once, for all the questions about it.
	ofChunk := map[*manifest.Chunk][]question{}
	ofRoot := map[*render.Root][]question{}
	ask := func(q question) {
		if q.entry.Rendered != nil {
			ofRoot[q.entry.Rendered.Root()] = append(ofRoot[q.entry.Rendered.Root()], q)
		} else {
			ofChunk[q.entry.Origin.Chunk] = append(ofChunk[q.entry.Origin.Chunk], q)
		}
	}
	others := map[*Finding]*[]manifest.Spot{}
	for i, list := range findings {
		for j := range list {
			f := &list[j]
			others[f] = new([]manifest.Spot)
			asked := trace.Question{Path: f.Path, OfKey: f.OfKey, Conceal: f.Concealed, Quoted: f.Problem}
			ask(question{Question: asked, entry: entries[i], spot: &f.Spot, others: others[f]})
			for k := range f.Positions {
				position := &f.Positions[k]
				ask(question{Question: trace.Question{Path: position.Path, Conceal: f.Concealed}, entry: position.entry, spot: &position.Spot})
			}
		}
	}

	err := errors.Join(
		answerEach(ctx, meter, "Placing findings", ofChunk, answerInChunk),
		answerEach(ctx, meter, "Tracing findings", ofRoot, func(questions []question) { answerInRoot(ctx, questions) }),
	)
	for f, spots := range others {
		for _, spot := range *spots {
			related := rule.Related{Object: f.Object, Path: f.Path, Note: "this has a part in the value"}
			f.Positions = append(f.Positions, Position{Related: related, Spot: spot})
		}
	}
	for _, list := range findings {
		slices.SortStableFunc(list, byPlace)
	}
	return err
}

func answerEach[K comparable](ctx context.Context, meter *progress.Meter, stage string, questions map[K][]question, answer func([]question)) error {
	lists := slices.Collect(maps.Values(questions))
	return meter.Each(ctx, stage, len(lists), func(i int) error {
		answer(lists[i])
		return nil
	})
}

func answerInChunk(questions []question) {
	var locator manifest.Locator
	for _, q := range questions {
		*q.spot = locator.Locate(q.entry.Origin, q.Path, q.Conceal)
	}
}

func answerInRoot(ctx context.Context, questions []question) {
	asked := make([]render.Question, len(questions))
	for i, q := range questions {
		asked[i] = render.Question{Object: q.entry.Rendered, Question: q.Question}
	}
	for i, answer := range asked[0].Object.Root().Trace(ctx, asked) {
		*questions[i].spot = answer.Spot
		if questions[i].others != nil {
			*questions[i].others = answer.Others
		}
	}
}

func byPlace(a, b Finding) int {
	if order := cmp.Or(strings.Compare(a.Spot.File, b.Spot.File), a.Spot.Line-b.Spot.Line, a.Spot.Column-b.Spot.Column); order != 0 {
		return order
	}
	return cmp.Or(fieldpath.Compare(a.Path, b.Path), strings.Compare(a.Rule, b.Rule))
}
