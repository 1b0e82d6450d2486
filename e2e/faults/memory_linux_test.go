package faults

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	maxPeakMB = 150
	// maxReply is the default mcp.maxBytes, and room for an error.
	maxReply = 50_000 + 500
)

// serveShipped runs the binary as it is shipped, with a second pool "readonly".
func serveShipped(t *testing.T, db database, settings string) fixture {
	t.Helper()
	s := install(t, db, settings)
	s.Binary = harness.PlainBinary(t)
	s.addPool(t, "readonly", db, settings+" mcp.writes=none")
	return s.serve(t)
}

// bounded runs sql, and checks that the reply and the process stay small.
func (f fixture) bounded(t *testing.T, sql string) harness.Result {
	t.Helper()
	lap := stopwatch(t)
	r := f.run(t, sql)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.server.Pid()))
	must(t, err)
	peak := number(t, string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1])) * 1024 / 1e6
	size := len(strings.Join(r.Blocks, ""))
	lap(fmt.Sprintf("%s: %d bytes, peak %d MB", f.pool, size, peak))
	if peak >= maxPeakMB || size > maxReply {
		t.Errorf("%.100s: the reply has %d bytes, and the process grew to %d MB", sql, size, peak)
	}
	return r
}

// both returns f with writes on and off.
func (f fixture) both() []fixture { return []fixture{f, f.on("readonly")} }

// digits returns a FROM list of 10^n rows, and an expression that numbers them.
func (db database) digits(t *testing.T, n int) (from, id string) {
	t.Helper()
	db.Exec(t, "CREATE TABLE digit (d int)", "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)")
	from, id = "digit d0", "d0.d"
	for i := 1; i < n; i++ {
		from, id = fmt.Sprintf("%s, digit d%d", from, i), fmt.Sprintf("(%s) * 10 + d%d.d", id, i)
	}
	return from, id
}

// text is an expression for a value of size bytes.
func (db database) text(size int) string {
	return fmt.Sprintf(db.pick("printf('%%.*c', %d * 100, 'x')", "repeat(repeat('x', 100), %d)", "repeat(repeat('x', 100), %d)"), size/100)
}

func TestTenMillionRowsComeBackCutInLittleMemory(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		from, id := db.digits(t, 7)
		db.Exec(t, "CREATE "+harness.Scale("VIEW", "TABLE")+" big AS SELECT "+id+" AS id, 'some words' AS note FROM "+from)
		for _, f := range serveShipped(t, db, "").both() {
			for _, sql := range []string{"SELECT * FROM big", "SELECT * FROM big LIMIT 10000000"} {
				harness.Contains(t, f.bounded(t, sql).OK(t), "truncated: only the first 1000 rows")
			}
		}
	})
}

func TestHugeValueIsRefusedInLittleMemory(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		size := harness.Scale(160_000_000, 500_000_000)
		sql := "SELECT " + db.text(size)
		if db.Kind == testdb.SQLite { // which is inside the process, so the value is read from the file
			db.Exec(t, "CREATE TABLE huge (v blob)", fmt.Sprintf("INSERT INTO huge VALUES (zeroblob(%d))", size))
			sql = "SELECT v FROM huge"
		}
		for _, f := range serveShipped(t, db, patient).both() {
			fails(t, f.bounded(t, sql), "larger than 8 MiB", "substr")
			f.run(t, read).OK(t)
		}
	})
}

func TestThousandRowsOfAMegabyteAreStoppedOnTheServer(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		from, id := db.digits(t, 3)
		db.Exec(t, "CREATE VIEW wide AS SELECT "+id+" AS id, "+db.text(1_000_000)+" AS v FROM "+from)
		var received counter
		if db.Kind != testdb.SQLite {
			p := newProxy(t, db)
			p.filter(t, "downstream", received.add)
			db = p.db
		}
		for _, f := range serveShipped(t, db, patient).both() {
			harness.Contains(t, f.bounded(t, "SELECT * FROM wide").OK(t), "truncated: long values")
			sent := received.Swap(0) / 1e6
			if t.Logf("the database sent %d MB of 1000", sent); sent > 900 {
				t.Error("the query was not stopped")
			}
		}
	})
}

