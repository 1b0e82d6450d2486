package sql

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sqlgate/e2e/harness"
)

const threeRows = "id\n1\n2\n3\n"

func TestRowLimit(t *testing.T) {
	for _, writes := range []string{"none", "all"} {
		each(t, all, "", "mcp.maxRows=3 mcp.writes="+writes, func(t *testing.T, f fixture) {
			for _, sql := range []string{
				"/* first */ SELECT id FROM t ORDER BY id",
				"WITH c AS (SELECT id FROM t) SELECT id FROM c ORDER BY id",
				"SELECT id FROM t WHERE id < 3 UNION ALL SELECT id FROM t WHERE id > 2 ORDER BY id",
				"SELECT id FROM t WHERE 'speed limit' <> '' ORDER BY id",
				"SELECT id FROM t ORDER BY id -- last",
				"SELECT id FROM t WHERE id <= 4 ORDER BY id",
				"SELECT id FROM t ORDER BY id LIMIT 9",
			} {
				harness.Contains(t, f.run(t, sql).OK(t), threeRows+"truncated: ", "mcp.maxRows")
			}
			harness.Equal(t, f.run(t, "SELECT id FROM t WHERE id <= 3 ORDER BY id").OK(t), threeRows)
			if f.is(pg) {
				harness.Equal(t, f.run(t, "SELECT id FROM t ORDER BY id FETCH FIRST 2 ROWS ONLY").OK(t), "id\n1\n2\n")
			}
			harness.Equal(t, len(f.run(t, "SELECT id FROM t; SELECT id FROM t; SELECT 1").Blocks), 3)
			// Only stopping it on the server lets this one return.
			endless := f.run(t, "WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n")
			if !f.is(my) { // which builds the whole of it first, up to a limit of its own
				harness.Contains(t, endless.OK(t), threeRows+"truncated: ")
			}
		})
	}
}

func TestLimitsNeverCutAChangeShort(t *testing.T) {
	each(t, all, "", "mcp.maxRows=3 mcp.writes=all", func(t *testing.T, f fixture) {
		harness.Contains(t, f.run(t, "UPDATE t SET note = 'a'; SELECT id FROM t ORDER BY id").OK(t), "10 rows updated.", threeRows+"truncated: ", "committed")
		harness.Equal(t, f.count(t, "note = 'a'"), "10")
		if f.is(my) {
			f.db.Exec(t, "CREATE TABLE seen (id int)")
			f.db.Admin().Exec(t, "CREATE FUNCTION mark(n int) RETURNS int DETERMINISTIC BEGIN INSERT INTO seen VALUES (n); RETURN n; END")
			harness.Contains(t, f.run(t, "SELECT mark(id) AS id FROM t").OK(t), threeRows+"truncated: ")
			harness.Equal(t, f.db.Value(t, "SELECT count(*) FROM seen"), "10")
			return
		}
		harness.Contains(t, f.run(t, "UPDATE t SET note = 'b' RETURNING id").OK(t), "10 rows updated.\n"+threeRows+"truncated: ")
		harness.Equal(t, f.count(t, "note = 'b'"), "10")
		if f.is(pg) {
			f.db.Exec(t, `CREATE FUNCTION mark(n int, word text) RETURNS int LANGUAGE sql AS 'UPDATE t SET note = word WHERE id = n RETURNING id'`,
				"CREATE VIEW late AS SELECT CASE WHEN id > 8 THEN mark(id, 'e') ELSE id END AS id FROM generate_series(1, 10) id")
			harness.Contains(t, f.run(t, "SELECT mark(id, 'c') AS id FROM generate_series(1, 10) id").OK(t), threeRows+"truncated: ")
			harness.Equal(t, f.count(t, "note = 'c'"), "10")
			// These have written nothing yet when they reach the limit.
			f.run(t, "SELECT CASE WHEN id > 8 THEN mark(id, 'd') END FROM generate_series(1, 10) id").OK(t)
			harness.Equal(t, f.count(t, "note = 'd'"), "2")
			f.run(t, "SELECT * FROM late").OK(t)
			harness.Equal(t, f.count(t, "note = 'e'"), "2")
		}
	})
}

func TestAggregatesKeepTheirParallelWorkers(t *testing.T) {
	each(t, pg, "", "mcp.maxRows=3", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE FUNCTION worker() RETURNS int PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN pg_backend_pid(); END'",
			"CREATE VIEW scanned AS SELECT worker() AS pid FROM t")
		got := f.run(t, `SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
			SET parallel_leader_participation = off; SELECT pg_backend_pid() AS pid; SELECT min(pid) AS pid FROM scanned`)
		got.OK(t)
		if leader, scanner := got.Blocks[4], got.Blocks[5]; leader == scanner {
			t.Errorf("the leader itself scanned the table: %q", got.Blocks)
		}
		// The word alone lifts the protocol's limit, and the query still stops.
		harness.Contains(t, f.run(t, "WITH RECURSIVE n (id) AS (SELECT min(id) FROM t UNION ALL SELECT id + 1 FROM n) SELECT id FROM n").OK(t), threeRows+"truncated: ")
	})
}

func TestByteLimit(t *testing.T) {
	each(t, all, "", "mcp.maxBytes=2000 mcp.writes=all", func(t *testing.T, f fixture) {
		repeat := func(text, times string) string {
			if f.is(lite) {
				return "replace(hex(zeroblob(" + times + ")), '00', '" + text + "')"
			}
			return "repeat('" + text + "', " + times + ")"
		}
		for sql, want := range map[string]string{
			"SELECT id, " + repeat("é", "300") + " AS v FROM t": "truncated: only 2 rows fit in mcp.maxBytes",
			"SELECT " + repeat("é", "99999") + " AS v":          "truncated: long values in this row were cut",
		} {
			got := f.run(t, sql).OK(t)
			harness.Contains(t, got, want)
			harness.Equal(t, len(got) <= 2000 && utf8.ValidString(got) && !strings.ContainsRune(got, utf8.RuneError), true)
		}
		f.run(t, "UPDATE t SET note = 'x'; SELECT "+repeat("x", "10000000")).Failed(t, "8 MiB", "substr", "rolled back")
		harness.Equal(t, f.count(t, "note = 'x'"), "0")

		script := strings.Repeat("DELETE FROM t WHERE id = 0;\n", 500) + "DELETE FROM t WHERE id = 1"
		harness.Equal(t, f.run(t, script).Blocks, []string{"Statements 1 to 500, each: 0 rows deleted.", "1 row deleted."})
	})
}

func TestRowsChangedLimit(t *testing.T) {
	each(t, all, "", "mcp.writes=all mcp.maxRowsChanged=3", func(t *testing.T, f fixture) {
		harness.Equal(t, f.run(t, "UPDATE t SET note = 'a' WHERE id <= 3").OK(t), "3 rows updated.")
		f.run(t, "DELETE FROM t WHERE id <= 2; DELETE FROM t WHERE id > 8").Failed(t, "would change 4 rows", "rolled back")
		f.run(t, "DELETE FROM t WHERE id = 1; COMMIT").Failed(t, "mcp.maxRowsChanged", "Nothing ran")
		f.run(t, "DROP TABLE t").Failed(t, "mcp.maxRowsChanged")
		harness.Equal(t, f.count(t, "id > 0"), "10")
	})
}
