package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = ".sqlgate.lock"
	lockWait = 30 * time.Second

	folderMode   fs.FileMode = 0o755
	settingsMode fs.FileMode = 0o644
	secretsMode  fs.FileMode = 0o600
)

// locked runs edit while no other sqlgate writes to the folder, which it creates.
func locked(dir string, edit func() error) error {
	if err := makeFolder(dir); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(settingsMode))
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process has been writing to %s for %s; try again when it ends", dir, lockWait)
	} else if err != nil {
		return fmt.Errorf("cannot write to the configuration folder: %w", err)
	}
	return errors.Join(edit(), lock.Unlock())
}

// makeFolder creates a folder and its parents, each owned as its own parent is.
func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	copyOwner(dir, filepath.Dir(dir))
	return nil
}

// replaceFile writes a file so that a reader, or a crash, finds it whole, old or
// new. An existing file keeps its owner, any symbolic link to it and, unless it
// holds secrets, its mode.
func replaceFile(path, text string) error {
	private := filepath.Base(path) == secretsFileName
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	if err := makeFolder(dir); err != nil {
		return err
	}
	owner, mode := dir, settingsMode
	if info, err := os.Stat(path); err == nil {
		owner, mode = path, info.Mode().Perm()
	}
	if private {
		mode = secretsMode
	}
	temp, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	copyOwner(temp.Name(), owner)
	_, err = temp.WriteString(text)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}

// openDocument reads a file in order to show or edit it. A missing one is empty.
func openDocument(path string) (*document, error) {
	f := readFile(path)
	data, err := f.contents()
	if f.missing() {
		data, err = []byte(emptyProperties), nil
	}
	var doc *document
	if err == nil {
		doc, err = parseDocument(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return doc, nil
}

// setEntries gives each key its value in one write.
func setEntries(path string, entries map[string]string) error {
	doc, err := openDocument(path)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if doc, err = parseDocument([]byte(doc.set(key, entries[key]))); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(doc.text) > maxFileBytes {
		return fmt.Errorf("%s would be larger than 1 MiB, which is the limit", path)
	}
	return replaceFile(path, doc.text)
}

// deleteEntry reports whether the file had the key.
func deleteEntry(path, key string) (bool, error) {
	doc, err := openDocument(path)
	if err != nil || !doc.has(key) {
		return false, err
	}
	return true, replaceFile(path, doc.without(key, 0))
}
