package faults

import (
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const auditTable = "dbtools$mcp_log"

// database is a test's database, seen from outside sqlgate. Its table t has one row, whose n starts at 0.
type database struct{ *testdb.DB }

func seed(t *testing.T, db *testdb.DB) database {
	t.Helper()
	db.Exec(t, "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0)")
	return database{db}
}

func (db database) via(addr string) database { return database{db.Via(addr)} }

// pick returns the one of its arguments that is for db's engine.
func (db database) pick(sqlite, postgres, mysql string) string {
	switch db.Kind {
	case testdb.SQLite:
		return sqlite
	case testdb.Postgres:
		return postgres
	}
	return mysql
}

// n is how many times bump has committed.
func (db database) n(t *testing.T) int {
	t.Helper()
	return number(t, db.Admin().Value(t, read))
}

func (db database) count(t *testing.T, from string) int {
	t.Helper()
	return number(t, db.Admin().Value(t, "SELECT count(*) FROM "+from))
}

// sleep is a query that outlasts any test.
func (db database) sleep() string {
	return db.pick("WITH RECURSIVE endless (i) AS (SELECT id FROM t UNION ALL SELECT i + 1 FROM endless) SELECT count(*) AS slow FROM endless",
		"SELECT pg_sleep(600) AS slow", "SELECT SLEEP(600) AS slow")
}

// bumpAndHang changes a row and then outlasts any test. Unlike SLEEP, BENCHMARK
// does not notice that its client has gone, so only a KILL ends it.
func (db database) bumpAndHang() string {
	return bump + "; " + db.pick(db.sleep(), db.sleep(), "SELECT BENCHMARK(100000000000, SQRT(n)) AS slow FROM t")
}

// awaitSlow waits until sleep or bumpAndHang is in the process list, or is not.
// SQLite has no such list, but its file is locked meanwhile.
func (db database) awaitSlow(t *testing.T, running bool) {
	t.Helper()
	probe := db.Admin().Session(t)
	harness.Eventually(t, "the process list to change", func() bool {
		if db.Kind == testdb.SQLite {
			_, err := probe.ExecContext(t.Context(), "PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; ROLLBACK")
			return running == (err != nil)
		}
		var n int
		must(t, probe.QueryRowContext(t.Context(), "SELECT count(*) FROM "+db.ownSessions()+
			db.pick("", " AND state = 'active' AND query", " AND command <> 'Prepare' AND info")+" LIKE '%AS slow%'").Scan(&n))
		return running == (n > 0)
	})
	must(t, probe.Close())
}

func (db database) ownSessions() string {
	return db.pick("", "pg_stat_activity WHERE usename", "information_schema.processlist WHERE user") + " = '" + db.Name + "'"
}

// sessions returns the ids of the sessions of the pool's account.
func (db database) sessions(t *testing.T) [][]string {
	t.Helper()
	return db.Admin().Query(t, db.pick("", "SELECT pid", "SELECT id")+" FROM "+db.ownSessions()+" ORDER BY 1")
}

func (db database) awaitSessions(t *testing.T, n int) {
	t.Helper()
	harness.Eventually(t, "the number of sessions to settle", func() bool { return len(db.sessions(t)) == n })
}

// lockRow keeps bump waiting until release.
func (db database) lockRow(t *testing.T) (release func()) {
	t.Helper()
	return db.hold(t, "BEGIN; "+bump, "ROLLBACK")
}

// lockTable keeps every use of a table waiting until release.
func (db database) lockTable(t *testing.T, table string) (release func()) {
	t.Helper()
	return db.hold(t, db.pick("BEGIN EXCLUSIVE", "BEGIN; LOCK TABLE "+table, "LOCK TABLES "+table+" WRITE"), db.pick("ROLLBACK", "ROLLBACK", "UNLOCK TABLES"))
}

func (db database) hold(t *testing.T, lock, unlock string) (release func()) {
	t.Helper()
	session := db.Admin().Session(t)
	exec := func(sql string) {
		t.Helper()
		_, err := session.ExecContext(t.Context(), sql)
		must(t, err)
	}
	exec(lock)
	return func() { exec(unlock) }
}

// awaitAuditRow waits until the audit table has the row of a call that succeeded.
func (db database) awaitAuditRow(t *testing.T, r harness.Result) {
	t.Helper()
	r.OK(t)
	session := db.Admin().Session(t)
	harness.Eventually(t, "the call's audit row", func() bool {
		var n int
		err := session.QueryRowContext(t.Context(), "SELECT count(*) FROM "+auditTable+" WHERE request_ecid = '"+r.ECID+"'").Scan(&n)
		return err == nil && n == 1
	})
}
