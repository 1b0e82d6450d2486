package sql

import (
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestACallIsOneTransaction(t *testing.T) {
	each(t, all, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		harness.Equal(t, f.run(t, "CREATE TABLE u (n int); INSERT INTO u VALUES (1), (2); DELETE FROM u WHERE n = 1; DROP TABLE u").Blocks,
			[]string{"Table created.", "2 rows inserted.", "1 row deleted.", "Table dropped."})

		f.run(t, "DELETE FROM t WHERE id = 1;\nINSERT INTO t (id) VALUES (2)").Failed(t, "1 row deleted.", "Statement 2 of 2 failed (line 2)", "nothing was committed")
		harness.Equal(t, f.count(t, "id = 1"), "1")

		f.run(t, "DELETE FROM t WHERE id = 1; COMMIT; DELETE FROM t WHERE id = 3; INSERT INTO t (id) VALUES (2)").Failed(t, "up to statement 1 was already committed")
		harness.Equal(t, f.db.Query(t, "SELECT id FROM t WHERE id IN (1, 3)"), [][]string{{"3"}})

		if f.is(my) {
			f.run(t, "DELETE FROM t WHERE id = 4; CREATE TABLE v (n int); DELETE FROM t WHERE id = 5; SELECT nothing FROM v").Failed(t, "up to statement 2 was already committed")
			harness.Equal(t, f.db.Query(t, "SELECT id FROM t WHERE id IN (4, 5)"), [][]string{{"5"}})
		}
		if f.is(pg) {
			f.db.Exec(t, "CREATE TABLE child (id int REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
			f.run(t, "SELECT pg_advisory_lock(7); INSERT INTO child VALUES (99)").Failed(t, "23503", "nothing was committed")
			harness.Equal(t, f.db.Value(t, "SELECT pg_try_advisory_lock(7)::text"), "true")
		}
	})
}

func TestAScriptsOwnTransactions(t *testing.T) {
	each(t, all, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		who := map[testdb.Kind]string{testdb.Postgres: "current_setting('clientcontext.oauth_sub')", testdb.SQLite: "sys_context('CLIENTCONTEXT', 'OAUTH_SUB')",
			testdb.MySQL: "@clientcontext_oauth_sub", testdb.MariaDB: "@clientcontext_oauth_sub"}[f.db.Kind]
		got := f.run(t, `DELETE FROM t WHERE id = 1;
			BEGIN; DELETE FROM t WHERE id = 2; ROLLBACK;
			BEGIN; DELETE FROM t WHERE id = 3; SAVEPOINT s; DELETE FROM t WHERE id = 4; ROLLBACK TO SAVEPOINT s; COMMIT;
			UPDATE t SET note = `+who+` WHERE id = 2`)
		harness.Lacks(t, got.OK(t), "WARNING")
		harness.Equal(t, f.db.Query(t, "SELECT id, note FROM t WHERE id <= 4 ORDER BY id"), [][]string{{"2", "ada"}, {"4", "NULL"}})

		f.run(t, "BEGIN; DELETE FROM t").Failed(t, "never span calls", "Nothing ran")
		f.run(t, "ROLLBACK").Failed(t, "never span calls")
		harness.Equal(t, f.count(t, "id > 0"), "8")

		switch {
		case f.is(pg):
			harness.Contains(t, f.run(t, "BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; SHOW transaction_isolation; COMMIT; "+
				"BEGIN READ ONLY; COMMIT; DELETE FROM t WHERE id = 5").OK(t), "\nserializable\n", "1 row deleted.")
			harness.Contains(t, f.run(t, "SET search_path = nowhere").OK(t), "no lasting effect")
			harness.Equal(t, f.run(t, "DO $$ BEGIN RAISE NOTICE 'hello'; END $$").Blocks, []string{"Block succeeded.", "NOTICE: hello"})
			f.run(t, "COPY t FROM STDIN").Failed(t, "COPY", "Nothing ran")
		case f.is(my):
			harness.Contains(t, f.run(t, "SET @a = 1").OK(t), "no lasting effect")
			return
		default:
			harness.Equal(t, f.run(t, "PRAGMA foreign_keys = OFF; BEGIN; PRAGMA foreign_keys; COMMIT").Blocks[2], "foreign_keys\n0\n")
			harness.Equal(t, f.run(t, "PRAGMA foreign_keys").Value(t), "1")
		}
		harness.Equal(t, f.run(t, "VACUUM").Blocks[0], "Vacuum succeeded.")
		f.run(t, "SELECT 1; VACUUM").Failed(t, "a call of its own")
	})
}

