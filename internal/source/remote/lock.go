package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// LockFile is the name of the file that pins each source to its content.
const LockFile = "armguard.lock"

const lockVersion = 1

// Pin is what a source held when it was first fetched.
type Pin struct {
	Key `yaml:",inline"`
	// Digest is what its server calls the content: a commit, or the digest of a manifest, an archive or a file.
	Digest string `yaml:"digest"`
	// Files is the digest of what the cache holds for it.
	Files string `yaml:"files"`
	// Hosts are those that served it, also after a redirect.
	Hosts []string `yaml:"hosts,flow"`
}

// Lock is the content of a lock file.
type Lock map[Key]Pin

type storedLock struct {
	Version int   `yaml:"version"`
	Sources []Pin `yaml:"sources"`
}

var (
	sha256Digest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
	plainHost    = regexp.MustCompile(`^(?:` + hostPattern + `)(?::\d+)?$`)
)

// ParseLock reads the text of a lock file.
func ParseLock(name string, text []byte) (Lock, error) {
	// These errors have a line, and this reader has the limits on size and aliases.
	for _, chunk := range manifest.Split(manifest.File{Name: name, Text: text}) {
		if _, err := chunk.Parse(); err != nil {
			return nil, err
		}
	}
	var stored struct {
		Version int
		Sources []yaml.Node
	}
	switch err := yaml.NewDecoder(bytes.NewReader(text)).Decode(&stored); {
	case errors.Is(err, io.EOF):
		return Lock{}, nil
	case stored.Version > lockVersion:
		return nil, &manifest.Error{File: name, Cause: fmt.Sprintf("it has version %d, which needs a newer armguard", stored.Version)}
	case err != nil || stored.Version != lockVersion:
		return nil, &manifest.Error{File: name, Cause: "it is no lock file of armguard; remove it, and run `armguard fetch`"}
	}
	lock := Lock{}
	for _, node := range stored.Sources {
		var pin Pin
		if problem := lock.problemOf(&pin, node.Decode(&pin)); problem != "" {
			return nil, &manifest.Error{File: name, Line: node.Line, Cause: "this entry " + problem + "; remove it, and run `armguard fetch`"}
		}
		lock[pin.Key] = pin
	}
	return lock, nil
}

func (l Lock) problemOf(pin *Pin, decodeErr error) string {
	_, isRepeat := l[pin.Key]
	switch {
	case decodeErr != nil || schemes[pin.Kind] == nil || pin.URL == "":
		return "names no source"
	case !sha256Digest.MatchString(pin.Files) || !sha256Digest.MatchString(pin.Digest) && !IsCommit(pin.Digest):
		return "has no valid digests"
	case slices.ContainsFunc(pin.Hosts, func(host string) bool { return !plainHost.MatchString(host) }):
		return "has a host that is no name or address"
	case isRepeat:
		return "is the second for its source"
	}
	return ""
}

// Write replaces a file in one step. The text depends only on the pins.
func (l Lock) Write(name string) error {
	text := bytes.NewBufferString("# Written by `armguard fetch`. Commit this file.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(storedLock{Version: lockVersion, Sources: l.sorted()}), encoder.Close()); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Lstat(name); err == nil {
		// A pull request could otherwise have any file of the machine overwritten.
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s was not written: it is no plain file", name)
		}
		mode = info.Mode().Perm()
	}
	if err := atomicwriter.WriteFile(name, text.Bytes(), mode); err != nil {
		return fmt.Errorf("%s was not written: %w", name, err)
	}
	return nil
}

func (l Lock) sorted() []Pin {
	return slices.SortedFunc(maps.Values(l), func(a, b Pin) int { return a.Compare(b.Key) })
}

// Hosts returns those of all pins, sorted.
func (l Lock) Hosts() []string {
	hosts := sets.New[string]()
	for _, pin := range l {
		hosts.Insert(pin.Hosts...)
	}
	return sets.List(hosts)
}

// LoosenedSince says what the lock lets through that an earlier one did not. used are the sources that are still named,
// and wasAllowed picks the hosts that could be contacted before.
func (l Lock) LoosenedSince(old Lock, used []Source, wasAllowed func(host string) bool) []string {
	var messages []string
	for _, pin := range l.sorted() {
		if was, isPinned := old[pin.Key]; isPinned && (was.Digest != pin.Digest || was.Files != pin.Files) {
			messages = append(messages, fmt.Sprintf("%s is now pinned to other content", pin.Key))
		}
	}
	for _, source := range used {
		_, wasPinned := old[source.Key()]
		if _, isPinned := l[source.Key()]; wasPinned && !isPinned {
			messages = append(messages, fmt.Sprintf("%s is no longer pinned", source))
		}
	}
	if hosts := slices.DeleteFunc(l.Hosts(), wasAllowed); len(hosts) > 0 {
		messages = append(messages, "it now lets fetch contact "+strings.Join(hosts, ", "))
	}
	return messages
}
