// Package testdb gives tests real databases: throwaway servers on free loopback
// ports, started on first use. It also finds and runs the other programs that
// tests need.
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Kind is a kind of server.
type Kind string

// The kinds. Oracle is never started: it is the server at SQLGATE_TEST_ORACLE_URL.
const (
	SQLite   Kind = "sqlite"
	Postgres Kind = "postgresql"
	MariaDB  Kind = "mariadb"
	MySQL    Kind = "mysql"
	Oracle   Kind = "oracle"
)

// Kinds returns every kind.
func Kinds() []Kind { return []Kind{SQLite, Postgres, MariaDB, MySQL, Oracle} }

// common holds the servers that the tests of one process share.
var common struct {
	sync.Mutex
	servers map[Kind]*Server // nil outside Main
}

// Main runs a package's tests and then stops the servers that they started. Call it from TestMain.
func Main(m *testing.M) int {
	common.servers = map[Kind]*Server{}
	code := m.Run()
	for _, s := range common.servers {
		s.remove()
	}
	reportSkips()
	return code
}

// New makes a database. If its server is not installed the test is skipped,
// or fails under CI=true.
func New(t testing.TB, kind Kind) *DB {
	t.Helper()
	switch kind {
	case SQLite:
		return newSQLite(t)
	case Oracle:
		return newOracle(t)
	}
	return commonServer(t, kind).New(t)
}

// Each runs test as a subtest on a new database of each of kinds, or of every kind if none is given.
func Each(t *testing.T, test func(*testing.T, *DB), kinds ...Kind) {
	t.Helper()
	if len(kinds) == 0 {
		kinds = Kinds()
	}
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) { test(t, New(t, kind)) })
	}
}

func commonServer(t testing.TB, kind Kind) *Server {
	t.Helper()
	common.Lock()
	defer common.Unlock()
	if common.servers == nil {
		t.Fatal("testdb.New needs: func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }")
	}
	if common.servers[kind] == nil {
		s := newServer(t, kind)
		s.boot(t, nil)
		common.servers[kind] = s
	}
	return common.servers[kind]
}

func newSQLite(t testing.TB) *DB {
	t.Helper()
	name := newName()
	path := filepath.Join(t.TempDir(), name+".db")
	must(t, os.WriteFile(path, nil, 0o600))
	return &DB{Kind: SQLite, Name: name, URL: "sqlite:" + path, AdminURL: "sqlite:" + path}
}

// newOracle makes a user on the server whose administrator SQLGATE_TEST_ORACLE_URL names.
func newOracle(t testing.TB) *DB {
	t.Helper()
	adminURL := os.Getenv("SQLGATE_TEST_ORACLE_URL")
	if adminURL == "" {
		skip(t, "Oracle (set SQLGATE_TEST_ORACLE_URL)")
	}
	u, err := url.Parse(adminURL)
	if err != nil || u.Scheme != "oracle" {
		t.Fatal("SQLGATE_TEST_ORACLE_URL must be oracle://ADMIN:PASSWORD@HOST:PORT/SERVICE")
	}
	name, password := strings.ToUpper(newName()), rand.Text()
	u.User = url.UserPassword(name, password)
	db := &DB{Kind: Oracle, Name: name, URL: u.String(), AdminURL: adminURL}
	db.Admin().Exec(t,
		`CREATE USER `+name+` IDENTIFIED BY "`+password+`"`,
		`GRANT CREATE SESSION, ALTER SESSION, RESOURCE, CREATE VIEW, CREATE MATERIALIZED VIEW,
			CREATE SYNONYM, UNLIMITED TABLESPACE TO `+name)
	t.Cleanup(func() {
		// Oracle will not drop a user who is signed in, and a closed session may linger.
		if _, err := db.Admin().Session(t).ExecContext(context.Background(), `DROP USER `+name+` CASCADE`); err != nil {
			t.Logf("the Oracle user %s remains: %v", name, err)
		}
	})
	return db
}

// newName returns a name for a database and its owner. It has no underscore,
// which MySQL's GRANT reads as a wildcard.
func newName() string { return "test" + strings.ToLower(rand.Text()[:10]) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
