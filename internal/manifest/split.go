package manifest

import (
	"bytes"
	"regexp"
	"strings"
)

// largeList is the size from which a List is cut into its items, to be parsed side by side and in little memory.
const largeList = 256 << 10

// Chunk is the text of one YAML document or JSON value. Chunks parse independently, so a broken one hides no other.
type Chunk struct {
	File string
	text []byte
	// line is the number of the first line, and indent the characters on it before the text.
	line    int
	indent  int
	written lineMap
	// isItems marks text from the block sequence of a List.
	isItems bool
}

// fileLine turns a line number in the chunk into one in the file as it is written.
func (c *Chunk) fileLine(inChunk int) int { return c.written.of(c.line + inChunk - 1) }

// Split cuts a file at its document markers, or between the values of a JSON stream. It cuts a large List too.
func Split(file File) []*Chunk {
	if chunks := splitJSON(file); chunks != nil {
		return chunks
	}
	var chunks []*Chunk
	start, startLine, offset, number := 0, 1, 0, 0
	cut := func(end, next, nextLine int) {
		if chunk := (&Chunk{File: file.Name, text: file.Text[start:end], line: startLine, written: file.written}); end-start >= largeList {
			chunks = append(chunks, chunk.splitList()...)
		} else if end > start {
			chunks = append(chunks, chunk)
		}
		start, startLine = next, nextLine
	}
	for line := range bytes.Lines(file.Text) {
		number++
		switch {
		case isMarker(line, "---"):
			cut(offset, offset, number)
		case isMarker(line, "..."), isMarker(line, "%YAML"):
			cut(offset, offset+len(line), number+1)
		}
		offset += len(line)
	}
	cut(offset, offset, number)
	return chunks
}

func isMarker(line []byte, marker string) bool {
	rest, found := bytes.CutPrefix(line, []byte(marker))
	return found && (len(rest) == 0 || bytes.IndexByte([]byte(" \t\r\n"), rest[0]) >= 0)
}

var (
	itemStart = regexp.MustCompile(`^ *- `)
	anchor    = regexp.MustCompile(`[-:,\[{]\s*&\w`)
)

// splitList cuts a List that is laid out as kubectl prints one. It leaves any other document whole, and a List
// with anchors, since another item may use them.
func (c *Chunk) splitList() []*Chunk {
	if bytes.Count(c.text, []byte("\r")) != bytes.Count(c.text, []byte("\r\n")) {
		return []*Chunk{c} // The parser sees more lines than this does.
	}
	var items []*Chunk
	var dash, frame []byte
	var inItems bool
	start, offset, number := 0, 0, c.line-1
	for line := range bytes.Lines(c.text) {
		number, offset = number+1, offset+len(line)
		content := bytes.TrimSpace(line)
		isBlank := len(content) == 0 || content[0] == '#'
		if inItems && dash == nil && !isBlank {
			dash = itemStart.Find(line)
		}
		switch {
		case bytes.IndexByte(line, '&') >= 0 && anchor.Match(line), inItems && dash == nil && !isBlank:
			return []*Chunk{c}
		case inItems && dash != nil && bytes.HasPrefix(line, dash):
			start, items = offset-len(line), append(items, &Chunk{File: c.File, line: number, written: c.written, isItems: true})
		case !isBlank && line[0] != ' ' && line[0] != '\t':
			if line[0] == '-' && !isMarker(line, "---") {
				return []*Chunk{c}
			}
			inItems = string(content) == "items:"
		}
		if inItems && len(items) > 0 {
			items[len(items)-1].text = c.text[start:offset]
		} else {
			frame = append(frame, line...)
		}
	}
	if len(items) == 0 || !isEmptyList(frame) {
		return []*Chunk{c}
	}
	return items
}

// isEmptyList has the parser confirm what is left of a List without its items.
func isEmptyList(frame []byte) bool {
	documents, _ := (&Chunk{text: frame}).Parse()
	if len(documents) != 1 || len(documents[0].RepeatedKeys) > 0 {
		return false
	}
	kind, _ := documents[0].Content["kind"].(string)
	items, hasItems := documents[0].Content["items"]
	return strings.HasSuffix(kind, "List") && hasItems && items == nil
}
