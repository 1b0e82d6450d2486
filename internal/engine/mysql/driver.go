// Package mysql is the engine for MySQL and MariaDB.
package mysql

import (
	"context"
	"database/sql/driver"
	"embed"
	"strings"
	"sync/atomic"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/sqltext"
)

//go:embed sql
var files embed.FS

// Driver returns the MySQL and MariaDB engine.
func Driver() engine.Driver {
	return engine.Driver{Open: open, SQL: engine.SQLFolder(files), Handover: engine.Reopen}
}

type database struct {
	config *gomysql.Config
	// sqlMode is the first session's. Later sessions are made to read SQL in the
	// same way, so that the server never sees other statements than the guard did.
	sqlMode atomic.Pointer[string]
	dialect atomic.Pointer[sqltext.Dialect]
}

func open(target engine.Target) (engine.Database, error) {
	config, err := parseURL(target)
	if err != nil {
		return nil, err
	}
	config.Logger = &gomysql.NopLogger{}
	config.ClientFoundRows = true // an UPDATE counts the rows that it matched, as on other engines
	return &database{config: config}, nil
}

func (db *database) Dialect(ctx context.Context) (*sqltext.Dialect, error) {
	if db.dialect.Load() == nil {
		c, err := db.Connect(ctx, true)
		if err != nil {
			return nil, err
		}
		c.Close()
	}
	return db.dialect.Load(), nil
}

func (db *database) Connect(ctx context.Context, readOnly bool) (engine.Conn, error) {
	link, err := db.dial(ctx)
	if err != nil {
		return nil, explainConnect(err)
	}
	c := &conn{db: db, link: link, readOnly: readOnly}
	c.prepared, _ = simplelru.NewLRU(keptPrepared, func(_ shape, p sqldb.Prepared) { _ = p.Close() })
	if err := c.greet(ctx); err != nil {
		link.Close()
		return nil, explainConnect(err)
	}
	link.Interrupt = func() { c.kill("CONNECTION") }
	return c, nil
}

func (db *database) dial(ctx context.Context) (*sqldb.Conn, error) {
	return sqldb.Connect(ctx, describe, func(dialer *sqldb.Dialer) (driver.Conn, error) {
		config := *db.config
		config.DialFunc = dialer.DialContext
		connector, err := gomysql.NewConnector(&config)
		if err != nil {
			return nil, err
		}
		return connector.Connect(ctx)
	})
}

// server is what a connection knows of the server at its other end.
type server struct {
	maria bool
	// sessionID and instance, the server's name and port, address a KILL.
	sessionID, instance string
	// readOnlyName names the variable behind SET SESSION TRANSACTION READ ONLY.
	readOnlyName string
	// names selects utf8mb4, with the database's collation if it has that
	// character set: then the identity variables compare with its columns.
	names string
}

const instance = "HEX(CONCAT(@@hostname, ':', @@port))"

// greet learns about the server and makes the settings that last for the session.
func (c *conn) greet(ctx context.Context) error {
	var version, collation, mode string
	_, err := c.link.Query(ctx, sqldb.Request{
		SQL: "SELECT CONNECTION_ID(), " + instance + ", @@version, @@collation_database, @@sql_mode LIMIT 1",
	}, engine.RowFunc(func(row []engine.Value) {
		for i, field := range []*string{&c.sessionID, &c.instance, &version, &collation, &mode} {
			*field = string(row[i].Data)
		}
	}))
	if err != nil {
		return err
	}
	c.maria = strings.Contains(version, "MariaDB")
	c.readOnlyName = "transaction_read_only"
	if c.maria && (strings.HasPrefix(version, "10.") || strings.HasPrefix(version, "11.0.")) {
		c.readOnlyName = "tx_read_only"
	}
	c.names = "NAMES utf8mb4"
	if strings.HasPrefix(collation, "utf8mb4_") {
		c.names += " COLLATE " + collation
	}

	set := "SET " + c.names + ", completion_type = 0, " + givenReadOnly + " = @@" + c.readOnlyName
	c.db.sqlMode.CompareAndSwap(nil, &mode)
	first := *c.db.sqlMode.Load()
	c.db.dialect.Store(sqltext.MySQLMode(first))
	if sqltext.MySQLMode(mode) != c.db.dialect.Load() {
		set += ", sql_mode = '" + first + "'"
	}
	return c.run(ctx, set)
}
