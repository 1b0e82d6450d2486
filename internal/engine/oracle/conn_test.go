package oracle

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/engine"
)

func TestIdentity(t *testing.T) {
	s := new(server).start(t)
	c, err := connect(t, s.target())
	must(t, err)
	same(t, s.trail()[:4], []string{"CONNECT", "LOGON", "ALTER SESSION SET TIME_ZONE = DBTIMEZONE", "SELECT DBTIMEZONE FROM SYS.DUAL"})

	long := "x" + strings.Repeat("é", 3000)
	id := &engine.Identity{Model: long, Tool: long, Principal: long, Subject: "sub", Issuer: "iss", Mode: "scope", ECID: "e1", Scopes: "a,b"}
	must(t, c.Begin(t.Context(), &engine.Txn{Identity: id}))
	same(t, s.take(), []event{{beginSQL, plsql, []string{long[:47], long[:31], long[:63], long[:3999], "sub", "iss", "scope", "e1", "", "a,b", "false"}}})
	if c.Reusable() {
		t.Error("reusable within a transaction")
	}
	must(t, c.Restart(t.Context(), true))
	_, err = run(t, c, "SELECT 1 FROM dual")
	must(t, err)
	must(t, c.End(t.Context(), false))
	log := s.take()
	same(t, []event{log[0], log[len(log)-1]}, []event{{what: "COMMIT", binds: []string{"0 open"}}, {what: "ROLLBACK", binds: []string{"0 open"}}})
	same(t, log[1].binds[4], "sub")
	if !c.Reusable() {
		t.Error("not reusable after a query")
	}
}

func TestAnotherPrincipal(t *testing.T) {
	as := func(principal string) *engine.Txn {
		return &engine.Txn{Identity: &engine.Identity{Principal: principal}}
	}
	s := new(server)
	c := s.begin(t, *as("ann"))
	for _, principal := range []string{"ann", "bob"} {
		must(t, c.End(t.Context(), true))
		must(t, c.Begin(t.Context(), as(principal)))
	}
	same(t, s.trail(), []string{"COMMIT", "begin, read-only false", "COMMIT",
		"BEGIN SYS.DBMS_SESSION.MODIFY_PACKAGE_STATE(SYS.DBMS_SESSION.REINITIALIZE); END;", "begin, read-only false"})

	_, err := run(t, c, "INSERT INTO temporary_rows VALUES (1)")
	must(t, err)
	must(t, c.End(t.Context(), true))
	if err := c.Begin(t.Context(), as("ann")); !errors.Is(err, engine.ErrStale) {
		t.Errorf("after another's write: got %v, want ErrStale", err)
	}
}

func TestReadOnly(t *testing.T) {
	const on, off = "ALTER SESSION SET READ_ONLY = TRUE", "ALTER SESSION SET READ_ONLY = FALSE"
	refused := map[string]reply{on: {fails: oraError{code: 2248, message: "ORA-02248: invalid option for ALTER SESSION"}}}
	for name, test := range map[string]struct {
		*server
		want []string
	}{
		"19c":     {&server{}, []string{"begin, read-only true", "ROLLBACK", "begin, read-only false"}},
		"23ai":    {&server{release: 23}, []string{on, "begin, read-only false", "SET TRANSACTION READ WRITE", "output", "ROLLBACK", off, "begin, read-only false"}},
		"refused": {&server{release: 23, script: refused}, []string{on, "begin, read-only true", "ROLLBACK", "begin, read-only false"}},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := connect(t, test.start(t).target())
			must(t, err)
			test.take()
			must(t, c.Begin(t.Context(), &engine.Txn{ReadOnly: true}))
			_, err = run(t, c, "SET TRANSACTION READ WRITE")
			must(t, err)
			must(t, c.End(t.Context(), true))
			must(t, c.Begin(t.Context(), &engine.Txn{}))
			same(t, test.trail(), test.want)
		})
	}
}

func TestReadOnlyTransactionIsSentNoDDL(t *testing.T) {
	s := new(server)
	_, err := run(t, s.begin(t, engine.Txn{ReadOnly: true}), "DROP TABLE t")
	same(t, engineError(t, err).Code, "READ_ONLY")
	same(t, s.trail(), nil)
}

func TestLockTimeout(t *testing.T) {
	s := new(server)
	c := s.begin(t, engine.Txn{LockTimeout: 1500 * time.Millisecond})
	for range 2 {
		_, err := run(t, c, "DROP TABLE t")
		must(t, err)
	}
	same(t, s.trail(), []string{"ALTER SESSION SET DDL_LOCK_TIMEOUT = 2", "DROP TABLE t", "output", "DROP TABLE t", "output"})
}

func TestCommitFails(t *testing.T) {
	c := (&server{script: map[string]reply{"COMMIT": {drops: true}}}).begin(t, engine.Txn{})
	if err := c.End(t.Context(), true); !errors.Is(err, engine.ErrCommitUnknown) || c.Reusable() {
		t.Errorf("got %v, want ErrCommitUnknown and no reuse", err)
	}
	deferred := oraError{code: 2091, message: "ORA-02091: transaction rolled back"}
	c = (&server{script: map[string]reply{"COMMIT": {fails: deferred}}}).begin(t, engine.Txn{})
	same(t, engineError(t, c.End(t.Context(), true)).Code, "ORA-02091")
}

