package testdb

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// Script reads a public SQL file, less its byte order mark and the lines that
// drop, create or choose a database, since a test has its own.
func Script(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	header := regexp.MustCompile(`(?im)^(DROP DATABASE|CREATE DATABASE|USE|\\c) .*$`)
	return string(header.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), nil))
}

// Load runs the [Script] at path with the engine's own client, and fails at its
// first error. For a dump that names owners or extensions, use db.Admin().Load.
func (db *DB) Load(t testing.TB, path string) {
	t.Helper()
	db.LoadScript(t, Script(t, path))
}

// LoadScript is [DB.Load] for a script in hand.
func (db *DB) LoadScript(t testing.TB, script string) {
	t.Helper()
	if db.Kind == SQLite {
		db.Exec(t, script) // the library is the engine
		return
	}
	client := db.Client(t)
	client.Stdin = bytes.NewBufferString(script)
	if out, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(client.Path), err, tail(out))
	}
}

// Client returns psql, mariadb or mysql, signed in to db and ready to read SQL
// on its standard input.
func (db *DB) Client(t testing.TB) *exec.Cmd {
	t.Helper()
	u, target := db.url(), db.Target()
	switch db.Kind {
	case Postgres:
		cmd := Command(t, "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", target.URL)
		cmd.Env = append(cmd.Env, "PGPASSWORD="+target.Password, "PGCLIENTENCODING=UTF8")
		return cmd
	case MariaDB, MySQL:
		cmd := Command(t, string(db.Kind), "--no-defaults", "--default-character-set=utf8mb4",
			"--host="+u.Hostname(), "--port="+u.Port(), "--user="+u.User.Username(), db.Name)
		cmd.Env = append(cmd.Env, "MYSQL_PWD="+target.Password)
		return cmd
	}
	t.Fatalf("testdb has no client for %s", db.Kind)
	return nil
}

// tail returns the end of a program's output.
func tail(out []byte) []byte { return out[max(0, len(out)-4000):] }
