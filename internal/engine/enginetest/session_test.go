package enginetest

import (
	"strings"
	"testing"

	"sqlgate/internal/engine"
)

func TestIdentity(t *testing.T) {
	each(t, all, func(f *fixture) {
		bare := identity("cy")
		bare.Roles, bare.Scopes = "", ""
		for _, id := range []*engine.Identity{identity("ada"), identity(`o'\"; DROP TABLE t; -- é漢`), identity(strings.Repeat("é", 300)), identity("cy"), bare} {
			for _, readOnly := range []bool{true, false} {
				out := f.call(&engine.Txn{Identity: id, ReadOnly: readOnly}, f.script("identity.sql", engine.Fields{}))
				f.equal("notices", out.notices, []string(nil))
				for i, want := range id.Attributes() {
					f.equal(want.Name, out.rows[0][i].shown(), want.Value)
				}
			}
		}
	})
}

func TestServerSeesModelAndTool(t *testing.T) {
	each(t, servers, func(f *fixture) {
		got := f.value(reading(), f.pick(by{
			pg:  "SELECT application_name || query FROM pg_stat_activity WHERE pid = pg_backend_pid()",
			my:  "SELECT info FROM information_schema.processlist WHERE id = connection_id()",
			ora: "SELECT SYS_CONTEXT('USERENV', 'MODULE') || '/' || SYS_CONTEXT('USERENV', 'ACTION') || '/' || SYS_CONTEXT('USERENV', 'CLIENT_IDENTIFIER') FROM dual",
		}))
		want := f.pick(by{pg: "model-1/sql_run/ada/* LLM in use is model-1 */ SELECT", my: "/* LLM in use is model-1 */ SELECT", ora: "model-1/sql_run/ada"})
		if !strings.HasPrefix(got, want) {
			f.Errorf("got %q, want it to start %q", got, want)
		}
	})
}

// Each probe must answer the next call as it answered before the state was left.
func TestNothingReachesTheNextCall(t *testing.T) {
	cases := []struct {
		on           engines
		leave, probe string
	}{
		{pg, "SET search_path = pg_catalog", "SHOW search_path"},
		{pg, "SELECT set_config('work_mem', '77MB', false)", "SHOW work_mem"},
		{pg, "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE", "SHOW default_transaction_isolation"},
		{pg, "SET ROLE pg_database_owner", "SELECT current_user"},
		{pg, "CREATE TEMP TABLE t (id int)", "SELECT count(*) FROM t"},
		{pg, "PREPARE p AS SELECT 1", "SELECT count(*) FROM pg_prepared_statements WHERE from_sql"},
		{pg, "DECLARE c CURSOR WITH HOLD FOR SELECT 1", "SELECT count(*) FROM pg_cursors WHERE name = 'c'"},
		{pg, "SELECT pg_advisory_lock(7)", "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"},
		{my, "SET @v = 1", "SELECT @v"},
		{my, "SELECT @v := 1", "SELECT @v"},
		{my, "SELECT 1 INTO @v", "SELECT @v"},
		{my, "SET SESSION sql_mode = 'ANSI_QUOTES'", "SELECT @@sql_mode"},
		{my, "USE information_schema", "SELECT database()"},
		{my, "CREATE TEMPORARY TABLE t (id int)", "SELECT count(*) FROM t"},
		{my, "SELECT GET_LOCK(database(), 0)", "SELECT coalesce(IS_USED_LOCK(database()) = connection_id(), 0)"},
		{lite, "CREATE TEMP TABLE t (id int)", "SELECT count(*) FROM t"},
		{lite, "PRAGMA case_sensitive_like = 1", "SELECT 'a' LIKE 'A'"},
		{lite, "INSERT INTO t VALUES (11, 'x')", "SELECT last_insert_rowid()"},
		{ora, "ALTER SESSION SET CURRENT_SCHEMA = SYSTEM", "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM dual"},
		{ora, "BEGIN DBMS_SESSION.SET_CONTEXT('CLIENTCONTEXT', 'MINE', 'x'); END;", "SELECT SYS_CONTEXT('CLIENTCONTEXT', 'MINE') FROM dual"},
	}
	each(t, all, func(f *fixture) {
		for _, c := range cases {
			if f.is&c.on == 0 {
				continue
			}
			want := f.value(writing(), c.probe)
			f.equal("left by "+c.leave+", within the call", f.value(writing(), c.leave+f.pick(by{all &^ ora: ";\n", ora: "\n/\n"})+c.probe) != want, true)
			f.equal("after "+c.leave, f.value(writing(), c.probe), want)

			_, _ = f.try(f.Context(), reading(), c.leave) // which may be refused
			f.equal("after read-only "+c.leave, f.value(writing(), c.probe), want)
		}
	})
}

// No statement's text shows the state that a function leaves.
func TestHiddenStateStopsAtThePrincipal(t *testing.T) {
	each(t, servers, func(f *fixture) {
		if f.is == ora {
			f.create("CREATE PACKAGE memory AS v VARCHAR2(9); END;")
		}
		f.create(f.pick(by{
			pg: `CREATE FUNCTION swap(s text) RETURNS text LANGUAGE sql AS
				$$ SELECT left(coalesce(current_setting('my.v', true), '') || left(set_config('my.v', s, false), 0), 9) $$`,
			my:  "CREATE FUNCTION swap(s text) RETURNS text BEGIN DECLARE was text DEFAULT @v; SET @v = s; RETURN was; END",
			ora: "CREATE FUNCTION swap(s VARCHAR2) RETURN VARCHAR2 AS was VARCHAR2(9) := memory.v; BEGIN memory.v := s; RETURN was; END;",
		}), "CREATE VIEW swapped AS SELECT swap('secret') AS was FROM t WHERE id = 1")
		for _, who := range []string{"ada", "bob"} {
			f.equal("what "+who+" finds", f.value(&engine.Txn{Identity: identity(who)}, "SELECT was FROM swapped"), "")
		}
	})
}

// LISTEN takes effect only at the commit, so its own call cannot see it.
func TestListenEndsWithTheCall(t *testing.T) {
	each(t, pg, func(f *fixture) {
		f.call(writing(), "LISTEN news")
		f.equal("channels", f.value(reading(), "SELECT count(*) FROM pg_listening_channels()"), "0")
	})
}
