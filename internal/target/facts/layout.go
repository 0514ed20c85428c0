package facts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// layOut writes a snapshot for a tool that compares lines. Each answer has one, and so has each item of a list in it. Indenting
// everything would make the file three times as large.
func layOut(taken time.Time, answers map[string]any) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n\"apiVersion\": %q,\n\"kind\": %q,\n\"taken\": %q,\n\"answers\": {", SnapshotVersion, SnapshotKind, taken.UTC().Format(time.RFC3339))
	paths := slices.SortedFunc(maps.Keys(answers), func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	for i, path := range paths {
		fmt.Fprintf(&out, "%s\n%s: ", commaBefore(i), oneLine(path))
		fields, isObject := answers[path].(map[string]any)
		if !isObject {
			out.WriteString(oneLine(answers[path]))
			continue
		}
		out.WriteString("{")
		for j, name := range slices.Sorted(maps.Keys(fields)) {
			fmt.Fprintf(&out, "%s%s:%s", commaBefore(j), oneLine(name), linePerItem(fields[name]))
		}
		out.WriteString("}")
	}
	out.WriteString("\n}\n}\n")
	return out.Bytes()
}

func commaBefore(i int) string { return strings.Repeat(",", min(i, 1)) }

func linePerItem(value any) string {
	items, _ := value.([]any)
	if len(items) == 0 {
		return oneLine(value)
	}
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = oneLine(item)
	}
	return "[\n  " + strings.Join(lines, ",\n  ") + "\n]"
}

func oneLine(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It has been decoded from JSON.
	return strings.TrimSuffix(out.String(), "\n")
}
