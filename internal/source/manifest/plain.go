package manifest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

// maxPlainKey stays below the length at which YAML stops taking text for a key.
const maxPlainKey = 512

// plain reads the YAML that kubectl, clusterctl and most people write, several times faster than the full parser:
// blocks with one-line scalars, in ASCII. It gives up on all else, errors included, and so decides nothing by itself.
type plain struct {
	rest string
	// line is the current one without its indentation. At the end, indent is -1.
	line   string
	indent int
	gaveUp bool
}

// parsePlain returns the chunk's value, or false if it needs the full parser. Keys and texts are parts of the chunk's
// own text, which is kept anyway to locate findings.
func (c *Chunk) parsePlain() (any, bool) {
	if c.isJSON || !isPlainText(c.text) {
		return nil, false
	}
	p := plain{rest: unsafe.String(unsafe.SliceData(c.text), len(c.text))} // A chunk's text never changes.
	p.next()
	if p.line == "---" && bytes.HasPrefix(c.text, separator) {
		p.next()
	}
	if p.indent < 0 {
		return nil, false
	}
	root := p.block(0)
	return root, !p.gaveUp && p.indent < 0
}

func isPlainText(text []byte) bool {
	for i, b := range text {
		if (b < ' ' || b > '~') && b != '\n' && (b != '\r' || i+1 == len(text) || text[i+1] != '\n') {
			return false
		}
	}
	return true
}

func (p *plain) next() {
	for p.rest != "" && !p.gaveUp {
		var written string
		written, p.rest, _ = strings.Cut(p.rest, "\n")
		written = strings.TrimRight(written, " \r")
		p.line = strings.TrimLeft(written, " ")
		if p.line != "" && p.line[0] != '#' {
			p.indent = len(written) - len(p.line)
			return
		}
	}
	p.line, p.indent = "", -1
}

func (p *plain) giveUp() any {
	p.gaveUp, p.indent = true, -1
	return nil
}

func (p *plain) atItem() bool { return strings.HasPrefix(p.line, "- ") }

// block reads the lines of the current indentation. A deeper line after them is left over, and ends the attempt.
func (p *plain) block(depth int) any {
	switch {
	case depth > MaxDepth/2:
		return p.giveUp()
	case p.atItem():
		return p.sequence(depth)
	}
	return p.mapping(depth)
}

func (p *plain) sequence(depth int) any {
	var items []any
	for indent := p.indent; p.indent == indent && p.atItem(); {
		item := strings.TrimLeft(p.line[1:], " ")
		if _, _, isField := cutKey(item); isField {
			p.line, p.indent = item, indent+len(p.line)-len(item)
			items = append(items, p.block(depth+1))
		} else {
			items = append(items, p.scalar(item))
		}
	}
	return items
}

func (p *plain) mapping(depth int) any {
	fields := map[string]any{}
	for indent := p.indent; p.indent == indent; {
		key, value, isField := cutKey(p.line)
		_, repeated := fields[key]
		_, isWord := words[key]
		if !isField || repeated || isWord || mayBeNumber(key) {
			return p.giveUp()
		}
		if value != "" && value[0] != '#' {
			fields[key] = p.scalar(value)
			continue
		}
		p.next()
		if p.indent > indent || p.indent == indent && p.atItem() {
			fields[key] = p.block(depth + 1)
		} else {
			fields[key] = nil
		}
	}
	return fields
}

func cutKey(line string) (key, value string, isField bool) {
	end := 0
	for end < len(line) && (isAlphanumeric(line[end]) || end > 0 && strings.IndexByte("_./-", line[end]) >= 0) {
		end++
	}
	value, isField = strings.CutPrefix(line[end:], ":")
	return line[:end], strings.TrimLeft(value, " "), isField && end > 0 && end < maxPlainKey && (value == "" || value[0] == ' ')
}

func isAlphanumeric(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}

// scalar reads the rest of the current line.
func (p *plain) scalar(text string) any {
	defer p.next()
	switch first := text[0]; {
	case text == "{}":
		return map[string]any{}
	case text == "[]":
		return []any{}
	case first == '"' || first == '\'':
		inner, after, isClosed := strings.Cut(text[1:], text[:1])
		if isClosed && !strings.Contains(inner, `\`) && (after == "" || strings.HasPrefix(after, " #")) {
			return inner
		}
	case isAlphanumeric(first) || first == '/':
		text, _, _ = strings.Cut(text, " #")
		text = strings.TrimRight(text, " ")
		if !strings.Contains(text, ": ") && !strings.HasSuffix(text, ":") {
			return p.unquoted(text)
		}
	}
	return p.giveUp()
}

// words are the unquoted values that are no text in YAML 1.1, which kubectl reads.
var words = map[string]any{
	"null": nil, "Null": nil, "NULL": nil,
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "true": true, "True": true, "TRUE": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "false": false, "False": false, "FALSE": false, "off": false, "Off": false, "OFF": false,
}

// unquoted leaves every number but a whole decimal one to the full parser.
func (p *plain) unquoted(text string) any {
	if word, isWord := words[text]; isWord {
		return word
	}
	if !mayBeNumber(text) {
		return text
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && (text[0] != '0' || text == "0") {
		return whole
	}
	return p.giveUp()
}

var number = regexp.MustCompile(`^(0_*[box]_*[-+]?[[:xdigit:]_]*|0_*[BOX][[:xdigit:]_]*|[\d_]+(\.[\d_]*)?([eE]_*[-+]?[\d_]+)?)$`)

func mayBeNumber(text string) bool {
	return '0' <= text[0] && text[0] <= '9' && number.MatchString(text)
}
