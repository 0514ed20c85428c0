package kustomize

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
)

// Builds spares building again from the same input, as the two revisions of a plan mostly would. Its zero value is
// ready, and it is safe for concurrent use.
type Builds struct {
	results sync.Map
}

// Of is the plan's Build. The caller must not change what it returns.
func (b *Builds) Of(ctx context.Context, p *Plan) (Result, error) {
	// An edited view is used once, to trace a value.
	if p.Err != nil || p.view.IsEdited() {
		return p.Build(ctx)
	}
	key := p.digest()
	if known, isKnown := b.results.Load(key); isKnown {
		return known.(Result), nil
	}
	result, err := p.Build(ctx)
	if err == nil {
		b.results.Store(key, result)
	}
	return result, err
}

// digest covers all that a build reads: the kustomizations, where their paths lead, and the files.
func (p *Plan) digest() (sum [sha256.Size]byte) {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{p.dir, p.copies, p.extra, p.found, len(p.Gaps)}) // They were decoded as JSON.
	for _, name := range p.view.Read() {
		text, _ := p.view.Bytes(name) // It has been read before.
		fmt.Fprintln(hash, name, len(text))
		hash.Write(text)
	}
	hash.Sum(sum[:0])
	return sum
}
