package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

// span is where a JSON value is in a text.
type span struct {
	start, end int
}

// splitJSON returns nil unless the whole file is a stream of JSON values.
func splitJSON(file File) []*Chunk {
	if !bytes.HasPrefix(bytes.TrimSpace(file.Text), []byte("{")) {
		return nil
	}
	var spans []span
	for decoder := json.NewDecoder(bytes.NewReader(file.Text)); ; {
		value, err := nextValue(decoder)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil
		}
		spans = append(spans, splitJSONList(file.Text, value)...)
	}

	chunks := make([]*Chunk, len(spans))
	line, indent, counted := 1, 0, 0
	for i, value := range spans {
		passed := file.Text[counted:value.start]
		if lastBreak := bytes.LastIndexByte(passed, '\n'); lastBreak >= 0 {
			line, indent, passed = line+bytes.Count(passed, []byte("\n")), 0, passed[lastBreak+1:]
		}
		indent, counted = indent+utf8.RuneCount(passed), value.start
		chunks[i] = &Chunk{File: file.Name, text: joinSurrogates(file.Text[value.start:value.end]), line: line, indent: indent, written: file.written}
	}
	return chunks
}

// length takes a JSON value and keeps only its size.
type length int

func (l *length) UnmarshalJSON(value []byte) error {
	*l = length(len(value))
	return nil
}

func nextValue(decoder *json.Decoder) (span, error) {
	var size length
	err := decoder.Decode(&size)
	end := int(decoder.InputOffset())
	return span{start: end - int(size), end: end}, err
}

// splitJSONList returns the items of a large List, and any other value whole. The value is valid JSON.
func splitJSONList(text []byte, whole span) []span {
	if whole.end-whole.start < largeList || text[whole.start] != '{' {
		return []span{whole}
	}
	var kind string
	var items []span
	decoder := json.NewDecoder(bytes.NewReader(text[whole.start:whole.end]))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		switch key, err = decoder.Token(); {
		case err != nil:
		case key == "kind":
			err = decoder.Decode(&kind)
		case key == "items":
			items, err = itemsOf(decoder, whole.start)
		default:
			_, err = nextValue(decoder)
		}
	}
	if err != nil || !strings.HasSuffix(kind, "List") || len(items) == 0 {
		return []span{whole}
	}
	return items
}

func itemsOf(decoder *json.Decoder, offset int) (items []span, err error) {
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('[') {
		return nil, errors.New("not a list")
	}
	for err == nil && decoder.More() {
		var item span
		item, err = nextValue(decoder)
		items = append(items, span{start: offset + item.start, end: offset + item.end})
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return items, err
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	jsonEscape = regexp.MustCompile(`(?i)(?:\\ud[89a-f]..){1,2}|\\.`)
)

// joinSurrogates rewrites the one escape of JSON that YAML lacks: the pair that Python and PowerShell write for an
// emoji. Spaces after the string keep what follows in its column.
func joinSurrogates(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\ud`)) && !bytes.Contains(text, []byte(`\uD`)) {
		return text
	}
	return jsonString.ReplaceAllFunc(text, func(quoted []byte) []byte {
		joined := jsonEscape.ReplaceAllFunc(quoted, func(escape []byte) []byte {
			var decoded string
			if len(escape) == len(`\n`) || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &decoded) != nil {
				return escape
			}
			return []byte(strings.Trim(fmt.Sprintf("%+q", decoded), `"`))
		})
		return append(joined, bytes.Repeat([]byte(" "), len(quoted)-len(joined))...)
	})
}
