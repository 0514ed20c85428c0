package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// explain finds the line and the cause of an error from Chunk.value, in words that quote none of the text.
func (c *Chunk) explain(err error) *Error {
	if errors.Is(err, errSeparator) {
		return c.errorAt(1, "invalid YAML: "+err.Error())
	}
	if located := c.inspect(); located != nil {
		return located
	}
	return c.errorAt(1, "kubectl cannot convert this document to JSON")
}

// inspect returns the first thing in the chunk that is past a limit, or that kubectl would refuse.
func (c *Chunk) inspect() *Error {
	root, err := c.nodes()
	if errors.Is(err, io.EOF) {
		return nil // There are only comments.
	}
	if err != nil {
		return c.syntaxError(err)
	}
	i := inspector{chunk: c, aliasLimit: c.maxAliasedValues()}
	return i.node(root, 0)
}

// inspector walks a document as it would be expanded.
type inspector struct {
	chunk         *Chunk
	aliasLimit    int
	aliasedValues int
	// outerAlias is the first alias on the way to the current node, if there is one.
	outerAlias *yaml.Node
}

func (i *inspector) node(node *yaml.Node, depth int) *Error {
	if depth > MaxDepth {
		return i.chunk.errorAt(node.Line, errTooDeep.Error())
	}
	if i.outerAlias != nil {
		i.aliasedValues += 1 + len(node.Value)/aliasedTextUnit
		if i.aliasedValues > i.aliasLimit {
			return i.chunk.errorAt(i.outerAlias.Line, fmt.Sprintf("aliases expand to more than %d values", i.aliasLimit))
		}
	}
	if node.Kind == yaml.AliasNode {
		if i.outerAlias == nil {
			i.outerAlias = node
			defer func() { i.outerAlias = nil }()
		}
		return i.node(node.Alias, depth+1)
	}

	for position, child := range node.Content {
		if err := i.node(child, depth+1); err != nil {
			return err
		}
		var cause string
		if node.Kind == yaml.MappingNode && position%2 == 0 {
			cause = whyNoKey(child, node.Content[position+1])
		} else {
			cause = whyNoValue(child)
		}
		if cause != "" {
			return i.chunk.errorAt(child.Line, cause)
		}
	}
	return nil
}

func whyNoKey(key, value *yaml.Node) string {
	isNoMapping := func(node *yaml.Node) bool { return followAlias(node).Kind != yaml.MappingNode }
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	switch {
	case followAlias(key).Kind != yaml.ScalarNode:
		return "a key is itself a mapping or a list; is this a template that has not been rendered?"
	case key.ShortTag() == "!!null":
		return "a key is null; put it in quotes"
	case isMerge(key) && slices.ContainsFunc(sources, isNoMapping):
		return `"<<" takes a mapping or a list of mappings`
	}
	return ""
}

func whyNoValue(node *yaml.Node) string {
	// The two parsers differ on what a boolean is.
	isTagged := node.Style&yaml.TaggedStyle != 0 && node.ShortTag() != "!!bool"
	if node.Kind != yaml.ScalarNode || !isTagged && node.ShortTag() != "!!float" {
		return ""
	}
	var decoded any
	if node.Decode(&decoded) != nil {
		return "the value does not fit its tag"
	}
	if number, _ := decoded.(float64); math.IsInf(number, 0) || math.IsNaN(number) {
		return "JSON has no such number; put it in quotes"
	}
	return ""
}

// The YAML library gives a syntax error's line only in its text.
var (
	yamlError     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
)

func (c *Chunk) syntaxError(err error) *Error {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // The parser gives no number for the first line.
	line, cause := max(line, 1), parts[2]

	lines := bytes.Split(c.text, []byte("\n"))
	anchor := unknownAnchor.FindStringSubmatch(cause)
	switch {
	case anchor != nil:
		// The name is left out: it may be an unquoted password.
		cause = `a value starts with "*" but names no anchor in this document; put it in quotes`
		before, _, _ := bytes.Cut(c.text, []byte("*"+anchor[1]))
		line = 1 + bytes.Count(before, []byte("\n"))
	case strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start any token"):
		for i := line - 1; i < len(lines); i++ {
			if bytes.HasPrefix(bytes.TrimLeft(lines[i], " "), []byte("\t")) {
				line, cause = i+1, "the line is indented with a tab; use spaces"
				break
			}
		}
	case bytes.IndexByte(c.text, 0) >= 0:
		cause = "it holds zero bytes; save the file as UTF-8"
	}
	return c.errorAt(min(line, len(lines)), "invalid YAML: "+cause)
}
