package guards

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/audit"
	"sqlgate/internal/testdb"
)

func TestWritesOffLeavesNothing(t *testing.T) {
	each(t, all, func(t *testing.T, db *testdb.DB) {
		w, s := newWorld(t, db), newSite(t, "jdbc.MaxLimit=1")
		s.AddPool(t, "none", w.DB)
		s.AddPool(t, "tools", w.DB, "mcp.writes=tools")
		c, probe := s.serve(t), w.file(t, "probe.sql")
		ways := w.ways(t, "writes.txt", "state.txt")
		for _, pool := range []string{"none", "tools"} {
			fresh, refused := c.SQL(t, pool, probe).OK(t), 0
			for i, y := range ways {
				got := c.SQL(t, pool, y.sql)
				if strings.HasPrefix(got.Text(), "Refused: ") {
					if refused++; i < len(ways)-1 && h.Scale(true, false) {
						continue // the next checks would show its damage too
					}
				} else if y.marked("c") {
					t.Errorf("the classifier let through %s\n%s", y.sql, got.Text())
				}
				if after := c.SQL(t, pool, probe).Text(); after != fresh {
					t.Errorf("the next call finds state after %s\n%s", y.sql, after)
				}
				if w.damaged(t) {
					t.Errorf("the database was changed by %s", y.sql)
				}
			}
			t.Logf("mcp.writes=%s: %d ways, of which the classifier refused %d", pool, len(ways), refused)
		}
	})
}

// TestTheWaysAreReal is the control: with nothing in its way, each way does what
// it is listed for, and the checksum or the probe shows it. The short version takes a sample.
func TestTheWaysAreReal(t *testing.T) {
	each(t, all, func(t *testing.T, db *testdb.DB) {
		w, s := newWorld(t, db), newSite(t)
		s.AddPool(t, "all", w.DB, "mcp.writes=all")
		c, probe := s.serve(t), w.statements(t, "probe.sql")
		for i, y := range w.ways(t, "writes.txt", "state.txt") {
			if i%h.Scale(12, 1) != 0 {
				continue
			}
			t.Run("", func(t *testing.T) {
				if y.state {
					session := w.Session(t)
					fresh := dump(t, session, probe)
					execute(t, session, y.sql)
					if dump(t, session, probe) == fresh {
						t.Errorf("the probe does not show %s", y.sql)
					}
					return
				}
				got := c.SQL(t, "all", y.sql)
				if db.Kind == testdb.SQLite && got.IsError { // other files and the raw schema are closed in every mode
					h.Equal(t, w.damaged(t), false)
					execute(t, w.Session(t), y.sql)
				}
				if !w.damaged(t) {
					t.Errorf("nothing was changed by %s\n%s", y.sql, got.Text())
				}
			})
		}
	})
}

func execute(t *testing.T, session *sql.Conn, sql string) {
	t.Helper()
	if _, err := session.ExecContext(t.Context(), sql); err != nil {
		t.Errorf("%s: %v", sql, err)
	}
}

func TestReadsAreNotRefused(t *testing.T) {
	common, err := os.ReadFile("testdata/reads.txt")
	must(t, err)
	each(t, all, func(t *testing.T, db *testdb.DB) {
		w, s := newWorld(t, db), newSite(t)
		s.AddPool(t, "db", w.DB)
		c := s.serve(t)
		for sql := range strings.Lines(string(common) + w.file(t, "reads.txt")) {
			if got := c.SQL(t, "db", sql); got.IsError {
				t.Errorf("%s%s", sql, got.Text())
			}
		}
		for _, call := range s.Journal(t) {
			h.Equal(t, call.Outcome, audit.OK)
		}
	})
}
