package mysql

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

// overTLS returns db with TLS, which MySQL offers by default.
func overTLS(db *testdb.DB) *testdb.DB {
	secure := *db
	secure.URL += "?ssl-mode=PREFERRED"
	return &secure
}

func TestProcedureWithSeveralResults(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		c.run(`DELIMITER //
CREATE PROCEDURE p(n INT, OUT total INT) BEGIN
  SELECT id FROM t ORDER BY id; UPDATE t SET note = 'p'; SELECT 'two', n; SET total = 5;
  IF n < 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'negative'; END IF;
END//`)
		c.maxRows = 3
		if e := c.refused("CALL p(-1, @x)", "1644"); e.Message != "negative" {
			t.Errorf("got %v", e)
		}
		c.expect("SELECT COUNT(note) FROM t", "0")
		c.expect("CALL p(7, @x); SELECT @x", "1;2;3;two,7;5")
		c.expect("SELECT COUNT(note) FROM t", "10")
		c.args = map[string]engine.Arg{"n": {Type: engine.ArgNumber, Value: "8"}}
		c.expect("CALL p(:n, @x); CALL p(:n, @x)", "1;2;3;two,8;1;2;3;two,8")
	})
}

func TestChangedRows(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		c.maxRows, c.rollback = 3, true
		want := map[string]int64{
			"UPDATE t SET note = NULL":                                                          10, // matched, though none differs
			"UPDATE t SET note = 'returning' WHERE id <= 4":                                     4,
			"INSERT INTO t SELECT id + 10, note FROM t":                                         10,
			"INSERT INTO t (SELECT id + 10, note FROM t UNION ALL SELECT id + 20, note FROM t)": 20,
			"DELETE FROM t WHERE id = 0":                                                        0,
			"REPLACE INTO t SELECT id + 10, note FROM t":                                        10,
			"SELECT * FROM t FOR UPDATE":                                                        -1,
		}
		if db.Kind == testdb.MariaDB {
			want["DELETE FROM t RETURNING id"] = 10
			want["INSERT INTO t SELECT id + 10, note FROM t RETURNING id"] = 10
		}
		for sql, n := range want {
			if got := c.run("SELECT 'this sets the limit'; " + sql).changed; got != n {
				t.Errorf("%s: changed %d, want %d", sql, got, n)
			}
		}
		c.expect("SELECT 1 FROM t WHERE id = 0; CREATE TABLE u AS SELECT * FROM t; SELECT COUNT(*) FROM u", "10")
	})
}

func TestNothingComesBetweenAStatementAndQuestionsAboutIt(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, overTLS(db))
		c.maxRows = 100
		c.expect("UPDATE t SET note = 'x' WHERE id < 5; SELECT ROW_COUNT()", "4")
		c.expect("CREATE TABLE a (id SERIAL); INSERT INTO a VALUES (), (); SELECT row_count(), LAST_INSERT_ID()", "2,1")
		c.expect("SELECT 1; DELETE FROM a; SELECT ROW_COUNT()", "1;2")
		c.expect("SELECT SQL_CALC_FOUND_ROWS id FROM t ORDER BY id LIMIT 1; SELECT FOUND_ROWS()", "1;10")
		c.expect("SELECT id / 0 FROM t LIMIT 1; SHOW WARNINGS", "NULL;Warning,1365,Division by 0")
	})
}

func TestWarnings(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		for _, c := range []*client{connect(t, db), connect(t, overTLS(db))} {
			for _, tc := range [][]string{
				{"SELECT 1/0", "Warning 1365"},
				{"SELECT 1"},
				{"SELECT id FROM t WHERE id = '1x'; SELECT 2", "Warning 1292"},
				{"INSERT IGNORE INTO t VALUES (1, ''); UPDATE t SET note = 'x'; SELECT 1/0", "Warning 1062", "Warning 1365"},
				{"DROP TABLE IF EXISTS nothing", "Note 1051"},
				{"SELECT 1; SELECT 2"},
				{"PREPARE s FROM 'SELECT 1'; EXECUTE s"},
			} {
				got := c.run(tc[0]).notices
				if !slices.EqualFunc(got, tc[1:], strings.HasPrefix) {
					t.Errorf("%s: got %q, want %q", tc[0], got, tc[1:])
				}
			}
			c.refused("SELEC 1", codeSyntax)
			if got := c.run("SHOW WARNINGS"); len(got.rows)+len(got.notices) > 0 {
				t.Errorf("the last call's error is still there: %q %q", got, got.notices)
			}
		}
	})
}