func TestDryRunAndExplainChangeNothing(t *testing.T) {
	each(t, all, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		harness.Equal(t, f.run(t, "DELETE FROM t WHERE id > 2; SELECT count(*) AS n FROM t", "mode", "dry_run").Blocks,
			[]string{"8 rows deleted.", "n\n2\n", "Dry run: rolled back."})
		f.run(t, "DELETE FROM t; COMMIT", "mode", "dry_run").Failed(t, "could commit", "Nothing ran")
		if ddl := f.run(t, "DROP TABLE t", "mode", "dry_run"); f.is(my) {
			ddl.Failed(t, "could commit")
		} else {
			harness.Contains(t, ddl.OK(t), "Table dropped.")
		}
		for _, sql := range []string{"SELECT note FROM t WHERE id BETWEEN 3 AND 4", "DELETE FROM t WHERE id = 3"} {
			plan := f.run(t, sql, "mode", "explain").OK(t)
			harness.Contains(t, plan, map[testdb.Kind]string{testdb.Postgres: "t_pkey", testdb.SQLite: "SEARCH t", testdb.MariaDB: "PRIMARY", testdb.MySQL: "PRIMARY"}[f.db.Kind])
			harness.Lacks(t, plan, "deleted")
		}
		f.run(t, "DROP TABLE t", "mode", "explain").Failed(t, "mode explain")
		harness.Equal(t, f.count(t, "id > 0"), "10")
	})
}

func TestDryRunRefusesWhatCannotRollBack(t *testing.T) {
	each(t, my, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE TABLE legacy (n int) ENGINE=MyISAM", "INSERT INTO legacy VALUES (1)",
			"CREATE VIEW front AS SELECT n FROM legacy", "CREATE TABLE watched (n int)")
		f.db.Admin().Exec(t, "CREATE TRIGGER wipe AFTER INSERT ON watched FOR EACH ROW DELETE FROM legacy")
		for _, sql := range []string{"DELETE FROM `legacy`", "DELETE FROM front", "INSERT INTO watched VALUES (1)"} {
			f.run(t, sql, "mode", "dry_run").Failed(t, "legacy, whose storage engine cannot roll back")
		}
		harness.Contains(t, f.run(t, "DELETE FROM t; SELECT n FROM legacy", "mode", "dry_run").OK(t), "10 rows deleted.", "n\n1\n")
		f.run(t, "DELETE FROM legacy; SELECT nothing").Failed(t, "couldn't be rolled back")
	})
}

func TestWritesOff(t *testing.T) {
	each(t, all, "", "", func(t *testing.T, f fixture) {
		for sql, on := range map[string][]testdb.Kind{
			"/* c */ COMMIT; DELETE FROM t":                                 all,
			"WITH g AS (DELETE FROM t RETURNING id) SELECT count(*) FROM g": pg,
			"WITH k AS (SELECT 2) UPDATE t SET note='z'":                    lite,
			"/*!40000 DROP TABLE t */":                                      my,
			"/*M! DROP TABLE t */":                                          my,
		} {
			if f.is(on) {
				f.run(t, sql).Failed(t, "Refused", "mcp.writes=none")
			}
		}
		harness.Equal(t, f.count(t, "note IS NULL"), "10")
		if f.is(pg) {
			f.run(t, "SELECT lo_create(0)")
			f.run(t, "SELECT pg_advisory_lock(7)")
			harness.Equal(t, f.db.Query(t, "SELECT count(*), pg_try_advisory_lock(7)::text FROM pg_largeobject_metadata"), [][]string{{"0", "true"}})
		}
		if f.is(my) {
			f.run(t, "SELECT GET_LOCK('"+f.db.Name+"', 0)")
			harness.Equal(t, f.db.Value(t, "SELECT GET_LOCK('"+f.db.Name+"', 30)"), "1")
			harness.Contains(t, f.run(t, "SHOW CREATE TABLE t").OK(t), "CREATE TABLE")
		}
		for _, c := range []struct {
			on        []testdb.Kind
			sql, want string
		}{
			{all, "SELECT REPLACE('a-b','-','+')", "a+b"},
			{all, "SELECT 'drop table t;'", "drop table t;"},
			{all, "WITH k AS (SELECT 4 AS n) SELECT n FROM k", "4"},
			{pg, "VALUES (4)", "4"},
			{servers, "(SELECT 4)", "4"},
			{pg, "TABLE t", "1"},
		} {
			if f.is(c.on) {
				harness.Equal(t, f.run(t, c.sql).Rows(t)[0][0], c.want)
			}
		}
		harness.Equal(t, f.run(t, "BEGIN; SELECT 4 AS n; COMMIT").Blocks[1], "n\n4\n")
	})
}
