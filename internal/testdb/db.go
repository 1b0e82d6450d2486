package testdb

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"       // registers "mysql"
	_ "github.com/jackc/pgx/v5/stdlib"       // registers "pgx"
	_ "github.com/ncruces/go-sqlite3/driver" // registers "sqlite3"
	_ "github.com/sijms/go-ora/v2"           // registers "oracle"

	"sqlgate/internal/engine"
)

// DB is an empty database of one test's own.
type DB struct {
	Kind Kind
	// Name is the name of the database and of its owner.
	Name string
	// URL signs in as an ordinary account that owns the database; it holds the password.
	URL string
	// AdminURL signs in to the same database as the server's administrator.
	AdminURL string
}

// Admin returns the same database with the administrator as its account.
func (db *DB) Admin() *DB {
	admin := *db
	admin.URL = db.AdminURL
	return &admin
}

// As returns the same database with another account, which the test has made.
func (db *DB) As(user, password string) *DB {
	u := db.url()
	u.User = url.UserPassword(user, password)
	other := *db
	other.URL = u.String()
	return &other
}

// Via returns the same database reached through a proxy at addr, a host and port.
func (db *DB) Via(addr string) *DB {
	other := *db
	other.URL = strings.Replace(db.URL, "@"+db.Addr(), "@"+addr, 1)
	return &other
}

// Addr returns the host and port of the database's server.
func (db *DB) Addr() string { return db.url().Host }

// Path returns an SQLite database's file.
func (db *DB) Path() string { return strings.TrimPrefix(db.URL, "sqlite:") }

// Target returns URL as an engine wants it.
func (db *DB) Target() engine.Target {
	target := engine.Target{Engine: string(db.Kind), URL: db.URL}
	if db.Kind == SQLite {
		return target
	}
	if db.Kind == MariaDB {
		target.Engine = string(MySQL)
	}
	u := db.url()
	target.Password, _ = u.User.Password()
	u.User = url.User(u.User.Username())
	target.URL = u.String()
	return target
}

func (db *DB) url() *url.URL {
	u, err := url.Parse(db.URL)
	if err != nil {
		panic("testdb: DB.URL is not a URL")
	}
	return u
}

// source returns the arguments of [sql.Open].
func (db *DB) source() (driver, name string) {
	switch db.Kind {
	case SQLite:
		file := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(db.Path())}
		return "sqlite3", file.String() + "?_pragma=busy_timeout(30000)&_pragma=synchronous(off)"
	case Postgres:
		return "pgx", db.URL
	case Oracle:
		return "oracle", db.URL
	}
	u := db.url()
	password, _ := u.User.Password()
	return "mysql", u.User.Username() + ":" + password + "@tcp(" + u.Host + ")" + u.Path + "?multiStatements=true"
}

// connect opens a connection of its own, so that none lingers for a test to count.
func (db *DB) connect() (conn *sql.Conn, closeConn func(), err error) {
	pool, err := sql.Open(db.source())
	if err != nil {
		return nil, nil, err
	}
	if conn, err = pool.Conn(context.Background()); err != nil {
		_ = pool.Close()
		return nil, nil, err
	}
	return conn, func() { _, _ = conn.Close(), pool.Close() }, nil
}

// Session opens a connection from outside sqlgate that lasts until the test
// ends, for holding a lock or a transaction, or for SQL that should fail.
func (db *DB) Session(t testing.TB) *sql.Conn {
	t.Helper()
	conn, closeConn, err := db.connect()
	must(t, err)
	t.Cleanup(closeConn)
	return conn
}

// Exec runs statements from outside sqlgate, as the owner, one for each argument.
// They share one session, which then ends.
func (db *DB) Exec(t testing.TB, statements ...string) {
	t.Helper()
	conn, closeConn, err := db.connect()
	must(t, err)
	defer closeConn()
	for _, s := range statements {
		if _, err := conn.ExecContext(context.Background(), s); err != nil {
			t.Fatalf("%s: %v\n%.500s", db.Kind, err, s)
		}
	}
}

// Query runs a query from outside sqlgate, as the owner. NULL is "NULL". Values
// are as database/sql spells them, so cast dates to text.
func (db *DB) Query(t testing.TB, query string) [][]string {
	t.Helper()
	table, err := db.query(query)
	if err != nil {
		t.Fatalf("%s: %v\n%.500s", db.Kind, err, query)
	}
	return table
}

// Value runs a query that returns one value.
func (db *DB) Value(t testing.TB, query string) string {
	t.Helper()
	table := db.Query(t, query)
	if len(table) != 1 || len(table[0]) != 1 {
		t.Fatalf("%s: got %q, want one value\n%.500s", db.Kind, table, query)
	}
	return table[0][0]
}

func (db *DB) query(query string) (table [][]string, err error) {
	conn, closeConn, err := db.connect()
	if err != nil {
		return nil, err
	}
	defer closeConn()
	rows, err := conn.QueryContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		row, fields := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			fields[i] = (*field)(&row[i])
		}
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		table = append(table, row)
	}
	return table, rows.Err()
}

// field is a string that reads NULL as "NULL".
type field string

func (f *field) Scan(src any) error {
	var s sql.NullString
	err := s.Scan(src)
	if *f = field(s.String); !s.Valid {
		*f = "NULL"
	}
	return err
}