func TestRollbackSaysWhatItCouldNotUndo(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE m (id INT) ENGINE = MyISAM")
		c := connect(t, db)
		c.rollback = true
		if got := c.run("INSERT INTO m VALUES (1)").notices; len(got) != 1 || !strings.Contains(got[0], "couldn't be rolled back") {
			t.Errorf("got %q", got)
		}
	})
}

const tenMillion = "SELECT a.id FROM t a, t b, t c, t d, t e, t f, t g"

func TestCappedQueryStopsOnTheServer(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		c.maxRows = 4
		endless := tenMillion + ", t h, t i, t j, t k"
		for _, c.txn.ReadOnly = range []bool{true, false} {
			for _, sql := range []string{endless, endless + " LIMIT 99999999999", "SELECT 1; " + endless + " LIMIT 99999999999; SELECT 2"} {
				if r := c.run(sql); len(r.rows) != 3+strings.Count(sql, "SELECT") || len(r.notices) > 0 {
					t.Errorf("%s: got %q %q", sql, r, r.notices)
				}
			}
		}
		c.run("UPDATE t SET note = 'kept'; " + endless + " LIMIT 99999999999")
		c.expect("SELECT COUNT(note) FROM t", "10")

		c.args = map[string]engine.Arg{} // a kept statement follows the limit of each call
		c.expect("SELECT id FROM t ORDER BY id", "1;2;3;4")
		c.maxRows = 0
		c.expect("SELECT id FROM t ORDER BY id", "1;2;3;4;5;6;7;8;9;10")
	})
}

func TestKeptStatementFollowsItsTable(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		c.args = map[string]engine.Arg{"id": {Type: engine.ArgNumber, Value: "1"}}
		c.expect("SELECT * FROM t WHERE id = :id", "1,NULL")
		db.Exec(t, "ALTER TABLE t MODIFY id DECIMAL(4,1), ADD day DATE DEFAULT '2024-07-01'")
		c.expect("SELECT * FROM t WHERE id = :id", "1.0,NULL,2024-07-01")
	})
}

func TestChinook(t *testing.T) {
	script, err := os.ReadFile(testdb.Shared(t, "data/chinook/Chinook_MySql.sql"))
	must(t, err)
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		c.maxRows = 1001
		c.run(strings.ReplaceAll(string(script), "`Chinook`", db.Name))
		c.expect("SELECT COUNT(*) FROM Track; SELECT SUM(Total) FROM Invoice", "3503;2328.60")
	})
}

func TestCappedQueryThatWritesRunsToItsEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE log (id INT)",
			"CREATE FUNCTION w(n INT) RETURNS INT BEGIN INSERT INTO log VALUES (n); RETURN n; END",
			"CREATE VIEW hidden AS SELECT w(id) AS id, REPEAT('x', 20000), SLEEP(0.02) FROM t") // its rows come one by one
		c := connect(t, db)
		c.maxRows = 3
		for _, sql := range []string{"SELECT w(id) FROM t", "SELECT * FROM hidden", "SELECT * FROM hidden LIMIT 99"} {
			db.Exec(t, "DELETE FROM log")
			r := c.run(sql)
			if got := db.Value(t, "SELECT COUNT(*) FROM log"); got != "10" || len(r.rows) != 3 || len(r.notices) > 0 {
				t.Errorf("%s: %s changes were committed, with %q %q", sql, got, r, r.notices)
			}
		}
		db.Exec(t, "DELETE FROM log")
		c.refused("SELECT 1; SELECT * FROM hidden", codeInterrupted)
		c.expect("SELECT COUNT(*) FROM log", "0")
	})
}

func TestHugeValueStaysOutOfMemory(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, overTLS(db))
		if got := len(c.run("SELECT REPEAT('x', 8 << 20)").String()); got != 8<<20 {
			t.Errorf("got %d bytes", got)
		}
		for _, size := range []string{"(8 << 20) + 1", "40 << 20"} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := c.try("SELECT REPEAT('x', " + size + ")")
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, engine.ErrRowTooLarge) || used > 24<<20 {
				t.Errorf("%s: got %v, having allocated %d bytes", size, err, used)
			}
		}
		c.expect("SELECT 1", "1")
	})
}

