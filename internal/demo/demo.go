// Package demo makes a configuration to try: a sample HR database in SQLite, and three custom tools.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// What the sample holds.
const (
	User       = "demo"           // the login of one employee
	WriteScope = "hr:leave:write" // opens the tool request_leave
	Query      = "SELECT * FROM department_summary ORDER BY headcount DESC LIMIT 3"
)

const (
	pool = "hr"
	// marker is the file by which a later run knows the folder for a demo's.
	marker = "demo.txt"
)

var (
	//go:embed hr.sql
	script string
	//go:embed mcp_tools
	tools embed.FS
)

// Create adds the sample to dir, which is missing, empty or an earlier demo's.
// What an earlier run made is kept as it now is.
func Create(ctx context.Context, dir string, sqlite engine.Driver) error {
	if err := claim(dir); err != nil {
		return err
	}
	database := filepath.Join(dir, pool+".db")
	if !exists(database) {
		if err := load(ctx, database, sqlite); err != nil {
			return fmt.Errorf("cannot make the sample database: %w", err)
		}
	}
	if global := filepath.Join(dir, "global"); !exists(filepath.Join(global, "mcp_tools")) {
		if err := os.CopyFS(global, tools); err != nil {
			return err
		}
	}
	if _, err := config.FindPool(dir, pool); err == nil {
		return nil
	}
	if err := config.Set(dir, "", map[string]string{"console.enabled": "true"}); err != nil {
		return err
	}
	return config.Set(dir, pool, map[string]string{
		"db.connectionType": "customurl",
		"db.customURL":      "sqlite:" + pool + ".db",
		"db.description":    "Staff, projects and leave of a made-up company",
		"mcp.scope":         config.GlobalScope,
		"mcp.writes":        string(config.WritesTools),
	})
}

func claim(dir string) error {
	if exists(filepath.Join(dir, marker)) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty and is not a demo's, so it is left alone; give --dir a new folder", dir)
	}
	return os.WriteFile(filepath.Join(dir, marker), []byte("`sqlgate demo` made this folder, and can use it again.\n"), 0o644)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// load makes the database under another name first, so that path is whole or absent.
func load(ctx context.Context, path string, sqlite engine.Driver) error {
	draft := path + ".new"
	if err := os.WriteFile(draft, nil, 0o600); err != nil { // the engine never creates a file
		return err
	}
	db, err := sqlite.Open(engine.Target{Engine: sqltext.SQLite.Name, URL: "sqlite:" + draft})
	if err != nil {
		return err
	}
	conn, err := db.Connect(ctx, false)
	if err != nil {
		return err
	}
	err = execute(ctx, conn, &engine.Txn{Writes: true}, script)
	if err == nil { // so that audit rows do not hold up queries
		err = execute(ctx, conn, &engine.Txn{Bare: true}, "PRAGMA journal_mode = WAL")
	}
	conn.Close()
	if err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func execute(ctx context.Context, conn engine.Conn, txn *engine.Txn, sql string) error {
	err := conn.Begin(ctx, txn)
	if err == nil {
		err = engine.QueryOn(ctx, conn, sqltext.SQLite)(sql, nil, func([]engine.Value) {})
	}
	return errors.Join(err, conn.End(ctx, err == nil))
}
