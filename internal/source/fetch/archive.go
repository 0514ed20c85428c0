package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

var errNoArchive = errors.New("it is no tar archive packed with gzip, or is damaged")

// unpack adds the files and links of an archive.
func (j *job) unpack(archive []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return errNoArchive
	}
	// Headers count too, or an archive of nothing else could take any time.
	limited := &io.LimitedReader{R: unzipped, N: j.MaxSize + 1}
	in := tar.NewReader(limited)
	for {
		header, err := in.Next()
		if err == nil {
			err = j.unpackOne(header, in)
		} else if !errors.Is(err, io.EOF) {
			err = errNoArchive
		}
		switch {
		case limited.N == 0:
			return tooLarge(j.MaxSize)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func (j *job) unpackOne(header *tar.Header, in io.Reader) error {
	// Helm on Windows has written backslashes.
	entry := remote.Entry{Name: strings.ReplaceAll(header.Name, `\`, "/")}
	switch header.Typeflag {
	case tar.TypeReg:
		if header.Size > j.MaxSize-j.size {
			return tooLarge(j.MaxSize)
		}
		entry.Content = make([]byte, header.Size)
		if _, err := io.ReadFull(in, entry.Content); err != nil {
			return errNoArchive
		}
	case tar.TypeSymlink:
		entry.IsLink, entry.Content = true, []byte(header.Linkname)
		if path.IsAbs(header.Linkname) || !isInside(path.Join(path.Dir(entry.Name), header.Linkname)) {
			return leavesError(entry.Name)
		}
	case tar.TypeDir, tar.TypeXGlobalHeader:
		if header.Typeflag == tar.TypeDir && !isInside(entry.Name) {
			return leavesError(entry.Name)
		}
		return nil
	default:
		return fmt.Errorf("its entry %.100q is no file, folder or symbolic link", entry.Name)
	}
	return j.add(entry)
}

func isInside(name string) bool { return fs.ValidPath(path.Clean(name)) }

func leavesError(name string) error { return fmt.Errorf("its entry %.100q leads out of it", name) }

// maxNameLength is that of a path on Linux.
const maxNameLength = 4096

func (j *job) add(entry remote.Entry) error {
	j.size += int64(len(entry.Content))
	switch {
	case !isInside(entry.Name) || path.Clean(entry.Name) == ".":
		return leavesError(entry.Name)
	case len(entry.Name) > maxNameLength:
		return fmt.Errorf("the name of its entry %.100q is too long", entry.Name)
	case j.size > j.MaxSize:
		return tooLarge(j.MaxSize)
	case len(j.entries) == maxEntries:
		return fmt.Errorf("it has more than %d files", maxEntries)
	}
	entry.Name = path.Clean(entry.Name)
	j.entries = append(j.entries, entry)
	return nil
}

// checkEntries refuses what tools would unpack in different ways.
func (j *job) checkEntries() error {
	isFile := map[string]bool{}
	for _, entry := range j.entries {
		if isFile[entry.Name] {
			return fmt.Errorf("it has %.100q twice", entry.Name)
		}
		isFile[entry.Name] = true
	}
	for _, entry := range j.entries {
		for dir := path.Dir(entry.Name); dir != "."; dir = path.Dir(dir) {
			if isFile[dir] {
				return fmt.Errorf("its entry %.100q lies below a file or a link", entry.Name)
			}
		}
	}
	return nil
}

// unpackChart leaves out each .helmignore. It was applied when the chart was packed, and would now take its dependencies.
func (j *job) unpackChart(archive []byte) error {
	if err := j.unpack(archive); err != nil {
		return err
	}
	j.entries = slices.DeleteFunc(j.entries, func(entry remote.Entry) bool { return path.Base(entry.Name) == ".helmignore" })
	isChartFile := func(entry remote.Entry) bool {
		_, inside, _ := strings.Cut(entry.Name, "/")
		return inside == "Chart.yaml"
	}
	if !slices.ContainsFunc(j.entries, isChartFile) {
		return errors.New("its archive has no Chart.yaml")
	}
	return nil
}
