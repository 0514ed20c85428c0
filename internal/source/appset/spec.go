package appset

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// setSpec leaves generators and templates without a type, since parameters are filled into any text in them.
type setSpec struct {
	Generators        []map[string]any
	Template          map[string]any
	TemplatePatch     string
	GoTemplate        bool
	GoTemplateOptions []string
	SyncPolicy        struct{ PreserveResourcesOnDeletion bool }
}

// templateOptions are those that text/template knows. It panics on any other.
var templateOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", failOnMissingKey}

const failOnMissingKey = "missingkey=error"

func (r *run) read(set map[string]any) *Problem {
	if set["spec"] == nil {
		return unknown(nil, "it has no spec, or a variable breaks it")
	}
	if problem := decode(set["spec"], &r.set, specPath); problem != nil {
		return problem
	}
	r.namespace, _ = fieldpath.New("metadata", "namespace").ValueIn(set).(string)
	text, _ := json.Marshal(set["spec"]) // It has just been encoded.
	r.readsAnnotations = bytes.Contains(text, []byte("metadata.annotations"))
	for i, option := range r.set.GoTemplateOptions {
		if r.set.GoTemplate && !slices.Contains(templateOptions, option) {
			return failure(specPath.Child("goTemplateOptions").Index(i), "Go's templates have no such option; the usual one is %s", failOnMissingKey)
		}
	}
	return nil
}

// decode copies a value into a struct. Numbers become float64, as they are in Argo CD's templates.
func decode(value, into any, at *fieldpath.Path) *Problem {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err == nil {
		return nil
	}
	problem := &Problem{Path: at, Text: "a field has a type that Argo CD does not take", Effect: Mistake}
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) && mismatch.Field != "" {
		problem.Text = "Argo CD takes no " + kindOf(mismatch) + " for " + lastName(mismatch.Field)
	}
	return problem
}

// kindOf leaves out the number that the error may quote.
func kindOf(mismatch *json.UnmarshalTypeError) string {
	kind, _, _ := strings.Cut(mismatch.Value, " ")
	return kind
}

// lastName returns the end of a path of Go's fields, as a manifest spells it.
func lastName(path string) string {
	name := path[strings.LastIndex(path, ".")+1:]
	return strings.ToLower(name[:min(len(name), 1)]) + name[min(len(name), 1):]
}
