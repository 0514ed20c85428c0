package manifest

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/doc/scalar"
)

// This file reads the templates in which envsubst switches a line on or off, by putting nothing or "#" for a variable
// at its start. Such a line is read as switched on, and its values count as unknown.

const (
	// anyVariable may have another in its default.
	anyVariable = `(?:\$\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\$\(\w+\)|\$\w+\b)`
	// fieldStart is a key or an item of a list.
	fieldStart = `(?:["']?[A-Za-z][\w./-]*["']?:(?:\s|$)|-(?:\s|$))`
)

var (
	switchedLine = regexp.MustCompile(`(?m)^(?P<indent> *)(?P<variables>` + anyVariable + `+)(?P<gap> *)(?P<field>` + fieldStart + `)`)
	// switchedKey is what YAML makes of such a line, where it parses at all. Without the gap, it may well be a tag's key.
	switchedKey  = regexp.MustCompile(`^` + anyVariable + `+(?: +\S|- )`)
	variableName = regexp.MustCompile(`\w+`)
)

// switchedOn are the ways to switch a line on: the variable is empty, or a space, or stands for the gap after it too.
var switchedOn = []string{"${indent}${gap}${field}", "${indent} ${gap}${field}", "${indent}${field}"}

// HasSwitches reports whether a variable stands before a field, in a way that keeps the chunk from being read as it is.
func (c *Chunk) HasSwitches() bool {
	if bytes.IndexByte(c.text, '$') < 0 || !c.mayHaveSwitches() {
		return false
	}
	documents, err := c.Parse()
	hasSwitchedKey := false
	for _, document := range documents {
		eachValue(document.Content, nil, func(path *fieldpath.Path, value any) any {
			key := path.Last().Name
			hasSwitchedKey = hasSwitchedKey || switchedKey.MatchString(key) || path.Parent() == nil && switchedLine.MatchString(key+":")
			return value
		})
	}
	return err != nil || hasSwitchedKey
}

// mayHaveSwitches runs the expression only on the lines that start with a variable, which is much faster.
func (c *Chunk) mayHaveSwitches() bool {
	for line := range bytes.Lines(c.text) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("$")) && switchedLine.Match(line) {
			return true
		}
	}
	return false
}

// SwitchedOn returns the chunk with all its lines switched on. It returns nil if that does not parse, or if a switch
// stands before a field at the top, so that it is not known what the object is.
func (c *Chunk) SwitchedOn() *Chunk {
	switches, number := map[int]string{}, 0
	for line := range bytes.Lines(c.text) {
		number++
		if match := switchedLine.FindSubmatch(line); match != nil {
			switches[c.fileLine(number)] = "${" + string(variableName.Find(match[switchedLine.SubexpIndex("variables")])) + "}"
		}
	}
	for _, way := range switchedOn {
		on := *c
		on.text = switchedLine.ReplaceAll(c.text, []byte(way))
		on.switches = switches
		if documents, err := on.Parse(); err == nil && !on.switchesAtTop(documents) {
			return &on
		}
	}
	return nil
}

func (c *Chunk) switchesAtTop(documents []Document) bool {
	var locator Locator
	for _, document := range documents {
		for key := range document.Content {
			if c.switches[locator.Locate(document.Origin, fieldpath.New(key), true).Line] != "" {
				return true
			}
		}
	}
	return false
}

// markSwitched puts the variable of a switch before each value that it governs. The value stays, for a plan to compare.
func (c *Chunk) markSwitched(document *Document) {
	var locator Locator
	switchOf := map[string]string{}
	eachValue(document.Content, nil, func(path *fieldpath.Path, value any) any {
		variable := cmp.Or(switchOf[path.Parent().String()], c.switches[locator.Locate(document.Origin, path, true).Line])
		switch value.(type) {
		case map[string]any, []any, nil:
			switchOf[path.String()] = variable
		default:
			if variable != "" {
				return variable + scalar.Text(value)
			}
		}
		return value
	})
	// Switches choose between the lines that have one key.
	document.RepeatedKeys = slices.DeleteFunc(document.RepeatedKeys, func(path *fieldpath.Path) bool {
		return c.switches[locator.Locate(document.Origin, path, true).Line] != ""
	})
}

// eachValue replaces each value below one with what visit returns, a parent before its children.
func eachValue(value any, path *fieldpath.Path, visit func(*fieldpath.Path, any) any) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = visit(path.Child(key), child)
			eachValue(child, path.Child(key), visit)
		}
	case []any:
		for i, item := range value {
			value[i] = visit(path.Index(i), item)
			eachValue(item, path.Index(i), visit)
		}
	}
}
