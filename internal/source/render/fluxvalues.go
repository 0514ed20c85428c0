package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// This file gives a HelmRelease's chart its name and its values.

// releaseName is Helm's name for the release. Flux shortens one that is longer than Helm allows.
func (spec fluxSpec) releaseName(deployer *Object) string {
	const maxLength, hashBytes = 53, 6
	name := cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+deployer.name(), "-"))
	if len(name) <= maxLength || mayBeVariable.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:maxLength-1-2*hashBytes], sum[:hashBytes])
}

func (r reference) valuesKey() string { return cmp.Or(r.ValuesKey, "values.yaml") }

var notAWord = regexp.MustCompile(`\W`)

// variable names the one that stands for a value at the target path which is not known.
func (r reference) variable() string { return notAWord.ReplaceAllString(r.TargetPath, "_") }

// setSyntax matches what has a meaning in a value of `helm --set`.
var setSyntax = regexp.MustCompile(`[\\,{}\[\]]`)

// assign puts a text at the target path.
func (r reference) assign(text string) layer {
	isIn := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case r.Literal:
		return layer{textAssignment: r.TargetPath + "=" + setSyntax.ReplaceAllString(text, `\$0`)}
	case isIn(`'`), isIn(`"`):
		return layer{textAssignment: r.TargetPath + "=" + strings.Trim(text, `'"`)}
	}
	return layer{assignment: r.TargetPath + "=" + text}
}

// lacksKey reports whether a ConfigMap or a Secret is written without an entry. An empty one is there for a
// controller to fill.
func (o *Object) lacksKey(key string) bool {
	entries := 0
	for _, field := range []string{"data", "stringData"} {
		data, _ := o.content()[field].(map[string]any)
		if _, has := data[key]; has {
			return false
		}
		entries += len(data)
	}
	return entries > 0 && !mayBeVariable.MatchString(key)
}

// addValuesFrom puts the inline values above those of other objects, but below any that has a target path. An optional
// object that the repository lacks is unknown too, since the cluster may have it from elsewhere.
func (r *chartRecipe) addValuesFrom(deployer *Object, spec fluxSpec, find finder) {
	var targeted []layer
	for _, ref := range spec.ValuesFrom {
		found := find(ref.Kind, deployer.namespace(), ref.Name)
		known, _ := dataOf(found)
		text, isKnown := known[ref.valuesKey()]
		switch {
		case isKnown && ref.TargetPath == "":
			r.values = append(r.values, layer{yaml: text})
		case isKnown:
			targeted = append(targeted, ref.assign(text))
		case ref.Optional && found.lacksKey(ref.valuesKey()):
		case ref.TargetPath == "":
			r.hasUnknownValues = true
		default:
			targeted = append(targeted, layer{textAssignment: ref.TargetPath + "=${" + ref.variable() + "}"})
		}
	}
	r.values = append(r.values, layer{values: spec.Values})
	r.values = append(r.values, targeted...)
}
