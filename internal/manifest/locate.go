package manifest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Spot is a place in a file. Columns count characters from 1.
type Spot struct {
	File   string
	Line   int
	Column int
	// Before, Marked and After are the source line around the spot. Whatever else the line holds is replaced by
	// "…", since it may be a secret.
	Before, Marked, After string
}

// Locator finds fields by parsing their chunk again, so that positions cost no memory for the objects without
// findings. It keeps the last chunk: ask in the order of the input.
type Locator struct {
	chunk  *Chunk
	nodes  []*yaml.Node
	lines  []string
	fields map[*yaml.Node]map[string]writtenField
	// last is the last spot. The next one on its line is counted from there, since a whole List may be one line.
	last struct{ line, column, offset int }
}

// Locate returns where a field is written, given its path as field.Path prints it. For a field that is not
// written it returns the nearest parent that is. With conceal, the spot is the key, and the value is left out.
func (l *Locator) Locate(origin Origin, path string, conceal bool) Spot {
	if l.chunk != origin.Chunk {
		l.chunk, l.lines = origin.Chunk, strings.Split(string(origin.Chunk.text), "\n")
		l.last.line, l.fields = 0, map[*yaml.Node]map[string]writtenField{}
		l.nodes, _ = origin.Chunk.nodes() // It has parsed before.
	}
	var key *yaml.Node
	value, rest := l.nodes[origin.item], "."+path
	inFlow := value.Style&yaml.FlowStyle != 0
	for rest != "" {
		nextKey, next, remaining := l.descend(followAlias(value), rest)
		if next == nil {
			break
		}
		inFlow = inFlow || followAlias(value).Style&yaml.FlowStyle != 0
		key, value, rest = nextKey, next, remaining
	}

	showsValue := rest == "" && !conceal && value.Kind == yaml.ScalarNode && value.Value != ""
	switch {
	case showsValue:
		return l.spot(value, inFlow, true)
	case key != nil:
		return l.spot(key, inFlow, false)
	case value.Kind == yaml.MappingNode && len(value.Content) > 0:
		return l.spot(value.Content[0], inFlow || value.Style&yaml.FlowStyle != 0, false)
	}
	spot := l.spot(value, true, false)
	spot.Marked = "…"
	return spot
}

// descend takes one step along path. Keys may contain dots and brackets, so the written keys are matched against
// the path, and the longest wins.
func (l *Locator) descend(node *yaml.Node, path string) (key, value *yaml.Node, rest string) {
	if node.Kind == yaml.SequenceNode {
		digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && 0 <= i && i < len(node.Content) {
			return nil, node.Content[i], rest
		}
		return nil, nil, ""
	}
	fields := l.fieldsOf(node)
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		name, isStep := strings.CutPrefix(path[:end], ".")
		if !isStep && path[0] == '[' {
			name, isStep = strings.CutSuffix(path[1:end], "]")
		}
		if found, isWritten := fields[name]; isStep && isWritten {
			return found.key, found.value, path[end:]
		}
	}
	return nil, nil, ""
}

type writtenField struct {
	key, value *yaml.Node
}

func (l *Locator) fieldsOf(node *yaml.Node) map[string]writtenField {
	fields, known := l.fields[node]
	if !known {
		fields = map[string]writtenField{}
		eachField(node, func(key, value *yaml.Node) {
			name, _ := keyName(key)
			fields[name] = writtenField{key: key, value: value}
		})
		l.fields[node] = fields
	}
	return fields
}

// eachField visits a mapping's fields, merged ones included. Of several with one name, the last visited counts.
func eachField(node *yaml.Node, visit func(key, value *yaml.Node)) {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		key, value := node.Content[i], followAlias(node.Content[i+1])
		switch {
		case !isMerge(key):
			visit(key, node.Content[i+1])
		case value.Kind == yaml.SequenceNode:
			for _, source := range slices.Backward(value.Content) {
				eachField(followAlias(source), visit)
			}
		default:
			eachField(value, visit)
		}
	}
}

func (l *Locator) spot(node *yaml.Node, sharesLine, isValue bool) Spot {
	spot := Spot{File: l.chunk.File, Line: l.chunk.fileLine(node.Line), Column: node.Column}
	if node.Line == 1 {
		spot.Column += l.chunk.indent
	}
	if node.Line > len(l.lines) {
		return spot
	}
	line := strings.TrimRight(l.lines[node.Line-1], "\r ")
	start := l.offset(line, node)
	end := start + tokenLength(line[start:], node)
	spot.Before, spot.Marked, spot.After = line[:start], line[start:end], line[end:]

	// In flow style a line can hold any number of other fields.
	if sharesLine && strings.ContainsAny(spot.Before, "{[,") {
		spot.Before = "… "
	}
	switch after := strings.TrimSpace(spot.After); {
	case after == "" || after == ":" || after == ",":
	case !isValue && after[0] == ':':
		spot.After = ": …"
	case sharesLine || !isValue:
		spot.After = " …"
	}
	return spot
}

// offset turns a node's column into bytes.
func (l *Locator) offset(line string, node *yaml.Node) int {
	at := &l.last
	if at.line != node.Line {
		at.line, at.column, at.offset = node.Line, 1, 0
	}
	for ; at.column < node.Column && at.offset < len(line); at.column++ {
		_, size := utf8.DecodeRuneInString(line[at.offset:])
		at.offset += size
	}
	for ; at.column > node.Column; at.column-- {
		_, size := utf8.DecodeLastRuneInString(line[:at.offset])
		at.offset -= size
	}
	return at.offset
}

// tokenLength measures the scalar at the start of text, or gives one character if that cannot be told.
func tokenLength(text string, node *yaml.Node) int {
	if text == "" {
		return 0
	}
	if quote := text[0]; quote == '"' || quote == '\'' {
		if end := strings.IndexByte(text[1:], quote); end >= 0 {
			return end + 2
		}
		return len(text)
	}
	if node.Value != "" && strings.HasPrefix(text, node.Value) {
		return len(node.Value)
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}
