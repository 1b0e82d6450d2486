package audit

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	maxFileBytes = 128 << 20
	// checkEvery is how often a busy journal looks whether its file is still
	// there. A line lost in between is lost as if the file had gone a moment later.
	checkEvery = 5 * time.Millisecond
	// maxKeptDraft is the largest buffer that is kept for another line.
	maxKeptDraft = 64 << 10
)

var errClosed = errors.New("the audit journal is closed")

// Journal appends hash-chained JSON lines. It is safe for concurrent use.
type Journal struct {
	dir, writer string
	maxBytes    int64
	now         func() time.Time
	stream      io.Writer // in place of dir
	drafts      sync.Pool
	retiring    sync.WaitGroup

	mu     sync.Mutex
	seg    *segment // nil if the next line needs a new file
	files  int
	prev   link
	torn   bool  // the stream ends within a line
	err    error // of the last write
	closed bool
}

// draft is a line on its way to the journal.
type draft struct {
	text []byte
	hash hash.Hash
	sum  [sha256.Size]byte
}

// Open returns a journal in its own files under dir, which it creates.
func Open(dir string) (*Journal, error) {
	j := &Journal{dir: dir, writer: strings.ToLower(rand.Text()[:8]), maxBytes: maxFileBytes, now: time.Now}
	if err := j.prepare(false); err != nil {
		return nil, fmt.Errorf("cannot open the audit journal: %w; make the folder writable, or set mcp.audit.path to another", err)
	}
	return j, nil
}

// ToWriter returns a journal that writes to w and never syncs.
func ToWriter(w io.Writer) *Journal { return &Journal{stream: w} }

// Start records that a call is about to run. When it returns nil the line has
// reached the kernel and, if sync, the disk.
func (j *Journal) Start(e *Entry, sync bool) error { return j.record(appendStart, e, sync) }

// End records how a call ended. When it returns nil the line has reached the kernel.
func (j *Journal) End(e *Entry) error { return j.record(appendEnd, e, false) }

func (j *Journal) record(format func([]byte, *Entry) []byte, e *Entry, sync bool) error {
	d, ok := j.drafts.Get().(*draft)
	if !ok {
		d = &draft{hash: sha256.New()}
	}
	d.text = format(d.text[:0], e)
	d.hash.Reset()
	d.hash.Write(d.text)

	j.mu.Lock()
	err := j.note(j.append(d, sync))
	seg := j.seg
	j.mu.Unlock()

	if cap(d.text) <= maxKeptDraft {
		j.drafts.Put(d)
	}
	if err != nil || !sync || seg == nil {
		return err
	}
	if err := seg.sync(seg.size.Load()); err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		return j.note(err)
	}
	return nil
}

// note keeps the result of the latest write for Err.
func (j *Journal) note(err error) error {
	if err != nil {
		err = fmt.Errorf("cannot write the audit journal: %w", err)
	}
	j.err = err
	return err
}

// append chains a draft to the last line and writes it.
func (j *Journal) append(d *draft, check bool) error {
	if err := j.prepare(check); err != nil {
		return err
	}
	d.text = append(d.text, hashKey...)
	at := len(d.text)
	d.text = append(appendLink(d.text, d.hash, j.prev, d.sum[:]), lineSuffix...)
	if err := j.write(d.text); err != nil {
		return err
	}
	j.prev = append(j.prev[:0], d.text[at:at+hashDigits]...)
	return nil
}

func (j *Journal) write(line []byte) error {
	if j.stream == nil {
		return j.seg.append(line)
	}
	n, err := j.stream.Write(line)
	if n > 0 {
		j.torn = err != nil
	}
	return err
}

// prepare makes the journal ready for a line: it starts a new file when the
// current one is full, of another day, damaged or gone.
func (j *Journal) prepare(check bool) error {
	switch {
	case j.closed:
		return errClosed
	case j.torn:
		return j.write([]byte{'\n'})
	case j.stream != nil:
		return nil
	}
	now := j.now()
	if s := j.seg; s != nil {
		usable := !s.spoiled.Load() && s.size.Load() < j.maxBytes && now.Before(s.dayEnd)
		if usable && (check || now.Sub(s.checked) >= checkEvery) {
			usable, s.checked = s.inPlace(), now
		}
		if usable {
			return nil
		}
		// Whoever needs the old file synced is waiting for it, and hears of a failure.
		j.retiring.Go(func() { _ = s.close() })
		j.seg = nil
	}
	s, err := createSegment(filepath.Join(j.dir, fileName(now, j.writer, j.files+1)), now)
	if err != nil {
		return err
	}
	j.seg, j.prev = s, j.prev[:0]
	j.files++
	return nil
}

// Err returns why the journal cannot be written, or nil. After a failure it
// tries again, so that a server which gets no calls because it is not ready
// still recovers.
func (j *Journal) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.prepare(true)
	switch {
	case err != nil || j.err == nil:
	case j.stream != nil:
		err = j.write([]byte{'\n'})
	default:
		err = j.seg.probe()
	}
	return j.note(err)
}

// Close syncs and closes the journal. It leaves no empty file behind.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.retiring.Wait()
	s := j.seg
	j.seg, j.closed = nil, true
	if s == nil {
		return nil
	}
	unused := s.size.Load() == 0 && s.inPlace()
	if err := s.close(); err != nil || !unused {
		return err
	}
	return os.Remove(s.file.Name())
}
