package enginetest

import (
	"context"
	"errors"
	"testing"
	"time"

	"sqlgate/internal/engine"
)

func TestEnd(t *testing.T) {
	each(t, all, func(f *fixture) {
		for _, commit := range []bool{false, true} {
			f.must(f.connection().Begin(f.Context(), writing()))
			f.exec("UPDATE t SET note = 'new'")
			f.equal("rows changed before End", f.changedRows(), "0")
			f.must(f.conn.End(f.Context(), commit))
			f.equal("committed", f.changedRows() == "10", commit)
			f.equal("reusable", f.conn.Reusable(), true)

			// A call may end with no statement.
			f.must(f.conn.Begin(f.Context(), writing()))
			f.must(f.conn.End(f.Context(), commit))
		}
	})
}

func TestEndAfterAFailure(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.refusal(writing(), "UPDATE t SET note = 'new'; INSERT INTO t VALUES (1, 'again')")
		f.equal("rows changed", f.changedRows(), "0")
	})
}

func TestFailedCommit(t *testing.T) {
	each(t, lite|pg|ora, func(f *fixture) {
		f.create("CREATE TABLE child (id int REFERENCES t (id) DEFERRABLE INITIALLY DEFERRED)")
		f.must(f.connection().Begin(f.Context(), writing()))
		f.exec("UPDATE t SET note = 'new'")
		f.exec("INSERT INTO child VALUES (99)")
		var refusal *engine.Error
		if err := f.conn.End(f.Context(), true); !errors.As(err, &refusal) {
			f.Errorf("got %v, want the database's error", err)
		}
		f.equal("rows changed", f.changedRows(), "0")
	})
}

func TestRestart(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.must(f.connection().Begin(f.Context(), writing()))
		f.must(f.conn.Restart(f.Context(), true))
		for _, step := range []struct {
			sql    string
			commit bool
		}{{"UPDATE t SET note = 'new' WHERE id = 1", true}, {"UPDATE t SET note = 'new' WHERE id IN (2, 3)", false}} {
			f.exec(step.sql)
			f.must(f.conn.Restart(f.Context(), step.commit))
			f.equal("rows changed", f.changedRows(), "1")
			f.equal("principal after Restart", f.exec(f.script("identity.sql", engine.Fields{})).rows[0][0], text("ada"))
		}
		f.exec("UPDATE t SET note = 'new'")
		f.must(f.conn.End(f.Context(), false))
		f.equal("rows changed after the last rollback", f.changedRows(), "1")
	})
}

func TestSavepoint(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.call(writing(), "UPDATE t SET note = 'new' WHERE id = 1; SAVEPOINT s; UPDATE t SET note = 'new'; ROLLBACK TO SAVEPOINT s")
		f.equal("rows changed", f.changedRows(), "1")
	})
}

func TestTransactionModes(t *testing.T) {
	each(t, servers, func(f *fixture) {
		f.refusal(writing(), "SET TRANSACTION READ ONLY; UPDATE t SET note = 'new'")
		if f.is != ora {
			f.refusal(writing(), "START TRANSACTION READ ONLY; UPDATE t SET note = 'new'")
		}
		f.call(writing(), "UPDATE t SET note = 'new' WHERE id = 1")
		f.equal("rows changed", f.changedRows(), "1")
	})
}

func TestBare(t *testing.T) {
	each(t, lite|pg, func(f *fixture) {
		f.refusal(writing(), "VACUUM")
		f.call(&engine.Txn{Identity: identity("ada"), Writes: true, Bare: true}, "VACUUM")
	})
}

func TestLockTimeout(t *testing.T) {
	// Oracle has no bound on the wait for a row.
	each(t, all&^ora, func(f *fixture) {
		holder, err := f.db.Session(f).BeginTx(context.Background(), nil)
		f.must(err)
		defer func() { f.must(holder.Rollback()) }()
		_, err = holder.Exec("UPDATE t SET note = 'held'")
		f.must(err)

		txn := writing()
		txn.LockTimeout = 100 * time.Millisecond
		f.equal("code", f.refusal(txn, "UPDATE t SET note = 'new'").Code, f.pick(by{lite: "SQLITE_BUSY", pg: "55P03", my: "1205"}))
	})
}

// The classifier would refuse all of these first; here the engine stands alone.
func TestReadOnlyLayer(t *testing.T) {
	writes := []by{
		{all: "INSERT INTO t VALUES (11, 'new')"},
		{all: "UPDATE t SET note = 'new'"},
		{all: "DELETE FROM t"},
		{all: "CREATE TABLE made (id int)"},
		{all: "ALTER TABLE t ADD extra int"},
		{all: "DROP TABLE t"},
		{servers: "TRUNCATE TABLE t"},
		{my: "/*!40000 DROP TABLE t */"},
		{maria: "/*M! DROP TABLE t */"},
		{
			lite: "WITH k AS (SELECT 2) UPDATE t SET note = 'new'",
			pg:   "WITH g AS (DELETE FROM t RETURNING id) SELECT count(*) FROM g",
			my:   "REPLACE INTO t VALUES (1, 'new')",
			ora:  "BEGIN DELETE FROM t; END;",
		},
		{pg | my: "SELECT wipe()"},
	}
	each(t, all, func(f *fixture) {
		if wipe := f.pick(by{
			pg: "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t; SELECT 1'",
			my: "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END",
		}); wipe != "" {
			f.create(wipe)
		}
		before := f.db.Query(f, "SELECT * FROM t ORDER BY id")
		for _, f.readOnly = range []bool{true, false} {
			f.drop()
			for _, write := range writes {
				if sql := f.pick(write); sql != "" {
					f.refusal(reading(), sql)
					f.equal("t after "+sql, f.db.Query(f, "SELECT * FROM t ORDER BY id"), before)
				}
			}
			f.must(f.connection().Begin(f.Context(), reading()))
			f.exec("SELECT 1 FROM t")
			f.must(f.conn.Restart(f.Context(), false))
			if _, err := f.conn.Exec(f.Context(), f.statements("DELETE FROM t")[0], &output{}); err == nil {
				f.Error("Restart turned read-only mode off")
			}
			f.must(f.conn.End(f.Context(), false))
		}
		f.call(writing(), "UPDATE t SET note = 'new'")
		f.equal("rows changed by a writing call after read-only ones", f.changedRows(), "10")
	})
}

// PostgreSQL 15 lets a read-only transaction make a large object.
func TestReadOnlyCallKeepsNothing(t *testing.T) {
	each(t, pg, func(f *fixture) {
		_, _ = f.try(f.Context(), reading(), "SELECT lo_create(0)")
		f.equal("large objects", f.db.Value(f, "SELECT count(*) FROM pg_largeobject_metadata"), "0")
	})
}
