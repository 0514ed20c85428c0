package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Origin says where a document was read from.
type Origin struct {
	Chunk *Chunk
	// item is the document's position among those of the chunk, which has several if it is a List.
	item int
}

// Document is one object, or one piece of other YAML.
type Document struct {
	Origin Origin
	// Content is nil if the document is not a mapping, and Items if it is not a sequence.
	Content map[string]any
	Items   []any
	// RepeatedKeys are written twice in one mapping. As for kubectl, the last one counts.
	RepeatedKeys []*field.Path
}

// Parse returns the chunk's document, the items of a List, or nothing if it is empty.
func (c *Chunk) Parse() ([]Document, *Error) {
	if documents, isPlain := c.parsePlain(); isPlain {
		return documents, nil
	}
	return c.parseFully()
}

func (c *Chunk) parseFully() ([]Document, *Error) {
	nodes, err := c.nodes()
	if err != nil {
		return nil, err
	}
	documents := make([]Document, len(nodes))
	convert := converter{aliasLimit: maxAliasedValues(len(c.text))}
	for i, node := range nodes {
		convert.sawRepeatedKey = false
		value, err := convert.value(node, 0)
		if err != nil {
			return nil, &Error{File: c.File, Line: c.fileLine(err.Line), Cause: err.Cause}
		}
		documents[i].Origin = Origin{Chunk: c, item: i}
		documents[i].Content, _ = value.(map[string]any)
		documents[i].Items, _ = value.([]any)
		if convert.sawRepeatedKey {
			documents[i].RepeatedKeys = repeatedKeys(node, nil)
		}
	}
	return documents, nil
}

func (c *Chunk) nodes() ([]*yaml.Node, *Error) {
	if len(c.text) > MaxDocumentSize {
		return nil, &Error{File: c.File, Line: c.fileLine(1), Cause: fmt.Sprintf("the document is larger than %d MiB; split it", MaxDocumentSize>>20)}
	}
	var nodes []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(c.text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nil, c.syntaxError(err)
		}
		nodes = c.appendRoots(nodes, &document)
	}
}

func (c *Chunk) appendRoots(nodes []*yaml.Node, document *yaml.Node) []*yaml.Node {
	roots := document.Content
	if c.isItems {
		roots = roots[0].Content
	}
	for _, root := range roots {
		if root.Kind != yaml.ScalarNode || root.ShortTag() != "!!null" {
			nodes = appendItems(nodes, root)
		}
	}
	return nodes
}

// appendItems unwraps Lists. It follows no alias, so it cannot loop.
func appendItems(nodes []*yaml.Node, node *yaml.Node) []*yaml.Node {
	var kind string
	var items *yaml.Node
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		switch node.Content[i].Value {
		case "kind":
			kind = node.Content[i+1].Value
		case "items":
			items = node.Content[i+1]
		}
	}
	if !strings.HasSuffix(kind, "List") || items == nil || items.Kind != yaml.SequenceNode {
		return append(nodes, node)
	}
	for _, item := range items.Content {
		nodes = appendItems(nodes, item)
	}
	return nodes
}

var (
	yamlError     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
)

func (c *Chunk) syntaxError(err error) *Error {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // The parser gives no number for the first line.
	line, cause := max(line, 1), parts[2]

	lines := bytes.Split(c.text, []byte("\n"))
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil {
		// The name is left out: it may be an unquoted password.
		cause = `a value starts with "*" but names no anchor in this document; put it in quotes`
		before, _, _ := bytes.Cut(c.text, []byte("*"+anchor[1]))
		line = 1 + bytes.Count(before, []byte("\n"))
	} else if strings.Contains(cause, "tab") || strings.Contains(cause, "cannot start any token") {
		for i := line - 1; i < len(lines); i++ {
			if bytes.HasPrefix(bytes.TrimLeft(lines[i], " "), []byte("\t")) {
				line, cause = i+1, "the line is indented with a tab; use spaces"
				break
			}
		}
	}
	return &Error{File: c.File, Line: c.fileLine(min(line, len(lines))), Cause: "invalid YAML: " + cause}
}

func repeatedKeys(node *yaml.Node, path *field.Path) []*field.Path {
	var repeated []*field.Path
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			repeated = append(repeated, repeatedKeys(child, path.Index(i))...)
		} else if i%2 == 0 && !isMerge(child) {
			if seen[child.Value] {
				repeated = append(repeated, path.Child(child.Value))
			}
			seen[child.Value] = true
			repeated = append(repeated, repeatedKeys(node.Content[i+1], path.Child(child.Value))...)
		}
	}
	return repeated
}
