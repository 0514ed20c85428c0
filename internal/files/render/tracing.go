package render

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/files/trace"
)

// Question asks where a field of one of a root's objects is written.
type Question struct {
	Object *Object
	trace.Question
}

// Trace answers questions about the root's objects.
func (r *Root) Trace(ctx context.Context, questions []Question) []trace.Answer {
	above := r.filesAbove()
	rendering := trace.Rendering{Files: unique(r.read, above), Settings: r.settingsFiles}
	if r.fillsVariables {
		rendering.Settings = unique(r.settingsFiles, above)
	}
	rendering.Again = func(edits map[string][]byte) []map[string]any {
		again := &repetition{ctx: ctx, edits: edits, done: map[*Root]map[objectPlace]*Object{}}
		contents := make([]map[string]any, len(questions))
		for i, q := range questions {
			contents[i] = again.of(q.Object).content()
		}
		return contents
	}
	asked := make([]trace.Question, len(questions))
	for i, q := range questions {
		asked[i] = q.Question
		asked[i].Content = q.Object.content()
	}
	answers := r.survey.tracer.Trace(rendering, asked)
	for i := range answers {
		if answers[i].Spot.File == "" {
			answers[i].Spot = manifest.Spot{File: r.survey.repository.Show(r.entry), Line: 1, Column: 1, Marked: "…"}
		}
	}
	return answers
}

// repetition renders again, with some files edited.
type repetition struct {
	ctx   context.Context
	edits map[string][]byte
	// done is nil for a root that the edits do not reach.
	done map[*Root]map[objectPlace]*Object
}

// of returns what becomes of an object, or nil.
func (p *repetition) of(obj *Object) *Object {
	if obj == nil {
		return nil
	}
	objects, isDone := p.done[obj.root]
	if !isDone {
		objects = p.repeat(obj.root)
		p.done[obj.root] = objects
	}
	if objects == nil {
		return obj
	}
	return objects[obj.place()]
}

func (p *repetition) repeat(root *Root) map[objectPlace]*Object {
	isEdited := slices.ContainsFunc(root.read, func(name string) bool { return p.edits[name] != nil })
	if !isEdited && !slices.ContainsFunc(root.above(), func(obj *Object) bool { return p.of(obj) != obj }) {
		return nil
	}
	how, err := p.recipeOf(root)
	if err != nil {
		return map[objectPlace]*Object{} // All its objects are gone.
	}
	return byPlace(root.produce(p.ctx, how, root.survey.repository.Edited(p.edits)).objects)
}

// recipeOf gives the deployer its inputs by their order, since their names may have been edited too.
func (p *repetition) recipeOf(root *Root) (recipe, error) {
	if root.deployer == nil {
		return root.recipe, nil
	}
	deployer, inputs := p.of(root.deployer), root.inputs
	if deployer == nil {
		return nil, errors.New("the deployer is gone")
	}
	d := root.survey.deploymentOf(deployer, func(string, string, string) *Object {
		if len(inputs) == 0 {
			return nil
		}
		next := inputs[0]
		inputs = inputs[1:]
		return p.of(next)
	})
	if root.index >= len(d.recipes) {
		return nil, fmt.Errorf("%s deploys less than before", deployer)
	}
	return d.recipes[root.index], nil
}

// above returns the objects of other roots that the root depends on.
func (r *Root) above() []*Object {
	return slices.DeleteFunc(append([]*Object{r.deployer}, r.inputs...), func(o *Object) bool { return o == nil })
}

// filesAbove returns all files that those objects depend on.
func (r *Root) filesAbove() []string {
	var names []string
	visited := map[*Root]bool{}
	var visit func(root *Root)
	visit = func(root *Root) {
		for _, obj := range root.above() {
			if !visited[obj.root] {
				visited[obj.root] = true
				visit(obj.root)
				names = append(names, obj.root.read...)
			}
		}
	}
	visit(r)
	return names
}
