package mysql

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

// onBoth runs test on MariaDB and on MySQL, with the table t, which holds ids 1 to 10.
func onBoth(t *testing.T, test func(*testing.T, *testdb.DB)) {
	t.Helper()
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(50))",
			"INSERT INTO t (id) VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10)")
		test(t, db)
	}, testdb.MariaDB, testdb.MySQL)
}

// client makes calls on one connection as package session does, but refuses nothing.
type client struct {
	testing.TB
	db      engine.Database
	conn    engine.Conn
	dialect *sqltext.Dialect

	ctx      context.Context
	txn      engine.Txn
	action   engine.Action
	maxRows  int
	args     map[string]engine.Arg // if set, the text is a custom tool's
	rollback bool
}

func connect(t testing.TB, db *testdb.DB) *client {
	t.Helper()
	c := &client{TB: t, ctx: t.Context(), txn: engine.Txn{Identity: &engine.Identity{Principal: "ann"}}}
	var err error
	c.db, err = open(db.Target())
	must(t, err)
	c.reconnect()
	c.dialect, err = c.db.Dialect(c.ctx)
	must(t, err)
	t.Cleanup(func() { c.conn.Close() })
	return c
}

func (c *client) reconnect() {
	c.Helper()
	conn, err := c.db.Connect(c.Context(), false)
	must(c, err)
	if c.conn != nil {
		c.conn.Close()
	}
	c.conn = conn
}

// try makes a call, on a new connection if the old one will not do.
func (c *client) try(script string) (*reply, error) {
	c.Helper()
	if c.conn.Reusable() {
		if r, err := c.once(script); !errors.Is(err, engine.ErrStale) {
			return r, err
		}
	}
	c.reconnect()
	return c.once(script)
}

func (c *client) once(script string) (*reply, error) {
	c.Helper()
	split := c.dialect.Split
	if c.args != nil {
		split = c.dialect.SplitBinds
	}
	statements, err := split(script)
	must(c, err)
	r := &reply{maxRows: c.maxRows}
	err = c.conn.Begin(c.ctx, &c.txn)
	for i := 0; err == nil && i < len(statements); i++ {
		if kind := statements[i].Kind; kind == sqltext.Commit || kind == sqltext.Rollback {
			err = c.conn.Restart(c.ctx, kind == sqltext.Commit)
			continue
		}
		r.changed, err = c.conn.Exec(c.ctx, &engine.Statement{
			Statement: statements[i], Action: c.action, Comment: "/* LLM in use is test */ ",
			Args: c.args, Trusted: c.args != nil, MaxRows: c.maxRows, Last: i == len(statements)-1,
		}, r)
	}
	return r, cmp.Or(err, engine.End(c.ctx, c.conn, err == nil && !c.txn.ReadOnly && !c.rollback))
}

func (c *client) run(script string) *reply {
	c.Helper()
	r, err := c.try(script)
	if err != nil {
		c.Fatalf("%.200s: %v", script, err)
	}
	return r
}

// expect checks a script's rows, with commas between values and semicolons between rows.
func (c *client) expect(script, want string) {
	c.Helper()
	if r, err := c.try(script); err != nil || r.String() != want {
		c.Errorf("%s\n got %q, %v\nwant %q", script, r, err, want)
	}
}

func (c *client) refused(script, code string) engine.Error {
	c.Helper()
	_, err := c.try(script)
	e, ok := errors.AsType[*engine.Error](err)
	if !ok || e.Code != code {
		c.Fatalf("%s: got %v, want error %s", script, err, code)
	}
	return *e
}

type reply struct {
	maxRows, seen int
	results       [][]engine.Column
	kinds         []engine.ValueKind // of the last row
	rows, notices []string
	changed       int64
}

func (r *reply) String() string { return strings.Join(r.rows, ";") }

func (r *reply) Notice(text string) { r.notices = append(r.notices, text) }

func (r *reply) Columns(columns []engine.Column) { r.results, r.seen = append(r.results, columns), 0 }

func (r *reply) Row(values []engine.Value) bool {
	fields := make([]string, len(values))
	r.kinds = r.kinds[:0]
	for i, v := range values {
		r.kinds = append(r.kinds, v.Kind)
		switch v.Kind {
		case engine.Null:
			fields[i] = "NULL"
		case engine.Binary:
			fields[i] = "0x" + hex.EncodeToString(v.Data)
		default:
			fields[i] = string(v.Data)
		}
	}
	r.rows = append(r.rows, strings.Join(fields, ","))
	r.seen++
	return r.seen != r.maxRows
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a query from outside to return want.
func eventually(t *testing.T, db *testdb.DB, query, want string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); db.Value(t, query) != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never gave %s", query, want)
		}
	}
}
