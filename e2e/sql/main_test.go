// Package sql tests what sql_run returns and commits, on every engine that runs here.
package sql

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// The engines that a case is for. None means all.
var (
	pg      = []testdb.Kind{testdb.Postgres}
	lite    = []testdb.Kind{testdb.SQLite}
	my      = []testdb.Kind{testdb.MariaDB, testdb.MySQL}
	servers = slices.Concat(pg, my)
	all     = slices.Concat(lite, servers)
)

// fixture is a server with one pool, whose table t holds ids 1 to 10.
type fixture struct {
	*harness.Client
	gate *harness.Gate
	db   *testdb.DB
}

// each runs test on every engine of kinds. env is the server's, and settings are the pool's.
func each(t *testing.T, kinds []testdb.Kind, env, settings string, test func(*testing.T, fixture)) {
	t.Helper()
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE t (id int PRIMARY KEY, note varchar(50))",
			"INSERT INTO t (id) VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10)")
		g := harness.Init(t)
		g.Env = strings.Fields(env)
		g.AddPool(t, "db", db, strings.Fields(settings)...)
		test(t, fixture{g.Serve(t).Client(t, g.Token(t, "ada")), g, db})
	}, kinds...)
}

func (f fixture) is(kinds []testdb.Kind) bool { return slices.Contains(kinds, f.db.Kind) }

// run calls sql_run, with more arguments as pairs of name and value.
func (f fixture) run(t *testing.T, sql string, more ...string) harness.Result {
	t.Helper()
	args := harness.Args{"sql": sql}
	for pair := range slices.Chunk(more, 2) {
		args[pair[0]] = pair[1]
	}
	return f.Call(t, "sql_run", args)
}

// count is how many rows of t meet a condition, seen from outside.
func (f fixture) count(t *testing.T, where string) string {
	t.Helper()
	return f.db.Value(t, "SELECT count(*) FROM t WHERE "+where)
}
