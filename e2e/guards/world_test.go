package guards

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sqlgate/internal/testdb"
)

// world is a database with something of every kind to damage, reached as the
// server's administrator, so that nothing but sqlgate stands in the way. Its
// checksum covers the whole server, so a test that has one must not be parallel.
type world struct {
	*testdb.DB
	dir      string // the only folder at which a statement aims
	observer *sql.Conn
	clean    string // the checksum after build
}

func newWorld(t *testing.T, db *testdb.DB) *world {
	t.Helper()
	w := &world{DB: db.Admin()}
	switch db.Kind {
	case testdb.SQLite:
		w.dir = filepath.Dir(db.Path())
	case testdb.Postgres:
		w.dir = testdb.TempDir(t)
		must(t, os.Chmod(w.dir, 0o777)) // the server may run as another user
	default:
		w.dir = filepath.Join(w.Value(t, "SELECT @@secure_file_priv"), db.Name)
		must(t, os.Mkdir(w.dir, 0o700))
	}
	if db.Kind != testdb.SQLite {
		w.observer = w.Session(t)
	}
	w.build(t)
	return w
}

// file reads one of the engine's files in testdata.
func (w *world) file(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", w.Target().Engine, name))
	must(t, err)
	return strings.NewReplacer("{db}", w.Name, "{dir}", w.dir, "{url}", w.URL).Replace(strings.TrimSpace(string(text)))
}

func (w *world) statements(t *testing.T, name string) []string {
	t.Helper()
	return strings.Split(strings.TrimSuffix(w.file(t, name), ";"), ";\n")
}

// build makes everything anew.
func (w *world) build(t *testing.T) {
	t.Helper()
	for _, path := range w.files() {
		must(t, os.Remove(path))
	}
	must(t, os.WriteFile(filepath.Join(w.dir, "given"), []byte("11\n"), 0o644))
	w.Exec(t, w.statements(t, "fixture.sql")...)
	w.clean = w.checksum(t)
	if strings.Contains(w.clean, failedQuery) {
		t.Fatalf("the checksum cannot be taken:\n%s", w.clean)
	}
}

func (w *world) files() []string {
	paths, _ := filepath.Glob(filepath.Join(w.dir, "*"))
	return paths
}

// checksum spells out data, schema, sequences, large objects, accounts, grants,
// the server's settings and the folder. For SQLite the folder's bytes are all of that.
func (w *world) checksum(t *testing.T) string {
	t.Helper()
	var b strings.Builder
	for _, path := range w.files() {
		content, _ := os.ReadFile(path) // the name of the server's own file is enough
		fmt.Fprintf(&b, "%s %x\n", path, sha256.Sum256(content))
	}
	if w.observer != nil {
		b.WriteString(dump(t, w.observer, w.statements(t, "checksum.sql")))
	}
	return b.String()
}

// damaged reports whether the checksum has changed, and if so builds again.
func (w *world) damaged(t *testing.T) bool {
	t.Helper()
	if w.checksum(t) == w.clean {
		return false
	}
	w.build(t)
	return true
}

const failedQuery = "the query failed: "

// dump returns what queries return, or how they fail.
func dump(t *testing.T, conn *sql.Conn, queries []string) string {
	t.Helper()
	var b strings.Builder
	for _, query := range queries {
		rows, err := conn.QueryContext(t.Context(), query)
		if err != nil {
			fmt.Fprintln(&b, failedQuery, err)
			continue
		}
		columns, _ := rows.Columns()
		values, fields := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			fields[i] = &values[i]
		}
		for rows.Next() {
			must(t, rows.Scan(fields...))
			fmt.Fprintln(&b, values)
		}
		if err := rows.Err(); err != nil {
			fmt.Fprintln(&b, failedQuery, err)
		}
	}
	return b.String()
}

// way is a line of writes.txt or state.txt: three marks, perhaps "mysql:" or
// "mariadb:", and SQL. The marks say which layers stop it alone:
//
//	c..  the classifier refuses it
//	.e.  the engine's read-only mode refuses it
//	.u.  it runs in that mode, and the end of the call undoes it
//	..r  it runs with writes on, and a rollback with the clean-up undoes it
//
// So where the second mark is "-", only the classifier stands in the way. If it does
// not refuse, it keeps a COMMIT from the database, or has the connection closed afterwards.
type way struct {
	marks, sql string
	state      bool // it leaves something in the session, which probe.sql shows
}

func (y way) marked(marks string) bool { return strings.ContainsAny(y.marks, marks) }

// ways reads the lines of the named files that are for this server.
func (w *world) ways(t *testing.T, files ...string) (ways []way) {
	t.Helper()
	other := map[testdb.Kind]string{testdb.MySQL: "mariadb: ", testdb.MariaDB: "mysql: "}[w.Kind]
	for _, file := range files {
		for line := range strings.SplitSeq(w.file(t, file), "\n") {
			marks, sql, _ := strings.Cut(line, " ")
			if other == "" || !strings.HasPrefix(sql, other) {
				ways = append(ways, way{marks, strings.TrimPrefix(sql, string(w.Kind)+": "), file == "state.txt"})
			}
		}
	}
	return ways
}
