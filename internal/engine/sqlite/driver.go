// Package sqlite is the embedded SQLite engine. It uses the driver's own
// connection and not database/sql, which would turn date-like text into times.
package sqlite

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// SQLite runs inside this process, so its memory is ours.
const (
	maxMemory = 96 << 20 // of one connection
	// maxValue is above [engine.MaxRowBytes] because substr loads the whole value.
	maxValue = 32 << 20
)

//go:embed sql
var files embed.FS

// Driver returns the SQLite engine.
func Driver() engine.Driver {
	return engine.Driver{Open: open, SQL: engine.SQLFolder(files), OneWriter: true}
}

type database struct{ path string }

func open(target engine.Target) (engine.Database, error) {
	return database{strings.TrimPrefix(target.URL, "sqlite:")}, nil
}

func (database) Dialect(context.Context) (*sqltext.Dialect, error) { return sqltext.SQLite, nil }

func (d database) Connect(ctx context.Context, readOnly bool) (engine.Conn, error) {
	file, err := os.Stat(d.path)
	if err != nil {
		return nil, fmt.Errorf("%w; sqlgate never creates an SQLite file, so check the path in db.customURL", err)
	}
	uri := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(d.path), RawQuery: "mode=rw"}
	if readOnly {
		uri.RawQuery = "mode=ro"
	}
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), uri.String())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.path, err)
	}
	c := &conn{db: db, path: d.path, file: file, prepared: map[string]*sqlite3.Stmt{}}
	db.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	_, err = db.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	if err = errors.Join(err, rtree.Register(db), c.registerFunctions(), db.SetAuthorizer(c.authorize)); err == nil {
		// Opening reads nothing, so a file of another kind would go unnoticed.
		if err = db.Exec("PRAGMA schema_version"); errors.Is(err, sqlite3.BUSY) {
			err = nil
		}
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", d.path, err)
	}
	return c, nil
}