func TestLostConnection(t *testing.T) {
	killed := oraError{code: 28, message: "ORA-00028: your session has been killed"}
	for _, re := range []reply{{drops: true}, {fails: killed}} {
		s := &server{script: map[string]reply{"DELETE": re}}
		c := s.begin(t, engine.Txn{})
		_, err := run(t, c, "DELETE FROM t")
		if _, ok := errors.AsType[*engine.Error](err); err == nil || ok || errors.Is(err, engine.ErrStale) {
			t.Errorf("got %v, want a lost connection", err)
		}
		if err := c.End(t.Context(), true); err == nil || errors.Is(err, engine.ErrCommitUnknown) {
			t.Errorf("commit: got %v, want a plain failure", err)
		}
		same(t, s.trail(), []string{"DELETE FROM t"})
	}
}

func TestIdleConnectionEnded(t *testing.T) {
	s := new(server)
	c := s.begin(t, engine.Txn{})
	must(t, c.End(t.Context(), false))
	s.hangUp()
	if err := c.Begin(t.Context(), &engine.Txn{}); !errors.Is(err, engine.ErrStale) || c.Reusable() {
		t.Errorf("got %v, want ErrStale and no reuse", err)
	}
}

// Oracle commits when a client signs off.
func TestCloseInTransactionDoesNotSignOff(t *testing.T) {
	s := new(server)
	s.begin(t, engine.Txn{}).Close()
	same(t, s.trail(), nil)
}

func TestCancel(t *testing.T) {
	hangs := reply{hangs: true}
	for name, test := range map[string]struct {
		sql, waitFor string
		reply        reply
	}{
		"execute": {"BEGIN slow; END;", "BEGIN slow; END;", hangs},
		"fetch":   {"SELECT * FROM slow", "FETCH", reply{result: result{columns: []col{varchar("A")}, then: &hangs}}},
		"stalled": {"DELETE FROM slow", "DELETE FROM slow", reply{stalls: true}},
	} {
		t.Run(name, func(t *testing.T) {
			s := &server{script: map[string]reply{"slow": test.reply}}
			c := s.begin(t, engine.Txn{})
			s.cancel(t, c, test.sql, test.waitFor)
			if !test.reply.stalls {
				s.await("BREAK")
			}
		})
	}
}

// cancel runs sql, and cancels it once the server has been sent waitFor.
func (s *server) cancel(t *testing.T, c engine.Conn, sql, waitFor string) {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		s.await(waitFor)
		cancel()
	}()
	if _, err := c.Exec(ctx, statement(t, sql), new(sink)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	must(t, c.End(t.Context(), false))
	if c.Reusable() {
		t.Error("reusable after a cancel")
	}
}

// await waits for the server to be sent what.
func (s *server) await(what string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if slices.ContainsFunc(s.take(), func(e event) bool { return e.what == what }) {
			return
		}
	}
	s.t.Errorf("the server was never sent %s", what)
}

func TestAppend(t *testing.T) {
	s := new(server).start(t)
	c, err := connect(t, s.target())
	must(t, err)
	s.take()
	message := strings.Repeat("SELECT '日本' -- 😀\n", 100_000)
	must(t, c.Append(t.Context(), `"HR"."DBTOOLS$MCP_LOG"`, []string{"mcp_client", "end_point_name", "log_message"},
		[][]string{{"b", "é", "a"}, {"client", "sql_run", ""}, {"c", "t", message}, {"d", "t", "last"}}))
	const insert = `INSERT INTO "HR"."DBTOOLS$MCP_LOG" (mcp_client, end_point_name, log_message) VALUES (:1, :2, :3)`
	same(t, s.take(), []event{
		{insert, other, []string{"b", "é", "a", "client", "sql_run", ""}},
		{insert, other, []string{"c", "t", "CLOB " + message}},
		{insert, other, []string{"d", "t", "last"}},
		{what: "COMMIT", binds: []string{"0 open"}},
	})
}

func TestAppendFails(t *testing.T) {
	s := (&server{script: map[string]reply{"INSERT": {fails: oraError{code: 1950, message: "ORA-01950: no privileges on tablespace 'USERS'"}}}}).start(t)
	c, err := connect(t, s.target())
	must(t, err)
	s.take()
	same(t, engineError(t, c.Append(t.Context(), "t", []string{"model"}, [][]string{{"m"}})).Code, "ORA-01950")
	same(t, s.trail(), []string{"INSERT INTO t (model) VALUES (:1)", "ROLLBACK"})
	same(t, c.Reusable(), true)
}

// Package audit makes the table again only if the error names it.
func TestAppendNamesAMissingTable(t *testing.T) {
	gone := oraError{code: 942, position: len(`INSERT INTO "HR".`), message: "ORA-00942: table or view does not exist"}
	c, err := connect(t, (&server{script: map[string]reply{"INSERT": {fails: gone}}}).start(t).target())
	must(t, err)
	err = c.Append(t.Context(), `"HR"."DBTOOLS$MCP_LOG"`, []string{"model"}, [][]string{{"m"}})
	same(t, engineError(t, err).MissingTable, "DBTOOLS$MCP_LOG")
}
