package manifest

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// smallChunk is the size up to which setting up a decoder is a good part of the work.
const smallChunk = 16 << 10

// Parsed is what Chunk.Parse returns.
type Parsed struct {
	Documents []Document
	Err       *Error
}

// ParseEach is Parse for each of a few chunks, but faster, since the small ones share a decoder.
func ParseEach(chunks []*Chunk) iter.Seq[Parsed] {
	return func(yield func(Parsed) bool) {
		decoded := decodeTogether(chunks)
		for _, c := range chunks {
			var parsed Parsed
			if document := decoded[c]; document != nil {
				parsed.Documents, parsed.Err = c.convert(c.appendRoots(nil, document))
			}
			if decoded[c] == nil || parsed.Err != nil {
				parsed.Documents, parsed.Err = c.Parse() // Only this has the true line of a fault.
			}
			if !yield(parsed) {
				return
			}
		}
	}
}

// decodeTogether returns nothing if any chunk has a fault, since that may show only in the next.
func decodeTogether(chunks []*Chunk) map[*Chunk]*yaml.Node {
	var stream []io.Reader
	sharing := slices.DeleteFunc(slices.Clone(chunks), func(c *Chunk) bool { return !c.canShareDecoder() })
	for _, c := range sharing {
		stream = append(stream, bytes.NewReader([]byte("---\n")), bytes.NewReader(c.body()))
	}
	decoder, decoded := yaml.NewDecoder(io.MultiReader(stream...)), make(map[*Chunk]*yaml.Node, len(sharing))
	for _, c := range sharing {
		if decoded[c] = new(yaml.Node); decoder.Decode(decoded[c]) != nil {
			return nil
		}
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return nil
	}
	return decoded
}

// body is the text without a marker line that holds nothing else.
func (c *Chunk) body() []byte {
	if first, rest, _ := bytes.Cut(c.text, []byte("\n")); string(bytes.TrimSuffix(first, []byte("\r"))) == "---" {
		return rest
	}
	return c.text
}

// canShareDecoder is true of text that means the same between other documents: it ends its last line, and has no
// anchor, directive or byte-order mark.
func (c *Chunk) canShareDecoder() bool {
	body := c.body()
	return len(body) < smallChunk && bytes.HasSuffix(body, []byte("\n")) &&
		bytes.IndexByte(body, '&') < 0 && bytes.IndexByte(body, '%') < 0 && !bytes.Contains(body, []byte("\uFEFF"))
}
