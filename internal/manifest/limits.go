package manifest

// The limits keep memory and time in proportion to the input. The API server takes no object above 3 MiB.
const (
	// MaxFileSize is the most bytes that one input may have.
	MaxFileSize = 256 << 20
	// MaxDocumentSize is the most bytes that one document, or one item of a List, may have.
	MaxDocumentSize = 16 << 20
	// MaxDepth is how deeply values may be nested.
	MaxDepth = 200
)

// aliasedTextUnit is the length of text that counts as one more value when an alias repeats it.
const aliasedTextUnit = 64

// maxAliasedValues is how many values the aliases of a document of some bytes may expand to. It grows with the
// document, or many small ones could together expand without bound.
func maxAliasedValues(size int) int { return min(1000+10*size, 500_000) }
