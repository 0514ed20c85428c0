package manifest

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// converter turns YAML nodes into the values that kubectl would send as JSON. Its errors count lines from the
// start of the chunk.
type converter struct {
	insideAliases int
	aliasedValues int
	aliasLimit    int
	// aliasLine is that of the outermost alias.
	aliasLine      int
	sawRepeatedKey bool
}

func (c *converter) value(node *yaml.Node, depth int) (any, *Error) {
	if depth > MaxDepth {
		return nil, &Error{Line: node.Line, Cause: fmt.Sprintf("values are nested more than %d deep", MaxDepth)}
	}
	if c.insideAliases > 0 {
		if c.aliasedValues += 1 + len(node.Value)/aliasedTextUnit; c.aliasedValues > c.aliasLimit {
			return nil, &Error{Line: c.aliasLine, Cause: fmt.Sprintf("aliases expand to more than %d values", c.aliasLimit)}
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		if c.insideAliases++; c.insideAliases == 1 {
			c.aliasLine = node.Line
		}
		defer func() { c.insideAliases-- }()
		return c.value(node.Alias, depth+1)
	case yaml.MappingNode:
		return c.mapping(node, depth)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err *Error
			if items[i], err = c.value(item, depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return scalar(node), nil
	}
}

// mapping applies keys and merges in the order written, so as for kubectl a merge overrides the keys above it.
func (c *converter) mapping(node *yaml.Node, depth int) (any, *Error) {
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		value, err := c.value(node.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if isMerge(key) {
			if !merge(fields, value) {
				return nil, &Error{Line: key.Line, Cause: `"<<" takes a mapping or a list of mappings`}
			}
			continue
		}
		name, ok := keyName(key)
		if !ok {
			return nil, &Error{Line: key.Line, Cause: "a key is itself a mapping or a list; is this a template that has not been rendered?"}
		}
		if _, repeated := fields[name]; repeated {
			c.sawRepeatedKey = true
		}
		fields[name] = value
	}
	return fields, nil
}

func isMerge(key *yaml.Node) bool { return key.Value == "<<" && key.ShortTag() == "!!merge" }

func merge(fields map[string]any, value any) bool {
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		source, ok := source.(map[string]any)
		if !ok {
			return false
		}
		maps.Copy(fields, source)
	}
	return true
}

func keyName(key *yaml.Node) (string, bool) {
	if key = followAlias(key); key.Kind != yaml.ScalarNode {
		return "", false
	}
	if typed := plainScalar(key.Value); key.Style == 0 && typed != nil {
		return fmt.Sprint(typed), true
	}
	return key.Value, true
}

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

type null struct{}

func (null) String() string { return "null" }

func scalar(node *yaml.Node) any {
	isText := node.Style != 0
	if node.Style&yaml.TaggedStyle != 0 {
		isText = !slices.Contains([]string{"!!int", "!!float", "!!bool", "!!null"}, node.ShortTag())
	}
	if isText {
		return node.Value
	}
	return unquoted(node.Value)
}

func unquoted(text string) any {
	switch typed := plainScalar(text); typed {
	case nil:
		return text
	case null{}:
		return nil
	default:
		return typed
	}
}

var decimal = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// plainScalar reads an unquoted value by YAML 1.1, as kubectl does. It returns nil for text.
func plainScalar(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return null{}
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	}
	if !strings.ContainsAny(text[:1], "+-.0123456789") {
		return nil
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
	}
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return whole
	}
	if text[0] != '.' && !decimal.MatchString(text) {
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return int64(number) // JSON writes 2.0 as 2.
	}
	return number
}
