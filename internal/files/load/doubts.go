package load

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/files/manifest"
	"github.com/capz-armguard/armguard/internal/model/crdschema"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/resolve"
	"github.com/capz-armguard/armguard/internal/model/variables"
)

// This file finds the fields that a document lacks, and that the object may still have once it is applied.

// doubtOf returns the function that says why an error in one of an entry's fields is only a warning, or nil.
func (p *part) doubtOf(entry *Entry) func(*fieldpath.Path) string {
	hasVariableKey := entry.Written.Variables != nil && slices.ContainsFunc(entry.Written.Variables.Uses, func(use variables.Use) bool {
		return variableKey.MatchString(use.Path.Last().Name)
	})
	if !hasVariableKey && !p.file.isBesideKustomization && p.file.patchTargets == nil {
		return nil
	}
	file, origin := p.file, entry.Origin
	// Few documents have an error, so none is kept for that.
	written := sync.OnceValue(func() map[string]any { return contentAt(origin) })
	return func(path *fieldpath.Path) string {
		content := written()
		isAbsent := path.ValueIn(content) == nil
		switch {
		case isAbsent && hasVariableKey && isBesideVariableKey(content, path):
			return "a key with a variable in it may stand for this field"
		case (isAbsent || isDirective(path)) && file.isBesideKustomization:
			return "the kustomization beside this file does not list it, and it may be a patch"
		case (isAbsent || isDirective(path)) && file.patchTargets != nil && file.isPatch(content, isFragment(entry), path):
			return "no kustomization lists this file, and it looks like a patch"
		}
		return ""
	}
}

// isPatch reports whether a document is a patch that leaves a field to its target. One that is a whole object by its
// schema counts only if an object of its name has that field, and a fragment also by the company that it keeps.
func (f *file) isPatch(content map[string]any, isFragment bool, path *fieldpath.Path) bool {
	if isDirective(path) || content["$patch"] != nil || isFragment && f.patchTargets.SharesFolder(f.Path) {
		return true
	}
	return slices.ContainsFunc(f.patchTargets.Named(content), func(target map[string]any) bool {
		return isFragment || path.ValueIn(target) != nil
	})
}

// isFragment reports whether an object lacks a field that its schema requires.
func isFragment(entry *Entry) bool {
	violations := entry.Violations
	if aso, isASO := entry.Object.(*object.ASO); isASO {
		violations = resolve.Violations(aso, crdschema.Of(aso.GroupVersionKind()))
	}
	return slices.ContainsFunc(violations, func(v crdschema.Violation) bool { return v.Kind == crdschema.Missing })
}

// isDirective is true of the keys that only a strategic merge patch has.
func isDirective(path *fieldpath.Path) bool {
	if path == nil {
		return false
	}
	name, _, _ := strings.Cut(path.Last().Name, "/")
	return slices.Contains([]string{"$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"}, name)
}

// variableKey starts with a variable, which stands for its start, or comments it out. The rest is the submatch.
var variableKey = regexp.MustCompile(`^\$\{.*\}(.*)$`)

// isBesideVariableKey looks among the keys of the nearest parent of an absent field that is written.
func isBesideVariableKey(content map[string]any, path *fieldpath.Path) bool {
	for path.Parent() != nil && path.Parent().ValueIn(content) == nil {
		path = path.Parent()
	}
	parent, _ := path.Parent().ValueIn(content).(map[string]any)
	for key := range parent {
		if match := variableKey.FindStringSubmatch(key); match != nil && strings.HasSuffix(path.Last().Name, match[1]) {
			return true
		}
	}
	return false
}

func contentAt(origin manifest.Origin) map[string]any {
	documents, _ := origin.Chunk.Parse() // It has been parsed before.
	for _, document := range documents {
		if document.Origin.IsSame(origin) {
			return document.Content
		}
	}
	return nil
}
