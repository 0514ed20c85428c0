package manifest

import (
	"bytes"
	"fmt"
)

// The limits keep memory and time in proportion to the input. The API server takes no object above 3 MiB.
const (
	// MaxFileSize is the most bytes that one input may have.
	MaxFileSize = 256 << 20
	// MaxDocumentSize is the most bytes that one document, or one item of a List, may have.
	MaxDocumentSize = 16 << 20
	// MaxDocumentValues is the most values that one may have. Parsing takes up to a kilobyte for each.
	MaxDocumentValues = 500_000
	// MaxDepth is how deeply values may be nested.
	MaxDepth = 200
)

// aliasedTextUnit is the length of text that counts as one more value when an alias repeats it.
const aliasedTextUnit = 64

// checkSize refuses a document that would take too much memory to parse.
func (c *Chunk) checkSize() *Error {
	if len(c.text) > MaxDocumentSize {
		return c.errorAt(1, fmt.Sprintf("the document is larger than %d MiB; split it", MaxDocumentSize>>20))
	}
	if len(c.text) <= MaxDocumentValues {
		return nil
	}
	// Each value comes after one of these, so they can be counted before the text is parsed.
	count := 0
	for _, mark := range []string{",", "[", "{", ": ", ":\n", ":\r", "- ", "-\n", "-\r", "? "} {
		count += bytes.Count(c.text, []byte(mark))
	}
	if count > MaxDocumentValues {
		return c.errorAt(1, fmt.Sprintf("the document has more than %d values; split it", MaxDocumentValues))
	}
	return nil
}

// sharedAliasedValues is how many values the aliases of all documents together may expand to.
const sharedAliasedValues = 2_000_000

// ShareAliasLimit makes chunks share one limit on their aliases, so that many small ones cannot expand without bound.
// Each gets a part by its size, which does not depend on the order in which they are parsed.
func ShareAliasLimit(chunks []*Chunk) {
	total := 0
	for _, c := range chunks {
		if c.mayHaveAliases() {
			total += len(c.text)
		}
	}
	for _, c := range chunks {
		c.aliasedBytes = total
	}
}

// maxAliasedValues is how many values the chunk's aliases may expand to. That is never less than its text could hold.
func (c *Chunk) maxAliasedValues() int {
	size := len(c.text)
	share := int(int64(sharedAliasedValues) * int64(size) / int64(max(c.aliasedBytes, size, 1)))
	return min(1000+10*size, max(share, size/8), MaxDocumentValues)
}

// IsPastLimits reports whether another reader of YAML could take too much memory for the chunk.
func (c *Chunk) IsPastLimits() bool {
	if c.checkSize() != nil {
		return true
	}
	if !c.mayHaveAliases() {
		return false
	}
	root, err := c.nodes()
	if err != nil {
		return false // That reader fails too.
	}
	i := inspector{chunk: c, aliasLimit: c.maxAliasedValues()}
	return i.node(root, 0) != nil
}
