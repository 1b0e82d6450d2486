package sql

import (
	"testing"

	"sqlgate/e2e/harness"
)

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
	})
}

func TestAQueryBesideAChangeWritesInFull(t *testing.T) {
	each(t, pg, "", "mcp.writes=all mcp.maxRows=3", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE TABLE log (n int)", "CREATE TABLE guarded AS TABLE t", "CREATE SEQUENCE s",
			"CREATE FUNCTION logs(n int) RETURNS bool LANGUAGE sql AS 'INSERT INTO log VALUES (n) RETURNING true'",
			"CREATE FUNCTION logged(r t) RETURNS bool LANGUAGE sql AS 'SELECT logs(r.id)'",
			"CREATE DOMAIN checked AS int CHECK (logs(VALUE))",
			"ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "CREATE POLICY p ON guarded USING (logs(id))",
			"CREATE VIEW numbered AS SELECT nextval('s') FROM t")
		const change = "UPDATE t SET note = 'x' WHERE id = 1;"
		for _, query := range []string{"SELECT id::checked FROM t;", "SELECT t.logged FROM t;", "TABLE guarded;"} {
			for _, script := range []string{change + query, query + change, "SAVEPOINT sqlgate;" + change + query + "RELEASE sqlgate;"} {
				f.db.Exec(t, "TRUNCATE log")
				f.run(t, script).OK(t)
				harness.Equal(t, script+f.db.Value(t, "SELECT count(*) FROM log"), script+"10")
			}
		}
		f.run(t, change+"TABLE numbered").OK(t)
		harness.Equal(t, f.db.Value(t, "SELECT last_value FROM s"), "10")

		// A sequence marks no savepoint as written, and no definition names this call of it.
		f.db.Exec(t, `CREATE FUNCTION draw() RETURNS bigint STABLE LANGUAGE plpgsql AS $$ DECLARE n bigint;
			BEGIN EXECUTE format('SELECT %I(%L)', 'nextval', 's') INTO n; RETURN n; END $$`)
		f.run(t, change+"SELECT draw() FROM t").OK(t)
		harness.Equal(t, f.db.Value(t, "SELECT last_value FROM s"), "20")
	})
}

func TestAQueryThatOnlyReadsIsStoppedWhateverItCalls(t *testing.T) {
	each(t, pg, "", "mcp.writes=all mcp.maxRows=3", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE FUNCTION same(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN n; END'",
			`CREATE FUNCTION calm(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN
				PERFORM clock_timestamp(); -- as in the old system (2019)
				RETURN n; END $$`,
			"CREATE OPERATOR !! (rightarg = int, function = calm)",
			"CREATE MATERIALIZED VIEW kept AS SELECT same(1)", "CREATE VIEW lucky AS SELECT random()")
		const rows = ", 1 / (5 - n) FROM generate_series(1, 10) n" // the fifth would fail
		for _, query := range []string{"SELECT calm(n)", "SELECT !! n", "SELECT (TABLE kept)", "SELECT (TABLE lucky)"} {
			for _, before := range []string{"", "UPDATE t SET note = 'x'; SELECT 1; DELETE FROM t WHERE id = 0; COMMIT; UPDATE t SET note = 'y';"} {
				harness.Contains(t, f.run(t, before+query+rows).OK(t), "truncated:")
			}
		}
	})
}
