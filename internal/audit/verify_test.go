package audit

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func faultsIn(t *testing.T, dir string) (faults []string) {
	t.Helper()
	_, err := Verify(t.Context(), dir, func(fault string) { faults = append(faults, fault) })
	noError(t, err)
	return faults
}

// sampleFile writes three calls, and returns their folder, file and text.
func sampleFile(t *testing.T) (dir, path string, text []byte) {
	t.Helper()
	dir = t.TempDir()
	j := openJournal(t, dir)
	recordCalls(t, j, sampleCall(1), sampleCall(2), sampleCall(3))
	noError(t, j.Close())
	path = journalFiles(t, dir)[0].path
	text, err := os.ReadFile(path)
	noError(t, err)
	return dir, path, text
}

func TestVerifyNamesTheLine(t *testing.T) {
	dir, path, text := sampleFile(t)
	for _, tt := range []struct {
		name  string
		order []int
		want  string
	}{
		{"first removed", []int{1, 2, 3, 4, 5}, "line 1 "},
		{"middle removed", []int{0, 1, 3, 4, 5}, "line 3 "},
		{"swapped", []int{0, 2, 1, 3, 4, 5}, "line 2 "},
		{"repeated", []int{0, 1, 2, 3, 4, 5, 5}, "line 7 "},
	} {
		lines := slices.Collect(bytes.Lines(text))
		var changed []byte
		for _, i := range tt.order {
			changed = append(changed, lines[i]...)
		}
		noError(t, os.WriteFile(path, changed, 0o600))
		if faults := faultsIn(t, dir); len(faults) == 0 || !strings.Contains(faults[0], tt.want) {
			t.Errorf("%s: faults = %q, want %q first", tt.name, faults, tt.want)
		}
	}
}

func TestVerifyFindsAnyChangedByte(t *testing.T) {
	dir, path, text := sampleFile(t)
	rapid.Check(t, func(rt *rapid.T) {
		changed := bytes.Clone(text)
		// Without the last newline, the last line is a cut tail.
		changed[rapid.IntRange(0, len(text)-2).Draw(rt, "at")] ^= rapid.ByteMin(1).Draw(rt, "bits")
		noError(t, os.WriteFile(path, changed, 0o600))
		if faultsIn(t, dir) == nil {
			rt.Fatalf("no fault in %s", changed)
		}
	})
}

func TestTornTailIsNoFault(t *testing.T) {
	dir, path, text := sampleFile(t)
	noError(t, os.WriteFile(path, text[:len(text)-20], 0o600))
	recordCalls(t, openJournal(t, dir), sampleCall(4))
	wantSound(t, dir, Report{Files: 2, Lines: 7, Torn: 1})
	if got := searchECIDs(t, dir, Query{Outcome: Unfinished}); got != "3" {
		t.Errorf("unfinished calls = %q", got)
	}
}

func TestVerifyFindsAMissingFile(t *testing.T) {
	dir := t.TempDir()
	j := openJournal(t, dir)
	j.maxBytes = 1
	recordCalls(t, j, sampleCall(1), sampleCall(2))
	noError(t, j.Close())
	files := journalFiles(t, dir)

	noError(t, os.Remove(files[0].path)) // as pruning does
	wantSound(t, dir, Report{Files: 3, Lines: 3})
	noError(t, os.Remove(files[2].path))
	if faults := faultsIn(t, dir); len(faults) != 1 || !strings.Contains(faults[0], "a file is missing") {
		t.Errorf("faults = %q", faults)
	}
}
