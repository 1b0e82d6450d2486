package faults

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sqlgate/e2e/harness"
	"sqlgate/internal/audit"
)

// load is writers that each insert a new mark, again and again, until their server goes.
type load struct {
	writers sync.WaitGroup
	mu      sync.Mutex
	replies map[string]harness.Result // by mark
}

func insert(mark string) string { return "INSERT INTO marks VALUES ('" + mark + "')" }

func (l *load) start(t *testing.T, f fixture, name string) {
	for writer := range 4 {
		l.writers.Go(func() {
			for i := 0; ; i++ {
				mark := fmt.Sprintf("%s-%d-%d", name, writer, i)
				r, err := f.client.Try(t.Context(), "sql_run", harness.Args{"sql": insert(mark)})
				if err != nil {
					return
				}
				l.mu.Lock()
				l.replies[mark] = r
				l.mu.Unlock()
			}
		})
	}
}

// await waits for n more replies.
func (l *load) await(t *testing.T, n int) {
	t.Helper()
	replied := func() int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.replies)
	}
	n += replied()
	harness.Eventually(t, "replies", func() bool { return replied() >= n })
}

// check compares the replies, the data, the journal and the audit table, once the writers have ended.
func (l *load) check(t *testing.T, s site, db database) {
	t.Helper()
	harness.Contains(t, s.Run(t, "audit", "verify"), "intact")
	journal := map[string]audit.Call{}
	for _, call := range s.Journal(t) {
		if _, twice := journal[call.SQL]; twice {
			t.Errorf("recorded twice: %s", call.SQL)
		}
		journal[call.SQL] = call
	}
	changes := map[string]bool{}
	for _, row := range db.Query(t, "SELECT mark FROM marks") {
		if changes[row[0]] {
			t.Errorf("%s ran twice", row[0])
		}
		changes[row[0]] = true
	}
	table := map[string]int{}
	for _, row := range db.Query(t, "SELECT request_ecid FROM "+auditTable) {
		table[row[0]]++
	}
	for mark := range changes {
		if call, ok := journal[insert(mark)]; !ok || table[call.ECID] != 1 {
			t.Errorf("%s took effect; in the journal: %v; rows in the audit table: %d", mark, ok, table[call.ECID])
		}
	}
	for mark, r := range l.replies {
		call := journal[insert(mark)]
		if call.ECID != r.ECID || call.Outcome == audit.Unfinished || r.IsError == (call.Outcome == audit.OK) || r.IsError == changes[mark] {
			t.Errorf("%s got the reply %+v; took effect: %v; in the journal: %+v", mark, r, changes[mark], call)
		}
	}
	if len(changes) == 0 {
		t.Error("nothing took effect")
	}
	t.Logf("%d changes, %d replies; the journal has %v", len(changes), len(l.replies), s.outcomes(t))
}

func newLoad(t *testing.T, db database) (*load, site) {
	t.Helper()
	db.Exec(t, "CREATE TABLE marks (mark varchar(50))") // with no key, which would hide a second run
	return &load{replies: map[string]harness.Result{}}, install(t, db, "mcp.audit.table=required")
}

func TestKillUnderLoadLosesNoRecordAndRunsNothingTwice(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		l, s := newLoad(t, db)
		random := rand.New(rand.NewPCG(1, 2))
		for round := range harness.Scale(3, 50) {
			f := s.serve(t)
			l.start(t, f, fmt.Sprint(round))
			l.await(t, 4)
			time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
			f.server.Kill()
			l.writers.Wait()
		}
		l.check(t, s, db)
	})
}

func TestTwoProcessesShareOneFolder(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		l, s := newLoad(t, db)
		first, second := s.serve(t), s.serve(t)
		l.start(t, first, "first") // they also race to create the audit table
		l.start(t, second, "second")
		l.await(t, harness.Scale(60, 3000))
		first.server.Kill()
		l.await(t, 20)
		harness.Equal(t, second.server.Stop(), 0)
		l.writers.Wait()
		l.check(t, s, db)
		for _, name := range []string{"first", "second"} {
			l.replies[name+"-0-0"].OK(t)
		}
	})
}

func TestVerifyFindsALineEditedOrRemoved(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		f := serve(t, db, "")
		for range 3 {
			f.run(t, bump).OK(t)
		}
		f.server.Stop()
		harness.Contains(t, f.Run(t, "audit", "verify"), "intact: 6 lines")
		files, _ := filepath.Glob(filepath.Join(f.JournalDir(), "*.jsonl"))
		text, err := os.ReadFile(files[0])
		must(t, err)
		lines := strings.SplitAfter(string(text), "\n")
		for _, c := range []struct {
			lines []string
			want  string
		}{
			{slices.Concat(lines[:2], []string{strings.Replace(lines[2], `"ada"`, `"bob"`, 1)}, lines[3:]), "line 3 "},
			{slices.Concat(lines[:2], lines[4:]), "line 3 "},
			{lines[2:], "line 1 "},
			{slices.Concat(lines[:2], lines[4:6], lines[2:4]), "line 3 "},
		} {
			must(t, os.WriteFile(files[0], []byte(strings.Join(c.lines, "")), 0o600))
			out := f.Try(t, "", "audit", "verify")
			harness.Equal(t, out.Code, 1)
			harness.Contains(t, out.Stdout, filepath.Base(files[0]), c.want)
		}
	})
}

// lockAudit keeps the audit table from being written, while t can still be read.
func (db database) lockAudit(t *testing.T) (release func()) {
	t.Helper()
	if slices.Contains(lite, db.Kind) {
		return db.lockRow(t)
	}
	return db.lockTable(t, auditTable)
}

func TestLockedAuditTableDelaysRowsNotCallsUnderAuto(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient+"mcp.audit.table=auto")
		db.awaitAuditRow(t, f.run(t, read))
		release := db.lockAudit(t)
		lap := stopwatch(t)
		results := []harness.Result{f.run(t, read)}
		lap("the first call")
		lap = stopwatch(t)
		for range 30 {
			results = append(results, f.run(t, read))
		}
		if lap("30 more") > 30*time.Second {
			t.Error("each call waited for its row")
		}
		release()
		db.awaitAuditRow(t, results[30])
		harness.Equal(t, db.count(t, auditTable), 1+len(results))
	})
}

func TestLockedAuditTableRefusesCallsUnderRequired(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient+"mcp.audit.table=required")
		f.run(t, read).OK(t)
		release, lap := db.lockAudit(t), stopwatch(t)
		results := f.start(t, db.pick(read, bump, bump))
		fails(t, await(t, results), "mcp.audit.table=required", "Nothing ran.")
		lap("refused")
		release()
		db.awaitAuditRow(t, f.run(t, bump))
		harness.Equal(t, db.n(t), 1)
		harness.Equal(t, f.outcomes(t), map[string]int{"ok": 2, "unrecorded": 1})
	})
}
