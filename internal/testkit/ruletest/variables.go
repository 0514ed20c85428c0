package ruletest

import (
	"maps"
	"slices"
	"testing"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// checkVariables puts a variable in place of each value of a correct manifest in turn, lists and mappings too. None
// may give an error.
func (c Case) checkVariables(t *testing.T) {
	t.Helper()
	spellings := []string{"${VALUE}", "$VALUE", `${VALUE:=""}`}
	count := 0
	for i, original := range c.input.Objects {
		obj := original.DeepCopy()
		changed := c
		changed.input.Objects = slices.Clone(c.input.Objects)
		changed.input.Objects[i] = obj
		for _, name := range []string{"metadata", "spec", "stringData"} {
			eachValue(obj.Object[name], fieldpath.New(name), func(path *fieldpath.Path, set func(any)) {
				if len(c.old.Objects) > 0 && path.Equal(fieldpath.New("metadata", "name")) {
					return // Under another name it is no update.
				}
				count++
				set(spellings[count%len(spellings)])
				report := changed.validate(t, changed.text(), c.old.YAML(), false)
				isWarned := false
				for _, f := range report.Findings {
					isWarned = isWarned || f.Rule == "unfilled-variable"
					if f.Severity == rule.Error && !slices.Contains(c.despite, f.Rule) {
						t.Errorf("a variable in %s %s gives [%s] at %s: %s", obj.GetKind(), path, f.Rule, f.Subject(), f.Message)
					}
				}
				if isWarned && report.Summary.Unchecked == 0 {
					t.Errorf("a variable in %s %s is not counted as unchecked", obj.GetKind(), path)
				}
			})
		}
	}
}

// eachValue visits everything inside a value. What the visit sets is undone after it.
func eachValue(value any, path *fieldpath.Path, visit func(path *fieldpath.Path, set func(any))) {
	part := func(original any, path *fieldpath.Path, set func(any)) {
		visit(path, set)
		set(original)
		eachValue(original, path, visit)
	}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			part(value[name], path.Child(name), func(v any) { value[name] = v })
		}
	case []any:
		for i := range value {
			part(value[i], path.Index(i), func(v any) { value[i] = v })
		}
	}
}
