package schema

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/mysql"
	"sqlgate/internal/engine/postgres"
	"sqlgate/internal/engine/sqlite"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

// each runs test on every kind of server that a test can start.
func each(t *testing.T, test func(*testing.T, *testdb.DB)) {
	t.Helper()
	testdb.Each(t, test, testdb.SQLite, testdb.Postgres, testdb.MariaDB, testdb.MySQL)
}

// client is a Reader with a connection, as a pool has them.
type client struct {
	*Reader
	conn    engine.Conn
	dialect *sqltext.Dialect
	files   int // how many catalog files it has run
	rows    int // and how many rows they returned
	before  func(sql string)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func connect(tb testing.TB, db *testdb.DB) *client {
	tb.Helper()
	driver := map[string]engine.Driver{"sqlite": sqlite.Driver(), "postgresql": postgres.Driver(), "mysql": mysql.Driver()}[db.Target().Engine]
	database, err := driver.Open(db.Target())
	check(tb, err)
	c := &client{Reader: NewReader(driver.SQL)}
	c.dialect, err = database.Dialect(tb.Context())
	check(tb, err)
	c.conn, err = database.Connect(tb.Context(), true)
	check(tb, err)
	tb.Cleanup(c.conn.Close)
	return c
}

func (c *client) read(tb testing.TB, f func(engine.Query) (string, error)) (text string, err error) {
	tb.Helper()
	txn := &engine.Txn{ReadOnly: true, Identity: &engine.Identity{Principal: "test"}}
	err = engine.Transact(tb.Context(), c.conn, c.dialect, txn, func(q engine.Query) (err error) {
		text, err = f(func(sql string, args map[string]engine.Arg, row engine.RowFunc) error {
			if c.files++; c.before != nil {
				c.before(sql)
			}
			return q(sql, args, func(values []engine.Value) {
				c.rows++
				row(values)
			})
		})
		return err
	})
	return text, err
}

func (c *client) describe(tb testing.TB, req Request) string {
	tb.Helper()
	text, err := c.read(tb, func(q engine.Query) (string, error) { return c.Describe(q, c.dialect, req) })
	check(tb, err)
	return text
}

// detail returns the DETAILED text of the named objects, or of all, without its first line.
func (c *client) detail(tb testing.TB, objects string) string {
	tb.Helper()
	_, text, _ := strings.Cut(c.describe(tb, Request{Detailed: true, Objects: objects}), "\n")
	return text
}

func equal(t *testing.T, got string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Split(got, "\n")); diff != "" {
		t.Errorf("-want +got:\n%s\ngot:\n%s", diff, got)
	}
}

func has(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, w := range want {
		if !strings.Contains(got, w) {
			t.Errorf("no %q in:\n%.3000s", w, got)
		}
	}
}

func lacks(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, u := range unwanted {
		if strings.Contains(got, u) {
			t.Errorf("%q is in:\n%.3000s", u, got)
		}
	}
}
