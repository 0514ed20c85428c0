// Package manifest reads YAML and JSON manifests as kubectl does, and finds where in them a field is written.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// StdinName stands for standard input in findings.
const StdinName = "<stdin>"

// Error is input that cannot be read. Line is 0 if the fault is not at any line.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

// File is one input, as UTF-8.
type File struct {
	Name string
	Text []byte

	// written maps the lines of a substituted Text to those of its template. It is nil where they are the same.
	written lineMap
}

// Read loads files, the YAML and JSON files below folders, and stdin for "-". A file that is reached twice is read
// once. What cannot be read does not stop the rest.
func Read(paths []string, stdin io.Reader) ([]File, []*Error) {
	r := reader{seen: map[string]bool{}}
	for _, path := range paths {
		if path != "-" {
			r.path(path)
		} else if r.first(path) {
			r.stream(StdinName, stdin)
		}
	}
	return r.files, r.errs
}

type reader struct {
	files []File
	errs  []*Error
	seen  map[string]bool
}

func (r *reader) first(identity string) bool {
	seen := r.seen[identity]
	r.seen[identity] = true
	return !seen
}

func (r *reader) fail(name string, err error) {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	r.errs = append(r.errs, &Error{File: name, Cause: err.Error()})
}

func (r *reader) path(path string) {
	info, err := os.Stat(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	// A pipe such as /dev/fd/63 has no real path, and is its own identity.
	identity := path
	if absolute, err := filepath.Abs(path); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			identity = resolved
		}
	}
	if info.IsDir() {
		r.folder(path, identity)
	} else {
		r.file(path, identity)
	}
}

func (r *reader) folder(path, identity string) {
	if !r.first(identity) {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		r.fail(path, err)
	}
	for _, entry := range entries {
		name, child := entry.Name(), filepath.Join(path, entry.Name())
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
		switch {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			r.folder(child, filepath.Join(identity, name))
		case entry.Type().IsRegular() && isManifest:
			r.file(child, filepath.Join(identity, name))
		case entry.Type()&fs.ModeSymlink != 0:
			if target, err := os.Stat(child); isManifest || err == nil && target.IsDir() {
				r.path(child)
			}
		}
	}
}

func (r *reader) file(path, identity string) {
	if !r.first(identity) {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	defer file.Close()
	r.stream(path, file)
}

func (r *reader) stream(name string, source io.Reader) {
	data, err := readAll(source)
	if err == nil && (bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})) {
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	}
	if err != nil {
		r.fail(name, err)
		return
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if line := firstLineNotText(data); line > 0 {
		r.errs = append(r.errs, &Error{File: name, Line: line, Cause: "not UTF-8 text; save the file as UTF-8"})
		return
	}
	r.files = append(r.files, File{Name: name, Text: data})
}

var errTooLarge = fmt.Errorf("larger than %d MiB; split it into several files", MaxFileSize>>20)

// readAll goes by a file's size where there is one, to refuse it unread or to allocate once.
func readAll(source io.Reader) ([]byte, error) {
	var size int64
	if file, isFile := source.(*os.File); isFile {
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
	}
	if size > MaxFileSize {
		return nil, errTooLarge
	}
	var parts [][]byte
	for total, next := 0, int(size)+1; total <= MaxFileSize; next = min(max(total, 64<<10), 8<<20) {
		part := make([]byte, next)
		n, err := io.ReadFull(source, part)
		switch parts, total = append(parts, part[:n]), total+n; {
		case err == nil, total > MaxFileSize:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(parts) == 1:
			return parts[0], nil
		default:
			return slices.Concat(parts...), nil
		}
	}
	return nil, errTooLarge
}

func firstLineNotText(data []byte) int {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return number
		}
	}
	return 0
}
