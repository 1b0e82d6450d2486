package audit

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPruneRemovesOnlyOldFilesOutOfUse(t *testing.T) {
	const day = 24 * time.Hour
	dir, now := t.TempDir(), time.Now()
	old, later := now.Add(-100*day), now.Add(time.Hour) // later, should the test straddle midnight
	files := []struct {
		name     string
		modified time.Time
		stays    bool
	}{
		{fileName(old, "stopped", 1), old, false},
		{fileName(old, "stopped", 2), old, false},
		{fileName(later, "running", 1), old, false},
		{fileName(later, "running", 2), old, true},
		{fileName(old, "touched", 1), old, false},
		{fileName(old, "touched", 2), now, true},
		{fileName(old, "touched", 3), old, true}, // or there could be a gap
		{"saved.jsonl", old, true},
		{"notes.txt", old, true},
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		noError(t, os.WriteFile(path, []byte("12345"), 0o600))
		noError(t, os.Chtimes(path, f.modified, f.modified))
	}
	if removed, size, err := Prune(dir, 90*day); removed != 4 || size != 20 || err != nil {
		t.Errorf("Prune = %d, %d, %v", removed, size, err)
	}
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(dir, f.name)); (err == nil) != f.stays {
			t.Errorf("%s: stays = %v, but Stat = %v", f.name, f.stays, err)
		}
	}
}
