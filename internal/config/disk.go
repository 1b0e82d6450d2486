package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	maxFileBytes = 1 << 20
	// timeGrain is the coarsest step of modification times on common file systems.
	timeGrain = 2 * time.Second
)

// file is what one path held when it was read. It is immutable.
type file struct {
	data  []byte
	names []string // of a folder, sorted, without hidden ones
	err   error
	info  fs.FileInfo
	// fresh is true if the file could be written again without a new modification time.
	fresh bool
}

// readFile reads a file or lists a folder, following symbolic links.
func readFile(path string) *file {
	f := &file{}
	if f.info, f.err = os.Stat(path); f.err != nil {
		return f
	}
	f.fresh = time.Since(f.info.ModTime()).Abs() < timeGrain
	switch {
	case f.info.IsDir():
		var entries []fs.DirEntry
		entries, f.err = os.ReadDir(path)
		for _, e := range entries {
			// Editors, Kubernetes and our own writes keep their work under hidden names.
			if !strings.HasPrefix(e.Name(), ".") {
				f.names = append(f.names, e.Name())
			}
		}
	case !f.info.Mode().IsRegular():
		f.err = errors.New("it is not a regular file")
	case f.info.Size() > maxFileBytes:
		f.err = errors.New("it is larger than 1 MiB, which is the limit")
	default:
		f.data, f.err = os.ReadFile(path)
	}
	return f
}

// missing reports whether nothing is at the path.
func (f *file) missing() bool { return errors.Is(f.err, fs.ErrNotExist) }

// contents returns the bytes of what should be a regular file.
func (f *file) contents() ([]byte, error) {
	if f.err == nil && f.info.IsDir() {
		return nil, errors.New("it is a folder, not a file")
	}
	return f.data, f.err
}

// current reports whether path surely holds what it did, at the cost of one stat.
func (f *file) current(path string) bool {
	info, err := os.Stat(path)
	if err != nil || f.err != nil {
		return f.missing() && errors.Is(err, fs.ErrNotExist)
	}
	return !f.fresh && os.SameFile(info, f.info) && info.Size() == f.info.Size() && info.ModTime().Equal(f.info.ModTime())
}

func (f *file) equal(g *file) bool {
	if f.err != nil || g.err != nil {
		return f.err != nil && g.err != nil && f.err.Error() == g.err.Error()
	}
	return bytes.Equal(f.data, g.data) && slices.Equal(f.names, g.names)
}

// disk holds, by absolute path, everything that a snapshot was made from,
// including the paths that were looked at and not found.
type disk map[string]*file

// refresh brings d up to date and returns what the paths that changed held before.
func (d disk) refresh() (before disk) {
	before = disk{}
	for path, old := range d {
		if !old.current(path) {
			if d[path] = readFile(path); !d[path].equal(old) {
				before[path] = old
			}
		}
	}
	return before
}
