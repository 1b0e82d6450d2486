package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	itemCount   = 100_000
	dhis2Tables = 473

	selectItems = "SELECT id, sku, title, quantity, price, added FROM item WHERE "
	lookupSQL   = selectItems + "id = "
	lookupAbout = "Returns the item that has an id."
	keyAbout    = "The item's id."
)

// database is loaded, and on a server of its own that is as durable as a new installation.
type database struct {
	*testdb.DB
	pid int // of its server; 0 for SQLite
}

// newDatabase runs load before it turns durability on, which saves a sync for each table.
func (b *bench) newDatabase(t *testing.T, kind testdb.Kind, load func(*testdb.DB)) *database {
	t.Helper()
	if kind == testdb.SQLite {
		db := testdb.New(t, kind)
		db.Exec(t, "PRAGMA journal_mode=WAL")
		load(db)
		b.used("SQLite " + db.Value(t, "SELECT sqlite_version()"))
		return &database{DB: db}
	}
	s := testdb.NewServer(t, kind)
	db := s.New(t)
	t.Cleanup(s.Kill) // before the database would be dropped, table by table
	load(db)
	if kind == testdb.Postgres {
		db.Admin().Exec(t, "VACUUM (FREEZE, ANALYZE)")
	}
	s.Stop()
	syscall.Sync()

	var pidFile string
	if kind == testdb.Postgres {
		s.Start(t, "fsync=on", "full_page_writes=on", "shared_buffers=128MB")
		harness.Equal(t, db.Query(t, "SELECT current_setting('fsync'), current_setting('synchronous_commit')"), [][]string{{"on", "on"}})
		pidFile = filepath.Join(s.Dir, "data", "postmaster.pid")
		b.used("PostgreSQL " + strings.Fields(db.Value(t, "SHOW server_version"))[0])
	} else {
		s.Start(t, "innodb-flush-log-at-trx-commit=1", "innodb-flush-method=O_DIRECT", "innodb-doublewrite=ON", "innodb-buffer-pool-size=128M")
		pidFile = db.Value(t, "SELECT @@pid_file")
		version, _, _ := strings.Cut(db.Value(t, "SELECT version()"), "-")
		b.used(engineName(kind) + " " + version)
	}
	text, err := os.ReadFile(pidFile)
	must(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	must(t, err)
	return &database{db, pid}
}

func engineName(kind testdb.Kind) string {
	return map[testdb.Kind]string{testdb.MariaDB: "MariaDB", testdb.MySQL: "MySQL", testdb.SQLite: "SQLite"}[kind]
}

// items has a table of six columns, whose keys start at firstKey.
func (b *bench) items(t *testing.T, kind testdb.Kind) *database {
	t.Helper()
	return b.newDatabase(t, kind, func(db *testdb.DB) {
		statements := []string{"CREATE TABLE item (id integer PRIMARY KEY, sku varchar(20) NOT NULL, title varchar(80) NOT NULL, " +
			"quantity integer NOT NULL, price decimal(10,2) NOT NULL, added date NOT NULL)"}
		titles := []string{"Steel bracket", "Oak shelf, oiled", "Café table", "Cable tie", `Hinge 3" brass`, "Lamp with a linen shade", "Wall hook"}
		rows := make([]string, 5000)
		for first := firstKey; first < firstKey+itemCount; first += len(rows) {
			for i := range rows {
				id := first + i
				rows[i] = fmt.Sprintf("(%d, 'sku-%[1]d', '%s no. %d', %d, %d.%02d, '2024-%02d-%02d')",
					id, titles[id%len(titles)], id%997, id%500, id%300, id%100, 1+id%12, 1+id%28)
			}
			statements = append(statements, "INSERT INTO item VALUES "+strings.Join(rows, ","))
		}
		if kind == testdb.MariaDB || kind == testdb.MySQL {
			statements = append(statements, "ANALYZE TABLE item")
		}
		db.Exec(t, statements...)
	})
}

// tables has n tables of eight columns, a tree by foreign keys. Only table tK has a column metric_K.
func (b *bench) tables(t *testing.T, n int) *database {
	t.Helper()
	return b.newDatabase(t, testdb.Postgres, func(db *testdb.DB) {
		batches := make([]string, n/100) // one transaction cannot lock them all
		for i := range n {
			batches[i/100] += fmt.Sprintf(`CREATE TABLE t%d (id int PRIMARY KEY, parent_id int REFERENCES t%d, code varchar(20) NOT NULL,
				title varchar(200), amount numeric(12,2) DEFAULT 0, created date, active boolean, metric_%[1]d int);`, firstKey+i, firstKey+i/2)
		}
		db.Exec(t, batches...)
	})
}

// dhis2Schema has the tables of DHIS2, by the University of Oslo.
func (b *bench) dhis2Schema(t *testing.T) *database {
	t.Helper()
	script := testdb.Shared(t, "data/dhis2/dhis2_base_schema.sql")
	return b.newDatabase(t, testdb.Postgres, func(db *testdb.DB) {
		db.Exec(t, "CREATE DOMAIN geometry AS text") // for PostGIS's type
		db.Load(t, script)
	})
}

// chinook has the sample database by Luis Rocha.
func (b *bench) chinook(t *testing.T) *database {
	t.Helper()
	script := testdb.Shared(t, "data/chinook/Chinook_PostgreSql.sql")
	return b.newDatabase(t, testdb.Postgres, func(db *testdb.DB) { db.Load(t, script) })
}

// distant returns the database behind a proxy that adds 10 ms to each round trip.
func (db *database) distant(t *testing.T) *database {
	t.Helper()
	addr := "127.0.0.1:" + strconv.Itoa(testdb.FreePort(t))
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "db", addr, db.Addr())
	_, err := proxy.Toxics.AddToxicJson(strings.NewReader(`{"type":"latency", "stream":"upstream", "attributes":{"latency":10}}`))
	must(t, err)
	must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return &database{db.Via(addr), db.pid}
}
