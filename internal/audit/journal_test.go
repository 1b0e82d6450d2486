package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// sampleCall returns the nth of a series of calls, one each millisecond.
func sampleCall(n int) *Entry {
	return &Entry{
		Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC).Add(time.Duration(n) * time.Millisecond),
		ECID: "ecid-" + strconv.Itoa(n), Principal: "ana@example.com", Issuer: "https://issuer.example.com/",
		Client: "claude-desktop", Model: "some-model", Tool: "sql_run", Database: "hr",
		SQL:     "SELECT name, salary FROM employees WHERE id = " + strconv.Itoa(n),
		Outcome: OK, Rows: 1, Duration: 1500 * time.Microsecond,
	}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openJournal(t testing.TB, dir string) *Journal {
	t.Helper()
	j, err := Open(dir)
	noError(t, err)
	t.Cleanup(func() { noError(t, j.Close()) })
	return j
}

func recordCalls(t testing.TB, j *Journal, calls ...*Entry) {
	t.Helper()
	for _, e := range calls {
		noError(t, errors.Join(j.Start(e, false), j.End(e)))
	}
}

func journalFiles(t testing.TB, dir string) []*file {
	t.Helper()
	files, err := listFiles(dir)
	noError(t, err)
	return files
}

// wantSound fails unless dir verifies with these counts.
func wantSound(t testing.TB, dir string, want Report) {
	t.Helper()
	got, err := Verify(t.Context(), dir, func(fault string) { t.Error(fault) })
	noError(t, err)
	if got != want {
		t.Errorf("Verify = %+v, want %+v", got, want)
	}
}

func TestLinesAreAsDocumented(t *testing.T) {
	var out bytes.Buffer
	recordCalls(t, ToWriter(&out), sampleCall(7))

	const who = `"principal":"ana@example.com","issuer":"https://issuer.example.com/","client":"claude-desktop",` +
		`"model":"some-model","tool":"sql_run","database":"hr","mode":"",`
	const when = `{"v":1,"time":"2026-03-01T12:00:00.007000Z","ecid":"ecid-7",`
	want, prev := "", ""
	for _, text := range []string{
		when + `"event":"start",` + who + `"sql":"SELECT name, salary FROM employees WHERE id = 7"`,
		when + `"event":"end",` + who + `"outcome":"ok","code":"","rows":1,"duration_us":1500`,
	} {
		sum := sha256.Sum256([]byte(text + prev))
		prev = hex.EncodeToString(sum[:16])
		want += text + `,"hash":"` + prev + "\"}\n"
	}
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestAnyTextSurvives(t *testing.T) {
	text := rapid.OneOf(rapid.StringN(0, 40, 80), rapid.StringMatching(`(\\|"|,|\n|"event":"end"|\x00){0,6}`),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 40), func(b []byte) string { return string(b) }))
	root := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		e := sampleCall(1)
		fields := []*string{&e.ECID, &e.Principal, &e.Issuer, &e.Client, &e.Model, &e.Tool, &e.Database, &e.Code, &e.SQL}
		for _, f := range fields {
			*f = text.Draw(rt, "text")
		}
		var out bytes.Buffer
		recordCalls(t, ToWriter(&out), e)
		noError(t, os.WriteFile(filepath.Join(root, "saved.jsonl"), out.Bytes(), 0o600))

		wantSound(t, root, Report{Files: 1, Lines: 2})
		calls := searchCalls(t, root, Query{Owner: &Owner{e.Principal, e.Issuer}, Outcome: OK})
		if len(calls) != 1 {
			rt.Fatalf("found %d calls in %s", len(calls), &out)
		}
		c := calls[0]
		for i, got := range []string{c.ECID, c.Principal, c.Issuer, c.Client, c.Model, c.Tool, c.Database, c.Code, c.SQL} {
			if want := string([]rune(*fields[i])); got != want {
				rt.Errorf("field %d = %q, want %q", i, got, want)
			}
		}
	})
}

func TestLongestCall(t *testing.T) {
	dir, e := t.TempDir(), sampleCall(1)
	e.SQL = strings.Repeat("abcdefg\xff", 4<<20/8)
	recordCalls(t, openJournal(t, dir), e)
	wantSound(t, dir, Report{Files: 1, Lines: 2})
	c := searchCalls(t, dir, Query{})[0]
	if c.SQL != strings.ReplaceAll(e.SQL, "\xff", "\ufffd") {
		t.Errorf("read %d bytes of SQL", len(c.SQL))
	}
}

func TestFilesArePrivateAndNoneIsLeftEmpty(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "audit")
	idle, used := openJournal(t, dir), openJournal(t, dir)
	noError(t, used.Start(sampleCall(1), true))
	noError(t, errors.Join(idle.Close(), used.Close()))
	wantSound(t, dir, Report{Files: 1, Lines: 1})

	info, err := os.Stat(journalFiles(t, dir)[0].path)
	noError(t, err)
	if runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
	if err := used.End(sampleCall(1)); !errors.Is(err, errClosed) || used.Err() == nil {
		t.Errorf("End after Close = %v", err)
	}
}

