package sql

import (
	"testing"

	"sqlgate/e2e/harness"
)

// Migration tools put the pragma after their other statements.
func TestRebuildingATableKeepsItsChildren(t *testing.T) {
	each(t, lite, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE)", "INSERT INTO child VALUES (1), (2)")
		f.run(t, `ALTER TABLE child ADD COLUMN more text;
			PRAGMA foreign_keys=OFF;
			CREATE TABLE new_t (id int PRIMARY KEY, note text); INSERT INTO new_t SELECT * FROM t;
			DROP TABLE t; ALTER TABLE new_t RENAME TO t;
			PRAGMA foreign_keys=ON;
			DELETE FROM t WHERE id = 1`).OK(t)
		harness.Equal(t, f.db.Query(t, "SELECT id FROM child"), [][]string{{"2"}})

		f.run(t, "SELECT 1; PRAGMA foreign_keys=OFF").OK(t)
		harness.Equal(t, f.run(t, "PRAGMA foreign_keys").Value(t), "1")
	})
}

func TestADumpLoadsAsWritten(t *testing.T) {
	each(t, pg, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		const dump = "--\n\n\\restrict 9aZ\r\n\nSET statement_timeout = 0;\nINSERT INTO t VALUES (11, NULL);\n\n\\unrestrict 9aZ\n"
		harness.Equal(t, f.run(t, dump).Blocks, []string{"Set succeeded.", "1 row inserted."})
		f.run(t, "\\restrict 9aZ \\\\ DELETE FROM t\nSELECT 1").Failed(t, "remove this line")
	})
}

func TestADropNamesWhatItTakesAlong(t *testing.T) {
	each(t, pg, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE VIEW one AS TABLE t", "CREATE VIEW two AS TABLE t")
		harness.Contains(t, f.run(t, "DROP TABLE t CASCADE", "mode", "dry_run").OK(t), "view one", "view two")
	})
}

func TestACutResultLeavesRoomForTheNext(t *testing.T) {
	each(t, lite, "", "mcp.maxBytes=2000", func(t *testing.T, f fixture) {
		got := f.run(t, "SELECT a.id FROM t a, t b, t c; SELECT count(*) AS n FROM t")
		harness.Contains(t, got.Blocks[0], "mcp.maxBytes")
		harness.Equal(t, got.Blocks[1], "n\n10\n")
	})
}

func TestAHiddenWriteIsNotCutShort(t *testing.T) {
	each(t, pg, "", "mcp.writes=all mcp.maxRows=3", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE FUNCTION mark(n int) RETURNS int LANGUAGE sql AS $$ UPDATE t SET note = 'x' WHERE id = n RETURNING id $$",
			"CREATE FUNCTION quiet(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN mark(n); END $$")
		f.run(t, "UPDATE t SET note = NULL; SELECT quiet(n) FROM generate_series(1, 10) n").OK(t)
		harness.Equal(t, f.count(t, "note = 'x'"), "10")

		f.db.Exec(t, "CREATE OPERATOR !! (rightarg = int, function = mark)")
		f.run(t, "UPDATE t SET note = NULL; SELECT !! n FROM generate_series(1, 10) n").OK(t)
		harness.Equal(t, f.count(t, "note = 'x'"), "10")
	})
}

func TestAHiddenWriteThatStartsPastTheRowLimitRuns(t *testing.T) {
	each(t, pg, "", "mcp.writes=all mcp.maxRows=3", func(t *testing.T, f fixture) {
		f.db.Exec(t, `CREATE FUNCTION "Late mark"(n int) RETURNS int LANGUAGE plpgsql AS
				$$ BEGIN IF n > 8 THEN UPDATE t SET note = 'x' WHERE id = n; END IF; RETURN n; END $$`,
			`CREATE FUNCTION quiet(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN "Late mark" (n); END $$`,
			"CREATE FUNCTION quieter(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN QUIET(n); END $$",
			"CREATE FUNCTION parsed(n int) RETURNS int STABLE RETURN quiet(n)",
			"CREATE VIEW v AS SELECT quiet(n) FROM generate_series(1, 10) n",
			"CREATE OPERATOR !! (rightarg = int, function = quiet)",
			"CREATE VIEW w AS SELECT !! n FROM generate_series(1, 10) n")
		for _, call := range []string{`"Late mark"(n)`, "public.QUIET(n)", "quieter(n)", "parsed(n)", "!! n", "* FROM v --", "* FROM w --"} {
			f.db.Exec(t, "UPDATE t SET note = NULL")
			f.run(t, "SELECT "+call+" FROM generate_series(1, 10) n").OK(t)
			harness.Equal(t, call+" changed "+f.count(t, "note = 'x'"), call+" changed 2")
		}

		// A function that only reads is still stopped: the fifth row would fail.
		f.db.Exec(t, "CREATE FUNCTION part(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN abs(1 / (5 - n)); END $$")
		harness.Contains(t, f.run(t, "SELECT part(n) FROM generate_series(1, 10) n").OK(t), "truncated:")
	})
}
