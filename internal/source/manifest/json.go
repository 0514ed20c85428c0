package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// cursor turns offsets in a text into positions. It only moves forward.
type cursor struct {
	text   []byte
	offset int
	// line counts from 1, and indent is the number of characters before the offset on its line.
	line, indent int
}

func (c *cursor) moveTo(offset int) {
	passed := c.text[c.offset:offset]
	if lastBreak := bytes.LastIndexByte(passed, '\n'); lastBreak >= 0 {
		c.line += bytes.Count(passed, []byte("\n"))
		c.indent = 0
		passed = passed[lastBreak+1:]
	}
	c.indent += utf8.RuneCount(passed)
	c.offset = offset
}

// jsonReader is a json.Decoder that can tell where its next value starts.
type jsonReader struct {
	*json.Decoder
	text []byte
}

func newJSONReader(text []byte) jsonReader {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return jsonReader{Decoder: decoder, text: text}
}

func (r jsonReader) nextStart() int {
	return len(r.text) - len(bytes.TrimLeft(r.text[r.InputOffset():], " \t\r\n,:"))
}

// span is where a JSON value is in a text.
type span struct {
	start, end int
}

func (r jsonReader) skipValue() (span, error) {
	start := r.nextStart()
	err := r.Decode(new(json.RawMessage))
	return span{start: start, end: int(r.InputOffset())}, err
}

// splitJSON cuts a file that starts like JSON. As for kubectl, it goes on as YAML if the first or second value is none.
func splitJSON(file File) []*Chunk {
	var chunks []*Chunk
	reader := newJSONReader(file.Text)
	at := cursor{text: file.Text, line: 1}
	chunkAt := func(start, end int) *Chunk {
		at.moveTo(start)
		return &Chunk{File: file.Name, text: file.Text[start:end], line: at.line, indent: at.indent, written: file.written}
	}
	for count, end := 0, 0; ; count++ {
		value, err := reader.skipValue()
		switch {
		case errors.Is(err, io.EOF):
			return chunks
		case err != nil && count <= 1:
			blank, _, _ := bytes.Cut(file.Text[end:value.start], []byte("\n"))
			if count == 1 && len(bytes.TrimSpace(blank)) == 0 {
				end = min(end+len(blank)+1, value.start)
			}
			return append(chunks, chunkAt(end, len(file.Text)).splitYAML()...)
		case err != nil:
			broken := chunkAt(value.start, len(file.Text))
			broken.err = broken.errorAt(1, "invalid JSON: the value that starts here cannot be read")
			return append(chunks, broken)
		}

		end = value.end
		list, items := splitJSONList(file.Text[value.start:value.end])
		for _, item := range items {
			chunk := chunkAt(value.start+item.start, value.start+item.end)
			chunk.isJSON, chunk.list = true, list
			chunks = append(chunks, chunk)
		}
	}
}

// splitJSONList returns the type and the items of a large list. Any other value is its own only item, with no type.
func splitJSONList(text []byte) (*listType, []span) {
	whole := []span{{end: len(text)}}
	if len(text) < largeList || text[0] != '{' {
		return nil, whole
	}
	list, items, err := readJSONList(newJSONReader(text))
	if err != nil || list.kind == "" || len(items) == 0 {
		return nil, whole
	}
	return &list, items
}

func readJSONList(reader jsonReader) (list listType, items []span, err error) {
	_, err = reader.Token()
	for err == nil && reader.More() {
		var key json.Token
		if key, err = reader.Token(); err != nil {
			break
		}
		switch key {
		case "apiVersion":
			list.apiVersion = ""
			err = reader.Decode(&list.apiVersion)
		case "kind":
			list.kind = ""
			err = reader.Decode(&list.kind)
		case "items":
			items, err = reader.items()
		default:
			_, err = reader.skipValue()
		}
	}
	return list, items, err
}

func (r jsonReader) items() ([]span, error) {
	if opening, err := r.Token(); err != nil || opening != json.Delim('[') {
		return nil, errors.New("not a list")
	}
	var items []span
	for r.More() {
		item, err := r.skipValue()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := r.Token()
	return items, err
}

// jsonNodes gives JSON the same tree of positions that YAML has.
func jsonNodes(text []byte) (*yaml.Node, error) {
	return newJSONReader(text).node(&cursor{text: text, line: 1})
}

func (r jsonReader) node(at *cursor) (*yaml.Node, error) {
	at.moveTo(r.nextStart())
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Line: at.line, Column: at.indent + 1}
	switch token := token.(type) {
	case string:
		node.Value = token
		return node, nil
	case json.Delim:
		node.Kind = yaml.SequenceNode
		node.Tag = ""
		node.Style = yaml.FlowStyle
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
	default:
		node.Value = string(r.text[at.offset:r.InputOffset()])
		return node, nil
	}

	for r.More() {
		child, err := r.node(at)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = r.Token()
	return node, err
}