// With writes on, PostgreSQL's rows come in batches.
func TestRowsInBatchesAreWholeAndStopAtEitherLimit(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		db.Exec(t, "CREATE FUNCTION bump() RETURNS int LANGUAGE sql AS '"+bump+" RETURNING n'")
		s := install(t, db, "")
		s.addPool(t, "bytes", db, "mcp.maxRows=none")
		f := s.serve(t)
		for _, n := range []int{63, 64, 65, 1000, 1088, 5000} {
			sql := fmt.Sprintf("SELECT generate_series(1, %d)", n)
			rows := f.on("bytes").run(t, sql).Rows(t)
			harness.Equal(t, []int{len(rows), number(t, rows[len(rows)-1][0])}, []int{n, n})
			harness.Equal(t, strings.Contains(f.run(t, sql).OK(t), "truncated:"), n > 1000)
		}
		harness.Contains(t, f.on("bytes").run(t, "SELECT generate_series(1, 1e15::bigint)").OK(t), "mcp.maxBytes")
		harness.Contains(t, f.run(t, "SELECT bump(), repeat('x', 5000) FROM generate_series(1, 300)").OK(t), "truncated:")
		for _, row := range []int{100, 1100} { // in the second batch, and past the limit
			r := f.run(t, fmt.Sprintf("SELECT bump() / (i - %d) FROM generate_series(1, 1200) i", row))
			harness.Equal(t, r.Failed(t), "22012: division by zero")
		}
		harness.Equal(t, db.n(t), 300)
	})
}

func TestEndlessRecursionEndsInLittleMemory(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		const endless = "WITH RECURSIVE endless (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM endless) "
		// MySQL and MariaDB have limits of their own, and stop with an error or a warning.
		own := map[testdb.Kind]string{testdb.MySQL: "3636", testdb.MariaDB: "max_recursive_iterations"}[db.Kind]
		for _, f := range serveShipped(t, db, patient).both() {
			harness.Contains(t, f.bounded(t, endless+"SELECT i FROM endless").Text(), cmp.Or(own, "truncated:"))
		}
		for _, f := range serveShipped(t, db, "jdbc.statementTimeout="+harness.Scale("2s", "10s")).both() {
			f.works(t)
			harness.Contains(t, f.bounded(t, endless+"SELECT i FROM endless ORDER BY i DESC").Text(), cmp.Or(own, "timed out"))
		}
	})
}

func TestFloodOfNoticesIsCutInLittleMemory(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		db.Exec(t, fmt.Sprintf(`CREATE FUNCTION chatter() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
			FOR i IN 1..%d LOOP RAISE NOTICE '%%', repeat('x', 10000); END LOOP;
			RETURN 42;
		END $$`, harness.Scale(20_000, 200_000)))
		for _, f := range serveShipped(t, db, patient).both() {
			r := f.bounded(t, "SELECT chatter()")
			harness.Equal(t, r.Value(t), "42")
			harness.Contains(t, r.Text(), "more lines of output do not fit")
		}
	})
}

func TestFloodOfResultsIsCutInLittleMemory(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serveShipped(t, db, patient)
		harness.Contains(t, f.bounded(t, strings.Repeat("SELECT '"+strings.Repeat("x", 500)+"' AS v;", 600)).OK(t), "truncated:")
		if db.Kind == testdb.MariaDB || db.Kind == testdb.MySQL {
			db.Exec(t, fmt.Sprintf(`CREATE PROCEDURE chatter() BEGIN
				DECLARE i int DEFAULT 0;
				WHILE i < %d DO SELECT i FROM t WHERE id = 0; SET i = i + 1; END WHILE;
				%s;
			END`, harness.Scale(5_000, 100_000), bump))
			harness.Contains(t, f.bounded(t, "CALL chatter()").OK(t), "truncated:", "committed")
			harness.Equal(t, db.n(t), 1)
		}
	})
}
