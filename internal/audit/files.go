package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxLineBytes is well above the longest line: 4 MiB of SQL, each byte escaped to six.
const maxLineBytes = 64 << 20

// file is a journal file, as a reader sees it.
type file struct {
	path     string
	size     int64
	modified time.Time
	// From the name. writer is empty if someone else named the file.
	day    time.Time
	writer string
	n      int
}

// fileName names a writer's nth file: "2026-11-01-k3j5h2qa-000001.jsonl".
func fileName(day time.Time, writer string, n int) string {
	return fmt.Sprintf("%s-%s-%06d.jsonl", day.UTC().Format(time.DateOnly), writer, n)
}

func (f *file) parseName(stem string) {
	parts := strings.Split(stem, "-")
	if len(parts) != 5 {
		return
	}
	day, dayErr := time.Parse(time.DateOnly, strings.Join(parts[:3], "-"))
	n, nErr := strconv.Atoi(parts[4])
	if dayErr == nil && nErr == nil {
		f.day, f.writer, f.n = day, parts[3], n
	}
}

// listFiles returns the journal files in dir, each writer's together and in order.
func listFiles(dir string) ([]*file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []*file
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".jsonl")
		if !ok || entry.IsDir() {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) { // pruned just now
			continue
		} else if err != nil {
			return nil, err
		}
		f := &file{path: path, size: info.Size(), modified: info.ModTime()}
		f.parseName(stem)
		files = append(files, f)
	}
	slices.SortStableFunc(files, func(a, b *file) int {
		return cmp.Or(cmp.Compare(a.writer, b.writer), cmp.Compare(a.n, b.n))
	})
	return files, nil
}

// lines calls each with every whole line, newline included, from offset to the
// size that was listed, and returns the offset after the last. What is left is
// a line that is being written or was torn. A file that has gone is empty.
func (f *file) lines(offset int64, each func(line []byte, offset int64)) (int64, error) {
	r, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.size, nil
	} else if err != nil {
		return offset, err
	}
	defer r.Close()
	s := bufio.NewScanner(io.NewSectionReader(r, offset, f.size-offset))
	s.Buffer(make([]byte, min(f.size-offset+1, 256<<10)), maxLineBytes)
	s.Split(func(data []byte, _ bool) (int, []byte, error) {
		if n := bytes.IndexByte(data, '\n') + 1; n > 0 {
			return n, data[:n], nil
		}
		return 0, nil, nil
	})
	for s.Scan() {
		each(s.Bytes(), offset)
		offset += int64(len(s.Bytes()))
	}
	if err := s.Err(); err != nil {
		return offset, fmt.Errorf("%s: %w", f.path, err)
	}
	return offset, nil
}
