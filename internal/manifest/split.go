package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"
)

// Chunk is the text of one YAML document or JSON value. Chunks parse independently, so a broken one hides no other.
type Chunk struct {
	File string
	text []byte
	// line is the number of the first line, and indent the characters on it before the text.
	line    int
	indent  int
	written lineMap
}

// fileLine turns a line number in the chunk into one in the file as it is written.
func (c *Chunk) fileLine(inChunk int) int { return c.written.of(c.line + inChunk - 1) }

// Split cuts a file at its document markers, or between the values of a JSON stream.
func Split(file File) []*Chunk {
	if chunks := splitJSON(file); chunks != nil {
		return chunks
	}
	var chunks []*Chunk
	start, startLine, offset, number := 0, 1, 0, 0
	cut := func(end, next, nextLine int) {
		if end > start {
			chunks = append(chunks, &Chunk{File: file.Name, text: file.Text[start:end], line: startLine, written: file.written})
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

// splitJSON returns nil unless the whole file is a stream of JSON values.
func splitJSON(file File) []*Chunk {
	if !bytes.HasPrefix(bytes.TrimSpace(file.Text), []byte("{")) {
		return nil
	}
	var chunks []*Chunk
	decoder := json.NewDecoder(bytes.NewReader(file.Text))
	line, indent, counted := 1, 0, 0
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return chunks
		} else if err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		start := end - len(value)
		passed := file.Text[counted:start]
		if lastBreak := bytes.LastIndexByte(passed, '\n'); lastBreak >= 0 {
			line, indent, passed = line+bytes.Count(passed, []byte("\n")), 0, passed[lastBreak+1:]
		}
		indent, counted = indent+utf8.RuneCount(passed), start
		chunks = append(chunks, &Chunk{File: file.Name, text: file.Text[start:end], line: line, indent: indent, written: file.written})
	}
}
