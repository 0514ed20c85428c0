// Package trace finds the text in a repository that a rendered field comes from.
//
// Neither kustomize nor Helm can say. So each value that may be the source gets a mark of its own, everything is
// rendered again, and the marks that arrive in the field name its sources. That holds for patches, replacements, values
// and variables alike, through any number of tools, and needs no model of what they do.
package trace

import (
	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/files/repo"
)

// Tracer answers for one repository. It is safe for concurrent use.
type Tracer struct {
	Repository *repo.Repository
	files      repo.Cache[*file]
}

// Rendering is one set of objects that are rendered together.
type Rendering struct {
	// Files are all that it reads, in that order. Settings are those whose values may become a part of a field.
	Files, Settings []string
	// Again renders with some files edited, and returns the content of the questions' objects, or nil where it has none.
	Again func(edits map[string][]byte) []map[string]any
}

// Question asks where a field is written.
type Question struct {
	Content map[string]any
	Path    *fieldpath.Path
	// OfKey asks for the key, where the value comes from elsewhere.
	OfKey bool
	// Conceal keeps the value out of the answer.
	Conceal bool
	// Quoted is a text in which the part of the value that matters may be quoted.
	Quoted string
}

// Answer is the place that a person would edit, and the others that have a part in the value.
type Answer struct {
	// Spot has no File if nothing was found.
	Spot   manifest.Spot
	Others []manifest.Spot
}

// maxRenderings bounds the work for one Rendering. Past it, the likeliest site is taken.
const maxRenderings = 48

// Trace answers questions about one rendering.
func (t *Tracer) Trace(rendering Rendering, questions []Question) []Answer {
	j := &job{Rendering: rendering, left: maxRenderings, alone: map[*site][]map[string]any{}}
	files := t.open(rendering.Files)
	settings := t.open(rendering.Settings)
	var open []*search
	searches := make([]*search, len(questions))
	for i, q := range questions {
		searches[i] = newSearch(i, q, files, settings)
		if searches[i].sources == nil && len(searches[i].candidates) > 0 {
			open = append(open, searches[i])
		}
	}

	j.mark(open)
	answers := make([]Answer, len(questions))
	for i, s := range searches {
		if s.sources == nil && len(open) > 1 && len(s.candidates) > 0 {
			j.mark([]*search{s}) // Another question's marks may have broken the rendering.
		}
		if s.sources == nil {
			j.tryEach(s)
		}
		answers[i] = s.answer(t.Repository, files)
	}
	return answers
}

func (t *Tracer) open(names []string) []*file {
	files := make([]*file, len(names))
	for i, name := range names {
		files[i], _ = t.files.Get(name, func() (*file, error) {
			content, _ := t.Repository.Bytes(name) // It has been read before.
			return newFile(name, content), nil
		})
	}
	return files
}