func TestCancelKillsTheStatement(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		// Neither server notices a closed socket during BENCHMARK.
		for _, slow := range []string{"SLEEP(600)", "BENCHMARK(1e12, HEX(id)) FROM t"} {
			const running = "SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE '/* LLM in use is test */ SELECT%'"
			c := connect(t, db)
			ctx, cancel := context.WithCancel(t.Context())
			c.ctx = ctx
			done := make(chan struct{})
			go func() {
				defer close(done)
				if r, err := c.once("UPDATE t SET note = 'x'; SELECT " + slow); !errors.Is(err, context.Canceled) || len(r.rows) > 0 {
					t.Errorf("got %q, %v", r, err)
				}
			}()
			eventually(t, db, running, "1")
			cancel()
			<-done
			eventually(t, db, running, "0")
			if c.conn.Reusable() || db.Value(t, "SELECT COUNT(note) FROM t FOR UPDATE") != "0" {
				t.Error("the connection or the change remains")
			}
		}
	})
}

func TestKillSparesAnotherServersSession(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		inner := c.conn.(*conn)
		inner.instance += "00"
		inner.kill("CONNECTION")
		c.expect("SELECT CONNECTION_ID()", inner.sessionID)
	})
}

func TestLockTimeouts(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		_, err := db.Session(t).ExecContext(t.Context(), "BEGIN; UPDATE t SET note = 'held'")
		must(t, err)
		c := connect(t, db)
		var cancel func()
		c.ctx, cancel = context.WithTimeout(t.Context(), 30*time.Second) // under the servers' own timeouts
		defer cancel()
		c.txn.LockTimeout = 100 * time.Millisecond
		c.refused("DELETE FROM t", "1205")
		c.refused("ALTER TABLE t ADD x INT", "1205")
	})
}

func TestExplainAndCheckRunNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		c.maxRows = 100
		if plan := c.run("EXPLAIN SELECT * FROM t").String(); strings.Contains(plan, "Limit") {
			t.Errorf("the row limit is in the plan: %s", plan)
		}
		for _, c.txn.ReadOnly = range []bool{false, true} {
			c.action, c.args = engine.Explain, nil
			for _, sql := range []string{"SELECT * FROM t; DELETE FROM t", "WITH w AS (SELECT * FROM t) SELECT * FROM w", "(SELECT * FROM t)"} {
				if r := c.run(sql); len(r.rows) == 0 || len(r.notices) > 0 {
					t.Errorf("%s: got %q %q", sql, r, r.notices)
				}
			}
			c.action, c.args = engine.Check, map[string]engine.Arg{"n": {Type: engine.ArgNumber}}
			c.expect("SELECT * FROM t LIMIT :n; DELETE FROM t WHERE id > :n; DROP TABLE t; CREATE PROCEDURE p() SELECT 1", "")
			c.refused("UPDATE t SET nope = :n", "1054")
			c.refused("DELETE t WHERE", codeSyntax)
		}
		c.action = engine.Run
		c.refused("DELETE FROM t", codeReadOnly)
		c.expect("SELECT COUNT(*) FROM t", "10")
	})
}

func TestErrors(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		if got := c.refused("SELECT * FROM `it's`", "1146").MissingTable; got != db.Name+".it's" {
			t.Errorf("the missing table is %q", got)
		}
		if got := c.refused("SELECT id FROM t WHERE t.nope = 1", "1054").MissingColumn; got != "t.nope" {
			t.Errorf("the missing column is %q", got)
		}
		for sql, code := range map[string]string{"SELECT * FROM mysql.user": "1142", "USE mysql": "1044"} {
			if e := c.refused(sql, code); strings.Contains(e.Message, "@") || !strings.Contains(e.Message, db.Name) {
				t.Errorf("%q must name the account and no host", e.Message)
			}
		}
		c.args = map[string]engine.Arg{"day": {Type: engine.ArgDate, Value: "2024-01-01"}, "other": {}}
		for _, marked := range []string{
			"SELECT 'é😀' FROM t WHERE ^FROM x",
			"SELECT 1 FROM^",
			"^SELEC 1",
			"SELECT :day, :other\nFROM t\nWHERE id = :day ^id :other",
			"SELECT 'FROM',\n 1, ^FROM '" + strings.Repeat("é", 200) + "'",
			"SELECT 1, ^FROM '😀'",
		} {
			e := c.refused(strings.Replace(marked, "^", "", 1), codeSyntax)
			if want := strings.Index(marked, "^") + 1; e.Position != want {
				t.Errorf("%s: position %d, want %d (%s)", marked, e.Position, want, e.Message)
			}
		}
	})
}
