// Package guards tests, on every engine that runs here, the promises of docs/security.md
// that need no fault: read-only mode, the audit table, isolation, signed identity and secrets.
package guards

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(h.Main(m)) }

var (
	servers = []testdb.Kind{testdb.MySQL, testdb.MariaDB, testdb.Postgres}
	all     = []testdb.Kind{testdb.MySQL, testdb.MariaDB, testdb.Postgres, testdb.SQLite}
)

// each runs test on a new database of each of kinds, side by side.
func each(t *testing.T, kinds []testdb.Kind, test func(*testing.T, *testdb.DB)) {
	t.Helper()
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, testdb.New(t, kind))
		})
	}
}

// per holds a value for each engine. MariaDB has MySQL's.
type per[T any] struct{ lite, pg, my T }

func (p per[T]) on(db *testdb.DB) T {
	switch db.Kind {
	case testdb.SQLite:
		return p.lite
	case testdb.Postgres:
		return p.pg
	default:
		return p.my
	}
}

// site is an installation that trusts an issuer of the test's own.
type site struct {
	*h.Gate
	issuer *h.Issuer
}

// newSite takes global settings from the environment, which costs no command for each.
func newSite(t *testing.T, settings ...string) site {
	t.Helper()
	s := site{h.New(t), h.NewIssuer(t)}
	for _, setting := range append(s.issuer.Settings(), settings...) {
		key, value, _ := strings.Cut(setting, "=")
		s.Env = append(s.Env, "SQLGATE_"+strings.ToUpper(strings.ReplaceAll(key, ".", "_"))+"="+value)
	}
	return s
}

func (s site) client(t *testing.T, server *h.Server, who string) *h.Client {
	t.Helper()
	return server.Client(t, s.issuer.Token(t, who, nil))
}

// serve starts a server and returns the client of one user.
func (s site) serve(t *testing.T) *h.Client {
	t.Helper()
	return s.client(t, s.Serve(t), "ada")
}

// addTool saves a custom tool. more holds its other properties.
func (s site) addTool(t *testing.T, name, source string, more h.Args) {
	t.Helper()
	tool := h.Args{"id": name, "displayName": name, "description": "A test's tool.", "source": source}
	for key, value := range more {
		tool[key] = value
	}
	text, err := json.Marshal(tool)
	must(t, err)
	s.WriteFile(t, "global/mcp_tools/"+name+".json", string(text))
}

// setSecret stores one of a pool's secrets.
func (s site) setSecret(t *testing.T, pool, key, value string) h.Output {
	t.Helper()
	out := s.Try(t, value+"\n", "config", "--db-pool", pool, "secret", "--password-stdin", key)
	h.Equal(t, out.Code, 0)
	return out
}

// addTable makes t, with ids 1 to 3.
func addTable(t *testing.T, db *testdb.DB) {
	t.Helper()
	db.Exec(t, "CREATE TABLE t (id int PRIMARY KEY, note varchar(50))", "INSERT INTO t (id) VALUES (1), (2), (3)")
}

// newAccount makes an account that has no right but to sign in and to use t.
func newAccount(t *testing.T, db *testdb.DB, password string) *testdb.DB {
	t.Helper()
	name := db.Name + "least"
	db.Admin().Exec(t,
		"CREATE USER "+name+per[string]{pg: " PASSWORD '", my: " IDENTIFIED BY '"}.on(db)+password+"'",
		"GRANT SELECT, INSERT, DELETE ON t TO "+name)
	return db.As(name, password)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
