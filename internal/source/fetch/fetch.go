// Package fetch downloads remote sources into the cache. It is the only code that uses the network for rendering.
package fetch

import (
	"context"
	"errors"
	"fmt"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/source/remote"
)

// The limits on one source. The size holds both for a download and for what it unpacks to.
const (
	DefaultMaxSize = 200 << 20
	maxEntries     = 100_000
)

// Fetcher is safe for concurrent use.
type Fetcher struct {
	Cache remote.Cache
	Hosts Hosts
	// MaxSize is in bytes.
	MaxSize int64

	indexes memo.Once[string, *index]
}

// job is the work on one source.
type job struct {
	*Fetcher
	source remote.Source
	// pinned is the digest that it must have, if any. With isCached, it is enough to see that it still does.
	pinned   string
	isCached bool
	visits   *visits

	// These are what has been found so far.
	digest  string
	entries []remote.Entry
	size    int64
}

// ChangedError is for a source that no longer has the content that it is pinned to.
type ChangedError struct{ Pinned, Found string }

func (e *ChangedError) Error() string {
	return fmt.Sprintf("its digest has changed from %s to %s; if you trust the new content, remove its entry from %s", e.Pinned, e.Found, remote.LockFile)
}

// errBranch is for a revision that has turned out to be a branch.
var errBranch = fmt.Errorf("%w, but a branch", remote.ErrMoving)

// errUnchanged ends a job that has nothing to download.
var errUnchanged = errors.New("it is in the cache")

// Fetch puts a source into the cache, and returns its pin. was is the one that it has already, or else the zero value.
func (f *Fetcher) Fetch(ctx context.Context, source remote.Source, was remote.Pin) (remote.Pin, error) {
	j := &job{Fetcher: f, source: source, pinned: was.Digest}
	if err := j.run(ctx); err != nil {
		return remote.Pin{}, err
	}
	pin := remote.Pin{Key: source.Key(), Digest: j.digest, Hosts: j.visits.list()}
	var err error
	switch pin.Files, err = f.Cache.Put(pin, j.entries); {
	case err != nil:
		return remote.Pin{}, fmt.Errorf("it cannot be stored: %w", err)
	case was.Digest == "":
		return pin, nil
	case was.Files != pin.Files:
		return remote.Pin{}, &ChangedError{Pinned: was.Files, Found: pin.Files}
	}
	return was, nil
}

// Confirm asks whether a source that is in the cache still has its digest, since a deployer would get the new content.
func (f *Fetcher) Confirm(ctx context.Context, source remote.Source, pin remote.Pin) error {
	if source.Version == pin.Digest {
		return nil
	}
	j := &job{Fetcher: f, source: source, pinned: pin.Digest, isCached: true}
	if err := j.run(ctx); !errors.Is(err, errUnchanged) {
		return err
	}
	return nil
}

func (j *job) run(ctx context.Context) error {
	j.visits = &visits{allowed: j.Hosts}
	if err := j.source.Check(); err != nil {
		return err
	}
	fetchers := map[remote.Kind]func(context.Context) error{remote.Chart: j.chart, remote.OCI: j.artifact, remote.Git: j.repository, remote.File: j.file}
	if err := fetchers[j.source.Kind](ctx); err != nil {
		return withoutURL(err)
	}
	return j.checkEntries()
}

// found takes the digest that the server has for the source.
func (j *job) found(digest string) error {
	j.digest = digest
	switch {
	case j.pinned != "" && j.pinned != digest:
		return &ChangedError{Pinned: j.pinned, Found: digest}
	case j.isCached:
		return errUnchanged
	}
	return nil
}
