package oracle

import (
	"context"
	"database/sql/driver"
	_ "embed" // the fixed blocks
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/sqltext"
)

//go:embed sql/session/begin.sql
var beginSQL string

// Limits in bytes, beyond which Oracle raises an error or splits a character.
const (
	maxModule     = 48
	maxAction     = 32
	maxIdentifier = 64
	maxAttribute  = 4000
)

type conn struct {
	db       *sqldb.Conn
	ora      *goora.Connection
	session  *network.Session
	prefetch *int   // see [prefetchOf]
	zone     string // the database's offset, such as "+00:00"; empty if its zone is a region

	txn     *engine.Txn
	pending bool // there may be work that is neither committed nor rolled back

	// What the session has been told.
	lockable    bool // it has a READ_ONLY parameter
	locked      bool // which is on
	ddlWait     int  // DDL_LOCK_TIMEOUT
	principal   [2]string
	used, wrote bool // by that principal
}

func newConn(db *sqldb.Conn, w *wire) *conn {
	ora := db.Driver.(*goora.Connection)
	c := &conn{db: db, ora: ora, session: sessionOf(ora), prefetch: prefetchOf(ora)}
	w.sendBreak, db.Interrupt = c.session.BreakConnection, w.interrupt
	version, _ := strconv.Atoi(ora.SessionProperties["AUTH_VERSION_NO"])
	c.lockable = version>>24 >= 23
	_, _ = ora.Begin() // sends nothing: it turns off the commit after each statement
	return c
}

// prepare undoes the driver's choice of this machine's time zone for the session.
func (c *conn) prepare(ctx context.Context) error {
	if err := c.command(ctx, "ALTER SESSION SET TIME_ZONE = DBTIMEZONE"); err != nil {
		return err
	}
	_, err := c.run(ctx, &request{form: query, text: "SELECT DBTIMEZONE FROM SYS.DUAL"}, engine.RowFunc(func(row []engine.Value) {
		switch zone := string(row[0].Data); {
		case zone == "UTC" || zone == "GMT" || zone == "Etc/UTC" || zone == "-00:00":
			c.zone = "+00:00"
		case strings.HasPrefix(zone, "+") || strings.HasPrefix(zone, "-"):
			c.zone = zone
		}
	}))
	return err
}

func (c *conn) Begin(ctx context.Context, txn *engine.Txn) error {
	c.txn = txn
	err := c.forgetOthers(ctx)
	if err == nil {
		err = c.begin(ctx, txn.ReadOnly)
	}
	if err != nil && ctx.Err() == nil && c.db.Dead() {
		return fmt.Errorf("%w: %w", engine.ErrStale, err)
	}
	return err
}

// forgetOthers clears what another principal has left in the session.
func (c *conn) forgetOthers(ctx context.Context) error {
	var principal [2]string
	if id := c.txn.Identity; id != nil {
		principal = [2]string{id.Issuer, id.Principal}
	}
	if c.used && principal != c.principal {
		if c.wrote { // nothing but a new session empties a temporary table that preserves its rows
			return engine.ErrStale
		}
		// It takes effect when its call ends, so it cannot share the next one.
		const reset = "BEGIN SYS.DBMS_SESSION.MODIFY_PACKAGE_STATE(SYS.DBMS_SESSION.REINITIALIZE); END;"
		if err := c.call(ctx, reset); err != nil {
			return err
		}
	}
	c.principal, c.used = principal, true
	return nil
}

// begin sets the identity and the mode. From 23ai the whole session can be
// read-only, which stops DDL and autonomous transactions too.
func (c *conn) begin(ctx context.Context, readOnly bool) error {
	if c.lockable && c.locked != readOnly {
		err := c.command(ctx, "ALTER SESSION SET READ_ONLY = "+strings.ToUpper(strconv.FormatBool(readOnly)))
		switch _, refused := errors.AsType[*engine.Error](err); {
		case err == nil:
			c.locked = readOnly
		case refused && readOnly:
			c.lockable = false
		default:
			return err
		}
	}
	id := c.txn.Identity
	if id == nil {
		id = &engine.Identity{}
	}
	args := []driver.Value{sqltext.Cut(id.Model, maxModule), sqltext.Cut(id.Tool, maxAction), sqltext.Cut(id.Principal, maxIdentifier)}
	for _, attribute := range id.Attributes() {
		args = append(args, sqltext.Cut(attribute.Value, maxAttribute))
	}
	c.pending = true
	return c.call(ctx, beginSQL, append(args, strconv.FormatBool(readOnly && !c.locked))...)
}

// boundDDLWait applies the lock timeout. Oracle has none for row locks.
func (c *conn) boundDDLWait(ctx context.Context) error {
	const forever = 1000000
	seconds := forever
	if c.txn.LockTimeout > 0 {
		seconds = int(min((c.txn.LockTimeout+time.Second-1)/time.Second, forever))
	}
	if seconds == c.ddlWait {
		return nil
	}
	err := c.command(ctx, "ALTER SESSION SET DDL_LOCK_TIMEOUT = "+strconv.Itoa(seconds))
	if err == nil {
		c.ddlWait = seconds
	}
	return err
}

func (c *conn) Restart(ctx context.Context, commit bool) error {
	if err := c.finish(ctx, commit && !c.txn.ReadOnly); err != nil {
		return err
	}
	return c.begin(ctx, c.txn.ReadOnly)
}

func (c *conn) End(ctx context.Context, commit bool) error {
	if commit && !c.txn.ReadOnly {
		return c.finish(ctx, true)
	}
	_ = c.finish(ctx, false)
	return nil
}

// finish commits or rolls back. If that fails, the connection is ended.
func (c *conn) finish(ctx context.Context, commit bool) error {
	sent := false
	err := c.db.Do(ctx, func(context.Context) error {
		sent = true
		defer c.ora.Begin() //nolint:errcheck // cannot fail; the driver has gone back to committing each statement
		tx, _ := c.ora.Begin()
		if commit {
			return tx.Commit()
		}
		return tx.Rollback()
	})
	if err == nil {
		c.pending = false
		return nil
	}
	c.db.Abandon()
	if e := serverError(err); e != nil && e.ErrCode != oraCancelled && e.ErrCode != oraCommitUnknown {
		return translate(e)
	}
	if commit && sent {
		return fmt.Errorf("%w: %v", engine.ErrCommitUnknown, err) //nolint:errorlint // the cause must not pass for a plain cancel
	}
	return err
}

func (c *conn) Reusable() bool { return !c.pending && c.db.Quiet() }

func (c *conn) Close() {
	if c.pending {
		c.db.Abandon() // Oracle commits when a client signs off
	}
	c.db.Close()
}
