package audit

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// segment is the file that a journal is writing. The journal's lock guards
// appending; syncing has a lock of its own, so that it holds up no other call.
type segment struct {
	file    *os.File
	info    os.FileInfo
	dayEnd  time.Time
	checked time.Time    // when the file was last seen in its place
	size    atomic.Int64 // of its whole lines
	spoiled atomic.Bool  // nothing more may be appended

	mu      sync.Mutex
	done    sync.Cond // signals the end of a sync
	syncing bool
	synced  int64
	syncErr error // final: the kernel may have dropped the pages
}

func createSegment(path string, now time.Time) (*segment, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	s := &segment{file: f, info: info, dayEnd: dayEnd(now), checked: now}
	s.done.L = &s.mu
	return s, nil
}

// dayEnd returns the first midnight, in UTC, after t.
func dayEnd(t time.Time) time.Time { return t.Truncate(24 * time.Hour).Add(24 * time.Hour) }

// append writes all of line or leaves the file as it was.
func (s *segment) append(line []byte) error {
	n, err := s.file.Write(line)
	if err == nil {
		s.size.Add(int64(n))
	} else if n > 0 {
		s.undo()
	}
	return err
}

// probe reports whether the file can grow by more than a disk block.
func (s *segment) probe() error {
	n, err := s.file.Write(make([]byte, 16<<10))
	if n > 0 {
		s.undo()
	}
	return err
}

// undo removes what follows the last whole line. Failing that it stays as a torn tail.
func (s *segment) undo() {
	if s.file.Truncate(s.size.Load()) != nil {
		s.spoiled.Store(true)
	}
}

// inPlace reports whether nobody has removed, replaced, cut or added to the file.
func (s *segment) inPlace() bool {
	info, err := os.Stat(s.file.Name())
	return err == nil && os.SameFile(info, s.info) && info.Size() == s.size.Load()
}

// sync returns once the first size bytes are on disk. Callers who arrive during
// one fsync share the next.
func (s *segment) sync(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.synced < size {
		switch {
		case s.syncErr != nil:
			return s.syncErr
		case s.syncing:
			s.done.Wait()
		default:
			s.syncing = true
			first, target := s.synced == 0, s.size.Load()
			s.mu.Unlock()
			err := s.file.Sync()
			if err == nil && first {
				err = syncName(s.file.Name())
			}
			s.mu.Lock()
			s.syncing, s.syncErr = false, err
			if err == nil {
				s.synced = target
			} else {
				s.spoiled.Store(true)
			}
			s.done.Broadcast()
		}
	}
	return nil
}

// syncName makes a new file's name durable, and its folder's, which may be as new.
func syncName(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder, and need not
		return nil
	}
	dir := filepath.Dir(path)
	_ = syncDir(filepath.Dir(dir)) // a parent that we cannot read is not one that we added to
	return syncDir(dir)
}

func syncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

func (s *segment) close() error {
	return errors.Join(s.sync(s.size.Load()), s.file.Close())
}
