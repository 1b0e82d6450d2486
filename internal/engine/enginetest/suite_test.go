package enginetest

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/mysql"
	"sqlgate/internal/engine/oracle"
	"sqlgate/internal/engine/postgres"
	"sqlgate/internal/engine/sqlite"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

// engines is a set of kinds of server.
type engines uint8

const (
	lite engines = 1 << iota
	pg
	maria
	mysql8
	ora

	my      = maria | mysql8
	servers = pg | my | ora
	all     = lite | servers
)

var kinds = map[testdb.Kind]struct {
	is     engines
	driver func() engine.Driver
}{
	testdb.SQLite:   {lite, sqlite.Driver},
	testdb.Postgres: {pg, postgres.Driver},
	testdb.MariaDB:  {maria, mysql.Driver},
	testdb.MySQL:    {mysql8, mysql.Driver},
	testdb.Oracle:   {ora, oracle.Driver},
}

// by spells one thing for each engine. Its keys do not overlap.
type by map[engines]string

// patience bounds each wait. It is under the 30 seconds of slow.sql, so that
// waiting for that to finish does not pass for cancelling it.
const patience = 20 * time.Second

// zoneVariable names the zone of this process. By default it is one in which
// 2024-03-10 02:30 does not exist.
const zoneVariable = "ENGINETEST_ZONE"

func TestMain(m *testing.M) {
	zone, err := time.LoadLocation(cmp.Or(os.Getenv(zoneVariable), "America/New_York"))
	if err != nil {
		panic(err)
	}
	time.Local = zone
	os.Exit(testdb.Main(m))
}

// fixture is a pool of one connection to a database in which t(id, note) holds ids 1 to 10.
type fixture struct {
	*testing.T
	is       engines
	db       *testdb.DB
	driver   engine.Driver
	database engine.Database
	dialect  *sqltext.Dialect

	readOnly bool        // the argument of Connect
	conn     engine.Conn // nil until needed
	opened   int
}

// each runs test on each engine of a set, and then checks that it left a clean connection.
func each(t *testing.T, on engines, test func(*fixture)) {
	t.Parallel()
	chosen := slices.DeleteFunc(testdb.Kinds(), func(k testdb.Kind) bool { return kinds[k].is&on == 0 })
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		f := &fixture{T: t, is: kinds[db.Kind].is, db: db, driver: kinds[db.Kind].driver()}
		setup := []string{"CREATE TABLE t (id int PRIMARY KEY, note varchar(50))"}
		for id := 1; id <= 10; id++ {
			setup = append(setup, fmt.Sprintf("INSERT INTO t VALUES (%d, 'old')", id))
		}
		f.create(setup...)
		f.open(db)
		defer f.drop()
		test(f)
		f.checkClean()
	}, chosen...)
}

// create runs DDL from outside.
func (f *fixture) create(statements ...string) {
	f.Helper()
	f.db.Exec(f, statements...)
	if f.is == ora {
		time.Sleep(4 * time.Second) // a read-only transaction gets ORA-01466 from a younger table
	}
}

// open makes later calls go to db.
func (f *fixture) open(db *testdb.DB) {
	f.Helper()
	f.drop()
	var err error
	f.database, err = f.driver.Open(db.Target())
	f.must(err)
	f.dialect, err = f.database.Dialect(f.Context())
	f.must(err)
}

func (f *fixture) connection() engine.Conn {
	f.Helper()
	if f.conn == nil {
		conn, err := f.database.Connect(f.Context(), f.readOnly)
		f.must(err)
		f.conn = conn
		f.opened++
	}
	return f.conn
}

func (f *fixture) drop() {
	if f.conn != nil {
		f.conn.Close()
		f.conn = nil
	}
}

// checkClean checks that a connection which claims to be reusable holds no
// transaction and serves another call.
func (f *fixture) checkClean() {
	f.Helper()
	if f.conn == nil || !f.conn.Reusable() {
		return
	}
	f.db.Exec(f, "DELETE FROM t WHERE id = 1")
	want := f.db.Value(f, "SELECT count(*) FROM t")
	f.equal("rows that the next call sees", f.value(reading(), "SELECT count(*) FROM t"), want)
	if f.is == lite {
		f.db.Exec(f, "BEGIN EXCLUSIVE", "COMMIT")
		return
	}
	f.eventually("no transaction to be open", "0", by{
		pg:  `SELECT count(*) FROM pg_stat_activity WHERE usename = '$NAME' AND xact_start IS NOT NULL`,
		my:  `SELECT count(*) FROM information_schema.innodb_trx JOIN information_schema.processlist p ON p.id = trx_mysql_thread_id WHERE p.user = '$NAME'`,
		ora: `SELECT count(*) FROM v$session WHERE username = '$NAME' AND taddr IS NOT NULL`,
	})
}

// pick returns this engine's spelling, with $NAME as the test's database and account.
func (f *fixture) pick(b by) string {
	for on, sql := range b {
		if f.is&on != 0 {
			return strings.ReplaceAll(sql, "$NAME", f.db.Name)
		}
	}
	return ""
}

// eventually waits until the administrator's query gives want.
func (f *fixture) eventually(what, want string, query by) {
	f.Helper()
	// InnoDB refreshes its list of transactions only after 100 ms without a reader.
	for deadline := time.Now().Add(patience); f.db.Admin().Value(f, f.pick(query)) != want; time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("still waiting after %v for %s", patience, what)
		}
	}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if g, w := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want); g != w {
		f.Errorf("%s:\n got %.600s\nwant %.600s", what, g, w)
	}
}

// changedRows counts, from outside, the rows of t whose note is 'new'.
func (f *fixture) changedRows() string {
	f.Helper()
	return f.db.Value(f, "SELECT count(*) FROM t WHERE note = 'new'")
}
