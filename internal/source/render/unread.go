package render

import (
	"bytes"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/kustomize"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/mentions"
)

// This file is about the plain files whose objects a plan has not seen: templates, and what does not parse.

// unreadFiles says why each such file was left out, by its key.
func (d *side) unreadFiles() map[string]string {
	problems := map[string]string{}
	finished, _ := SortTemplates(slices.Collect(maps.Values(d.files)))
	isFinished := make(map[string]bool, len(finished))
	for _, file := range finished {
		isFinished[file.Name] = true
	}
	keyByName := make(map[string]string, len(d.files))
	for key, file := range d.files {
		keyByName[file.Name] = key
		isUnread := !isFinished[file.Name] || isBrokenUnnoticed(file)
		if isUnread && !d.covered.Has(file.Name) && (mentions.GroupThatIsRead(file.Text) || mayHaveDeployers(file.Text) || kustomize.IsFile(key)) {
			problems[key] = "it is a template, or does not parse"
		}
	}
	for _, err := range d.Unreadable {
		key, isFile := keyByName[err.File]
		if !isFile {
			key = err.File
		}
		if !d.covered.Has(err.File) {
			problems[key] = "it cannot be read: " + err.Error()
		}
	}
	return problems
}

var templateMarks = [][]byte{[]byte("{{"), []byte("{%"), []byte("${")}

// isBrokenUnnoticed reports whether a part of a file does not parse. It does not parse again a file that would have been
// unreadable if that mattered.
func isBrokenUnnoticed(file manifest.File) bool {
	hasMark := slices.ContainsFunc(templateMarks, func(mark []byte) bool { return bytes.Contains(file.Text, mark) })
	if !hasMark && !mayHaveDeployers(file.Text) && !kustomize.IsFile(filepath.Base(file.Name)) {
		return false
	}
	return slices.ContainsFunc(manifest.Split(file), func(chunk *manifest.Chunk) bool {
		_, err := chunk.Parse()
		return err != nil && !chunk.Ignored
	})
}

// addFiles adds a producer for each file that either revision has left out, and that this one has.
func (d *side) addFiles(keys []string, problems map[string]string) {
	if len(keys) == 0 {
		return
	}
	// A template's tool and values are not known. Take them to be the files beside it that hold no objects.
	valuesIn := map[string]inputs.Set{}
	for key, file := range d.files {
		if !bytes.Contains(file.Text, []byte("apiVersion")) || bytes.Contains(file.Text, []byte("#@overlay/")) {
			if valuesIn[path.Dir(key)] == nil {
				valuesIn[path.Dir(key)] = inputs.Set{}
			}
			valuesIn[path.Dir(key)][key] = d.asInput(file)
		}
	}
	for _, s := range d.surveys {
		for name, file := range s.input {
			if _, isApplied := d.files[s.relative(name)]; !isApplied {
				d.files[s.relative(name)] = file // In this revision a tool reads it.
			}
		}
	}
	for _, key := range keys {
		file, exists := d.files[key]
		if !exists && problems[key] == "" {
			continue
		}
		own := d.asInput(file)
		if !exists {
			own = inputs.Input{Object: inputs.StandIn(inputs.FileKind, key), Content: inputs.Text([]byte(problems[key]))}
		}
		p := &producer{object: own.Object, key: "File " + key, leftOut: problems[key], side: d, fixed: inputs.Set{key: own}}
		p.besides = valuesIn[path.Dir(key)]
		d.producers = append(d.producers, p)
	}
}

func (d *side) asInput(file manifest.File) inputs.Input {
	name := file.Name
	if s, inRepository := d.surveyOf(file); s != nil {
		name = s.publicName(inRepository)
	}
	return inputs.Input{Object: inputs.StandIn(inputs.FileKind, name), Content: inputs.Text(file.Text)}
}
