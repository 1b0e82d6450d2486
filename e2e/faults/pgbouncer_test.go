package faults

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// pgbouncer returns db as reached through a PgBouncer in transaction mode. All
// its clients share one backend, on which it runs no reset of its own.
func pgbouncer(t *testing.T, db database) database {
	t.Helper()
	dir, port := testdb.TempDir(t), testdb.FreePort(t)
	_, serverPort, err := net.SplitHostPort(db.Addr())
	must(t, err,
		os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", db.Name, db.Target().Password), 0o600),
		os.WriteFile(filepath.Join(dir, "ini"), fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s/users
pool_mode = transaction
default_pool_size = 1
`, serverPort, port, dir), 0o600))
	cmd := testdb.Command(t, "pgbouncer", filepath.Join(dir, "ini"))
	must(t, testdb.Unprivileged(cmd, dir))
	testdb.Start(t, cmd)
	address := fmt.Sprint("127.0.0.1:", port)
	harness.Eventually(t, "PgBouncer to listen", func() bool { return listening(address) })
	return db.via(address)
}

// asStranger returns db for another client of the same PgBouncer.
func asStranger(db database) *testdb.DB {
	stranger := *db.DB
	stranger.URL += "?default_query_exec_mode=simple_protocol&application_name=stranger"
	return &stranger
}

func TestPgBouncerCarriesIdentityToolsAndAudit(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		const users, calls = 4, 10
		pooled := pgbouncer(t, db)
		s := install(t, pooled, "mcp.audit.table=required")
		s.addPool(t, "readonly", pooled, "mcp.audit.table=required mcp.writes=none")
		s.addTool(t, "lookup", "SELECT current_setting('clientcontext.oauth_sub') FROM t WHERE id = :id")
		f := s.serve(t)
		f.run(t, read).OK(t)
		const who = "SELECT current_setting('clientcontext.oauth_sub')"
		results := map[string]<-chan harness.Result{}
		for i := range users {
			user, sql, pool := fmt.Sprint("user", i), who+"; "+bump, "db"
			if i%2 == 1 {
				sql, pool = who, "readonly"
			}
			f := f.as(t, user).on(pool)
			results[user] = f.start(t, times(calls, sql)...)
			for range calls {
				harness.Equal(t, f.callTool(t, "lookup").Value(t), user)
			}
		}
		for user, c := range results {
			for range calls {
				harness.Equal(t, await(t, c).Value(t), user)
			}
			harness.Equal(t, db.count(t, auditTable+" WHERE principal = '"+user+"'"), 2*calls)
		}
		harness.Equal(t, db.n(t), users/2*calls)
		f.run(t, "VACUUM t").OK(t)
		harness.Contains(t, f.client.Call(t, "schema_information", harness.Args{"database": "readonly"}).OK(t), "TABLE,t")
	})
}

func TestPgBouncerBackendKeepsNoStateForTheNextClient(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		db.Exec(t, "CREATE TABLE late (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)",
			`CREATE FUNCTION litter() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
				PERFORM pg_advisory_lock(7), set_config('work_mem', '77MB', false);
				EXECUTE 'PREPARE hidden AS SELECT 1';
				RETURN 1;
			END $$`)
		pooled := pgbouncer(t, db)
		s := install(t, pooled, "mcp.audit.table=required")
		s.addPool(t, "readonly", pooled, "mcp.writes=none")
		s.addTool(t, "lookup", "SELECT litter() + :id")
		f := s.serve(t)

		state := func() [][]string {
			return asStranger(pooled).Query(t, `SELECT pg_backend_pid(), current_setting('work_mem'), current_setting('search_path'),
				current_setting('application_name'), current_setting('statement_timeout'), current_setting('lock_timeout'),
				coalesce(current_setting('clientcontext.oauth_sub', true), ''), to_regclass('pg_temp.scratch')::text,
				(SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors),
				(SELECT count(*) FROM pg_listening_channels()),
				(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())`)
		}
		clean := state()
		const litter = `SELECT litter(); CREATE TEMP TABLE scratch (i int); SET search_path = public, pg_temp; LISTEN news;
			DECLARE kept CURSOR WITH HOLD FOR SELECT 1; SELECT set_config('clientcontext.oauth_sub', 'eve', false)`
		for _, c := range []struct{ pool, sql, code string }{
			{"db", litter, ""},
			{"db", litter + "; COMMIT; SELECT 1/0", "22012"},
			{"db", litter + "; INSERT INTO late VALUES (1), (1)", "23505"},
			{"db", "VACUUM t", ""},
			{"readonly", "SELECT litter()", ""},
			{"readonly", "SELECT litter(); SELECT 1", ""},
			{"readonly", "SELECT 1 / (litter() - 1)", "22012"},
		} {
			if r := f.on(c.pool).run(t, c.sql); c.code == "" {
				r.OK(t)
			} else {
				fails(t, r, c.code)
			}
			harness.Equal(t, state(), clean)
		}
		for _, pool := range []string{"db", "readonly"} {
			f.on(pool).callTool(t, "lookup").OK(t)
			harness.Equal(t, state(), clean)
		}
	})
}

// A failed COMMIT ends the transaction, at which PgBouncer may lend the backend to a client who is waiting.
func TestPgBouncerBackendIsResetWhenCommitItselfFails(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		pooled := pgbouncer(t, db)
		f, stranger := serve(t, pooled, patient), asStranger(pooled).Session(t)
		// The cursor is filled, and so fails, during COMMIT.
		const doomed = "SET work_mem = '77MB'; COMMIT; SELECT pg_advisory_lock(7); DECLARE c CURSOR WITH HOLD FOR SELECT 1 / (n - n) FROM t; " + bump + " RETURNING n AS slow"
		for _, sql := range []string{doomed, doomed + "; COMMIT; SELECT 1"} {
			release := db.lockRow(t)
			result := f.start(t, sql)
			db.awaitSlow(t, true)
			state := make(chan string, 1)
			go func() {
				var text string
				err := stranger.QueryRowContext(t.Context(), `SELECT current_setting('work_mem') || ', locks: ' || count(*)
					FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`).Scan(&text)
				state <- fmt.Sprint(text, ", error: ", err)
			}()
			time.Sleep(200 * time.Millisecond) // a stranger who is late only makes the test easier
			release()
			fails(t, await(t, result), "22012")
			harness.Equal(t, await(t, state), "4MB, locks: 0, error: <nil>")
		}
	})
}

func TestPgBouncerPassesACancelOn(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		pooled := pgbouncer(t, db)
		s := install(t, pooled, patient)
		s.addPool(t, "readonly", pooled, patient+"mcp.writes=none")
		f := s.serve(t)
		for pool, sql := range map[string]string{"db": db.bumpAndHang(), "readonly": db.sleep()} {
			ctx, cancel := context.WithCancel(t.Context())
			go func() { _, _ = f.client.Try(ctx, "sql_run", harness.Args{"database": pool, "sql": sql}) }() // it ends with ctx's error
			stopped(t, s, db, pool, cancel)
			harness.Equal(t, f.on(pool).run(t, read).Value(t), "0")
		}
	})
}

// PgBouncer then ends the session itself, and what the server had yet to say is lost.
func TestPgBouncerLosingItsServerSendsNothingAgain(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		p := newProxy(t, db)
		sent := countSent(t, p, "AS slow")
		f := serve(t, pgbouncer(t, p.db), "jdbc.statementTimeout=30s")
		f.run(t, bump).OK(t)
		result := f.start(t, db.sleep())
		db.awaitSlow(t, true)
		p.cut(t)
		fails(t, await(t, result))
		harness.Equal(t, sent.Load(), 1)
		f.run(t, bump).OK(t)
	})
}