func TestOpenNamesTheSetting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	noError(t, os.WriteFile(path, nil, 0o600))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "mcp.audit.path") {
		t.Errorf("Open = %v", err)
	}
}

func TestRotatesAtMidnight(t *testing.T) {
	dir := t.TempDir()
	j := openJournal(t, dir)
	noError(t, j.Start(sampleCall(1), false))
	tomorrow := j.seg.dayEnd
	j.now = func() time.Time { return tomorrow }
	noError(t, j.End(sampleCall(1)))

	wantSound(t, dir, Report{Files: 2, Lines: 2})
	if day := journalFiles(t, dir)[1].day; !day.Equal(tomorrow) {
		t.Errorf("the second file is of %v, want %v", day, tomorrow)
	}
	if calls := searchCalls(t, dir, Query{}); len(calls) != 1 || calls[0].Outcome != OK || calls[0].SQL == "" {
		t.Errorf("the call across two files reads as %+v", calls)
	}
}

func TestWritersShareAFolder(t *testing.T) {
	const callers, each = 8, 25
	dir := t.TempDir()
	journals := []*Journal{openJournal(t, dir), openJournal(t, dir)}
	journals[0].maxBytes = 10_000
	var wg sync.WaitGroup
	for caller := range callers {
		wg.Go(func() {
			for n := range each {
				j, e := journals[caller%2], sampleCall(caller*each+n)
				if err := errors.Join(j.Start(e, n%5 == 0), j.End(e), j.Err()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	files := len(journalFiles(t, dir))
	wantSound(t, dir, Report{Files: files, Lines: 2 * callers * each})
	if got := len(searchCalls(t, dir, Query{Outcome: OK})); got != callers*each || files < 6 {
		t.Errorf("%d calls in %d files", got, files)
	}
}

func TestSyncHoldsUpOnlyThoseWhoNeedIt(t *testing.T) {
	j := openJournal(t, t.TempDir())
	s := j.seg
	s.syncing = true // a disk that takes its time
	done := make(chan error)
	go func() { done <- j.Start(sampleCall(1), true) }()
	for s.size.Load() == 0 {
		runtime.Gosched()
	}
	recordCalls(t, j, sampleCall(2))
	select {
	case err := <-done:
		t.Fatalf("Start returned %v before its line was synced", err)
	default:
	}
	s.mu.Lock()
	s.syncing = false
	s.done.Broadcast()
	s.mu.Unlock()
	noError(t, <-done)
	if s.synced != s.size.Load() {
		t.Errorf("the sync covered %d of %d bytes", s.synced, s.size.Load())
	}
}

func TestNoticesMeddling(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody remove an open file")
	}
	for name, meddle := range map[string]func(path string) error{
		"removed":        os.Remove,
		"folder removed": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"renamed":        func(path string) error { return os.Rename(path, path+".1") },
		"emptied":        func(path string) error { return os.Truncate(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "audit")
			j := openJournal(t, dir)
			recordCalls(t, j, sampleCall(1))
			noError(t, meddle(j.seg.file.Name()))
			time.Sleep(checkEvery)
			recordCalls(t, j, sampleCall(2))
			wantSound(t, dir, Report{Files: len(journalFiles(t, dir)), Lines: 2})
		})
	}
}

// cramped is a stream with only so much room.
type cramped struct {
	bytes.Buffer
	room int
}

func (c *cramped) Write(p []byte) (int, error) {
	n, _ := c.Buffer.Write(p[:min(len(p), c.room)])
	if c.room -= n; n < len(p) {
		return n, io.ErrShortWrite
	}
	return n, nil
}

func TestStreamRecoversOnALineOfItsOwn(t *testing.T) {
	out := &cramped{room: 10}
	j := ToWriter(out)
	if j.Start(sampleCall(1), true) == nil || j.Err() == nil {
		t.Fatal("a failed write went unreported")
	}
	out.room = 1000
	noError(t, errors.Join(j.Err(), j.Start(sampleCall(2), true)))
	if lines := strings.Split(strings.TrimSpace(out.String()), "\n"); !new(head).parse([]byte(lines[len(lines)-1])) {
		t.Errorf("wrote %q", out.String())
	}
}

func BenchmarkCall(b *testing.B) {
	run := func(name string, open func(*testing.B) *Journal, sync bool, callers int) {
		b.Run(name, func(b *testing.B) {
			j, e := open(b), sampleCall(1)
			b.ReportAllocs()
			b.SetParallelism(callers)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if j.Start(e, sync) != nil || j.End(e) != nil {
						b.Error(j.Err())
					}
				}
			})
		})
	}
	files := func(b *testing.B) *Journal { return openJournal(b, b.TempDir()) }
	run("discarded", func(*testing.B) *Journal { return ToWriter(io.Discard) }, false, 1)
	run("read", files, false, 8)
	run("write/few callers", files, true, 1)
	run("write/many callers", files, true, 32)
}
