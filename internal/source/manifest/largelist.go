package manifest

import (
	"bytes"
	"regexp"
)

// largeList is the size from which a list is cut into its items, to be parsed side by side and in little memory.
const largeList = 256 << 10

var (
	itemStart    = regexp.MustCompile(`^ *- `)
	placedAnchor = regexp.MustCompile(`[-:,\[{]\s*&\w`)
)

// splitList cuts a list that is laid out as kubectl prints one. It leaves any other document whole, and a list
// with anchors, since another item may use them.
func (c *Chunk) splitList() []*Chunk {
	whole := []*Chunk{c}
	if bytes.Count(c.text, []byte("\r")) != bytes.Count(c.text, []byte("\r\n")) {
		return whole // The parser sees more lines than this does.
	}
	var (
		items   []*Chunk
		inItems bool
		// dash is how each item's first line starts, and frame is the document without its items.
		dash, frame []byte
	)
	start := 0
	end := 0
	number := c.line - 1
	for line := range bytes.Lines(c.text) {
		number++
		end += len(line)
		if inItems && dash == nil && !isBlank(line) {
			dash = itemStart.Find(line)
		}
		switch {
		case isBlank(line):
		case bytes.IndexByte(line, '&') >= 0 && placedAnchor.Match(line), inItems && dash == nil:
			return whole
		case inItems && bytes.HasPrefix(line, dash):
			start = end - len(line)
			items = append(items, c.part(start, end, number))
		case line[0] == '-' && !bytes.HasPrefix(line, separator):
			return whole
		case line[0] != ' ' && line[0] != '\t':
			inItems = string(bytes.TrimSpace(line)) == "items:"
		}
		if inItems && len(items) > 0 {
			items[len(items)-1].text = c.text[start:end]
		} else {
			frame = append(frame, line...)
		}
	}

	if len(items) == 0 {
		return whole
	}
	list, isList := emptyList(frame)
	if !isList {
		return whole
	}
	for _, item := range items {
		item.list = &list
	}
	return items
}

// emptyList has the parser confirm what is left of a list without its items.
func emptyList(frame []byte) (listType, bool) {
	if len(frame) > largeList || alias.Match(frame) {
		return listType{}, false
	}
	root, mayRepeat, err := (&Chunk{text: frame}).value()
	content, _ := root.(map[string]any)
	list, items, isList := asList(content)
	return list, err == nil && !mayRepeat && isList && items == nil
}
