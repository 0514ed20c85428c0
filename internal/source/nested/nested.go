// Package nested copies the mappings and lists that YAML is decoded into.
package nested

// Rewrite returns a copy of a value. replace sees each part before those inside it, with the key that it stands under, which
// is "" for the whole and for an item of a list. What it replaces is not looked into.
func Rewrite(value any, replace func(key string, part any) (replacement any, isReplaced bool)) any {
	var rewrite func(key string, part any) any
	rewrite = func(key string, part any) any {
		if replacement, isReplaced := replace(key, part); isReplaced {
			return replacement
		}
		switch part := part.(type) {
		case map[string]any:
			fields := make(map[string]any, len(part))
			for name, inner := range part {
				fields[name] = rewrite(name, inner)
			}
			return fields
		case []any:
			items := make([]any, len(part))
			for i, item := range part {
				items[i] = rewrite("", item)
			}
			return items
		}
		return part
	}
	return rewrite("", value)
}
