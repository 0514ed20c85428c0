package remote

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CacheVariable names the folder of the cache, in place of the user's usual one.
const CacheVariable = "ARMGUARD_CACHE_DIR"

// Cache is a folder with one file for each pin. A source is never unpacked there, so none of its names or links can
// lead anywhere, and one digest covers all of it.
//
// The file is named after that digest. Its first line names the source, so that a lock file cannot pass off one version
// as another. Each entry follows as a line `IS-LINK SIZE "NAME"` and its content, in the order of their names.
type Cache struct {
	// Dir is empty if the user has no such folder.
	Dir string
}

// UsersCache returns the cache that the environment names.
func UsersCache() Cache {
	if dir := os.Getenv(CacheVariable); dir != "" {
		return Cache{Dir: dir}
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return Cache{Dir: filepath.Join(dir, "armguard")}
	}
	return Cache{}
}

// Entry is a file of a source, or a link with its target for a content.
type Entry struct {
	Name    string
	IsLink  bool
	Content []byte
}

func headingOf(pin Pin) string {
	return fmt.Sprintf("armguard 1 %q %q %q %q %t %q\n", pin.Kind, pin.URL, pin.Version, pin.Layer, pin.Submodules, pin.Digest)
}

func (c Cache) fileOf(digest string) string {
	return filepath.Join(c.Dir, "sources", strings.TrimPrefix(digest, "sha256:"))
}

// Scratch makes a folder in the cache, which the caller removes.
func (c Cache) Scratch() (string, error) {
	if c.Dir == "" {
		return "", errors.New("there is no folder for the cache; set " + CacheVariable)
	}
	// What was fetched with the user's credentials is the user's alone.
	if err := os.MkdirAll(filepath.Join(c.Dir, "sources"), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(c.Dir, "scratch-")
}

// Put stores the entries of a pin, and returns the digest for its Files.
func (c Cache) Put(pin Pin, entries []Entry) (digest string, err error) {
	scratch, err := c.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	file, err := os.Create(filepath.Join(scratch, "source"))
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	out := bufio.NewWriter(io.MultiWriter(file, hash))
	fmt.Fprint(out, headingOf(pin))
	for _, entry := range slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) }) {
		fmt.Fprintf(out, "%t %d %+q\n", entry.IsLink, len(entry.Content), entry.Name)
		_, _ = out.Write(entry.Content) // Flush has the error.
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		return "", err
	}
	digest = fmt.Sprintf("sha256:%x", hash.Sum(nil))
	return digest, os.Rename(file.Name(), c.fileOf(digest))
}

// Both are repaired by fetching.
var (
	ErrNotFetched = errors.New("it has not been fetched")
	ErrDamaged    = errors.New("its copy in the cache does not match " + LockFile)
)

// Pack is a source in the cache: its entries by their names. It stays open until the program ends.
type Pack map[string]PackedFile

// PackedFile is an Entry whose content is still on the disk.
type PackedFile struct {
	*io.SectionReader
	IsLink bool
}

// Open checks all of a source against its pin.
func (c Cache) Open(pin Pin) (Pack, error) {
	file, err := os.Open(c.fileOf(pin.Files))
	if c.Dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFetched
	} else if err != nil {
		return nil, fmt.Errorf("its copy in the cache cannot be read: %w", err)
	}
	pack, isSound := readPack(file, pin)
	if !isSound {
		file.Close()
		return nil, ErrDamaged
	}
	return pack, nil
}

func readPack(file *os.File, pin Pin) (pack Pack, isSound bool) {
	hash := sha256.New()
	in := bufio.NewReaderSize(io.TeeReader(file, hash), 1<<16)
	heading, _ := in.ReadString('\n') // A part of it does not match.
	if heading != headingOf(pin) {
		return nil, false
	}
	pack = Pack{}
	for offset := len(heading); ; {
		line, err := in.ReadString('\n')
		if err != nil {
			return pack, errors.Is(err, io.EOF) && fmt.Sprintf("sha256:%x", hash.Sum(nil)) == pin.Files
		}
		var isLink bool
		var size int
		var name string
		if _, err := fmt.Sscanf(line, "%t %d %q\n", &isLink, &size, &name); err != nil {
			return nil, false
		}
		if _, err := in.Discard(size); err != nil {
			return nil, false
		}
		pack[name] = PackedFile{SectionReader: io.NewSectionReader(file, int64(offset+len(line)), int64(size)), IsLink: isLink}
		offset += len(line) + size
	}
}
