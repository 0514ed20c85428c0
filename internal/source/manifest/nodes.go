package manifest

import (
	"bytes"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// nodes parses the chunk into a tree that has positions. Values do not come from it, since this parser reads some
// of them otherwise than kubectl's.
func (c *Chunk) nodes() (*yaml.Node, error) {
	if c.isJSON {
		return jsonNodes(c.text)
	}
	var document yaml.Node
	if err := yaml.NewDecoder(bytes.NewReader(c.source())).Decode(&document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isMerge(key *yaml.Node) bool { return key.Value == "<<" && key.ShortTag() == "!!merge" }

// keyName is the text that a key has in JSON.
func keyName(key *yaml.Node) string {
	key = followAlias(key)
	if word, isWord := words[key.Value]; isWord && key.Style == 0 {
		return fmt.Sprint(word)
	}
	var decoded any
	if tag := key.ShortTag(); tag == "!!str" || tag == "!!timestamp" || key.Decode(&decoded) != nil {
		return key.Value
	}
	return fmt.Sprint(decoded)
}

// eachField visits a mapping's fields, merged ones included. Of several with one name, the last visited counts.
func eachField(node *yaml.Node, visit func(key, value *yaml.Node)) {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		key := node.Content[i]
		value := followAlias(node.Content[i+1])
		switch {
		case !isMerge(key):
			visit(key, node.Content[i+1])
		case value.Kind == yaml.SequenceNode:
			for _, source := range slices.Backward(value.Content) {
				eachField(followAlias(source), visit)
			}
		default:
			eachField(value, visit)
		}
	}
}

func repeatedKeys(node *yaml.Node, path *fieldpath.Path) []*fieldpath.Path {
	var repeated []*fieldpath.Path
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			repeated = append(repeated, repeatedKeys(item, path.Index(i))...)
		}
		return repeated
	}
	seen := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if isMerge(node.Content[i]) {
			continue
		}
		name := keyName(node.Content[i])
		if seen[name] {
			repeated = append(repeated, path.Child(name))
		}
		seen[name] = true
		repeated = append(repeated, repeatedKeys(node.Content[i+1], path.Child(name))...)
	}
	return repeated
}
