package faults

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"sqlgate/e2e/harness"
)

func TestFullDiskRefusesCallsAndRecovers(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		s := install(t, db, "")
		mounted := mountSmallDisk(t, s.JournalDir())
		f := s.serve(t)
		f.run(t, bump).OK(t)
		if mounted {
			filler := filepath.Join(s.JournalDir(), "filler")
			if err := os.WriteFile(filler, make([]byte, 1<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
				t.Fatalf("filling the disk: %v", err)
			}
			refusesUntil(t, f, db, func() error { return os.Remove(filler) })
		}

		// A limit on file size fails a write part-way too, and needs no privilege.
		var roomy unix.Rlimit
		must(t, unix.Prlimit(f.server.Pid(), unix.RLIMIT_FSIZE, nil, &roomy))
		must(t, unix.Prlimit(f.server.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 32 << 10, Max: roomy.Max}, nil))
		refusesUntil(t, f, db, func() error { return unix.Prlimit(f.server.Pid(), unix.RLIMIT_FSIZE, &roomy, nil) })
	})
}

func mountSmallDisk(t *testing.T, dir string) bool {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o700))
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=256k,mode=0700"); err != nil {
		t.Logf("only the limit on file size is tested, since no tmpfs can be mounted: %v", err)
		return false
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return true
}

// refusesUntil uses up the room that is left, and checks that nothing runs until free makes more.
func refusesUntil(t *testing.T, f fixture, db database, free func() error) {
	t.Helper()
	want := db.n(t)
	harness.Eventually(t, "the journal to fill", func() bool {
		if f.run(t, bump).IsError {
			return true
		}
		want++
		return false
	})
	for _, sql := range []string{bump, read + " AND 'as long as the other' <> ''"} {
		fails(t, f.run(t, sql), "journal cannot be written", "Nothing ran.")
	}
	harness.Equal(t, db.n(t), want)
	harness.Equal(t, f.server.Get(t, "/readyz").Status, 503)

	must(t, free())
	harness.Equal(t, f.server.Get(t, "/readyz").Status, 200)
	f.run(t, bump).OK(t)
	harness.Contains(t, f.Run(t, "audit", "verify"), "intact")
	outcomes := f.outcomes(t)
	harness.Equal(t, []int{db.n(t), outcomes["ok"] + outcomes["unfinished"]}, []int{want + 1, want + 1})
}
