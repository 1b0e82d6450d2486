package guards

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/engine"
	"sqlgate/internal/engine/mysql"
	"sqlgate/internal/engine/postgres"
	"sqlgate/internal/engine/sqlite"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

// TestReadOnlyModeAlone takes the classifier away. The connection is one that
// may write, as under mcp.writes=tools, which is the harder case.
func TestReadOnlyModeAlone(t *testing.T) { testLayer(t, true, "eu") }

// TestRollbackAlone takes read-only mode away too.
func TestRollbackAlone(t *testing.T) { testLayer(t, false, "r") }

// testLayer checks the ways that have one of marks. The long version runs the rest too, to count them.
func testLayer(t *testing.T, readOnly bool, marks string) {
	each(t, all, func(t *testing.T, db *testdb.DB) {
		w := newWorld(t, db)
		e, probe := newBareEngine(t, w.DB), w.file(t, "probe.sql")
		fresh, err := e.call(t, true, probe)
		must(t, err)
		var refused, undone, lasted int
		for _, y := range w.ways(t, "writes.txt", "state.txt") {
			if !y.marked(marks) && h.Scale(true, false) {
				continue
			}
			_, refusal := e.call(t, readOnly, y.sql)
			after, _ := e.call(t, true, probe)
			if after != fresh {
				e.drop()
			}
			switch {
			case w.damaged(t) || after != fresh:
				lasted++
				if y.marked(marks) {
					t.Errorf("something is left of %s", y.sql)
				}
			case refusal != nil:
				refused++
			default:
				undone++
				if readOnly && y.marked("e") {
					t.Errorf("read-only mode ran %s", y.sql)
				}
			}
		}
		t.Logf("%d ways were refused, %d were undone, and %d lasted", refused, undone, lasted)
	})
}

// bareEngine is a pool of one connection behind a classifier that takes everything for a plain SELECT.
type bareEngine struct {
	db      engine.Database
	dialect *sqltext.Dialect
	conn    engine.Conn
}

func newBareEngine(t *testing.T, db *testdb.DB) *bareEngine {
	t.Helper()
	database, err := per[engine.Driver]{sqlite.Driver(), postgres.Driver(), mysql.Driver()}.on(db).Open(db.Target())
	must(t, err)
	e := &bareEngine{db: database}
	e.dialect, err = database.Dialect(t.Context())
	must(t, err)
	t.Cleanup(e.drop)
	return e
}

func (e *bareEngine) drop() {
	if e.conn != nil {
		e.conn.Close()
		e.conn = nil
	}
}

// call runs a script, rolls back, and returns its rows.
func (e *bareEngine) call(t *testing.T, readOnly bool, script string) (rows string, err error) {
	t.Helper()
	ctx := t.Context()
	statements, err := e.dialect.Split(script)
	must(t, err)
	if e.conn == nil {
		e.conn, err = e.db.Connect(ctx, false)
		must(t, err)
	}
	err = e.conn.Begin(ctx, &engine.Txn{Identity: &engine.Identity{Principal: "ada"}, ReadOnly: readOnly})
	for i, s := range statements {
		if err == nil {
			query := sqltext.Statement{Text: s.Text, Kind: sqltext.Query, Verb: "SELECT"}
			_, err = e.conn.Exec(ctx, &engine.Statement{Statement: query, Last: i == len(statements)-1},
				engine.RowFunc(func(row []engine.Value) { rows += fmt.Sprintln(row) }))
		}
	}
	err = cmp.Or(err, engine.End(ctx, e.conn, false))
	if errors.Is(err, engine.ErrStale) {
		e.drop()
		return e.call(t, readOnly, script)
	}
	if !e.conn.Reusable() {
		e.drop()
	}
	return rows, err
}
