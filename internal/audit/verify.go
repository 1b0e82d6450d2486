package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// Report is what Verify saw.
type Report struct {
	Files, Lines int
	// Torn counts the files that end within a line: one being written, or cut
	// short by a crash. It is no fault, as no call ran on the strength of it.
	Torn   int
	Faults int
}

// Verify checks the chain of every file in dir, and that no file is missing
// between two of one process. It calls fault with each thing that is wrong.
func Verify(ctx context.Context, dir string, fault func(string)) (Report, error) {
	var r Report
	files, err := listFiles(dir)
	if err != nil {
		return r, err
	}
	for i, f := range files {
		if err := ctx.Err(); err != nil {
			return r, err
		}
		found := func(problem string) {
			r.Faults++
			fault(filepath.Base(f.path) + ": " + problem)
		}
		if i > 0 && f.writer != "" && f.writer == files[i-1].writer && f.n > files[i-1].n+1 {
			found("a file is missing between this and " + filepath.Base(files[i-1].path))
		}
		if err := r.check(f, found); err != nil {
			return r, err
		}
	}
	return r, nil
}

// check follows one file's chain. After a break it goes on from the hash that
// the line claims, so that each change is reported where it is.
func (r *Report) check(f *file, found func(string)) error {
	const tail = len(hashKey) + hashDigits + len(lineSuffix)
	var (
		prev, want link
		sum        [sha256.Size]byte
		n          int
	)
	h := sha256.New()
	end, err := f.lines(0, func(line []byte, _ int64) {
		if n++; len(line) == 1 { // as in a saved copy of standard output
			return
		}
		r.Lines++
		at := len(line) - tail
		if at < 0 || !bytes.HasPrefix(line, []byte(linePrefix)) ||
			!bytes.HasPrefix(line[at:], []byte(hashKey)) || !bytes.HasSuffix(line, []byte(lineSuffix)) {
			found(fmt.Sprintf("line %d is not a journal line of format 1", n))
			return
		}
		h.Reset()
		h.Write(line[:at])
		want = appendLink(want[:0], h, prev, sum[:])
		prev = append(prev[:0], line[at+len(hashKey):][:hashDigits]...)
		if !bytes.Equal(want, prev) {
			found(fmt.Sprintf("line %d was changed, or does not follow the line that was written before it", n))
		}
	})
	r.Files++
	if end < f.size {
		r.Torn++
	}
	return err
}
