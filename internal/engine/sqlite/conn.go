package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

const (
	maxPrepared = 100
	// appendPatience is short because a writer that waits keeps new readers out.
	appendPatience = 50 * time.Millisecond
)

type conn struct {
	db       *sqlite3.Conn
	path     string
	file     os.FileInfo
	prepared map[string]*sqlite3.Stmt
	row      rowBuffer

	txn       *engine.Txn
	running   *engine.Statement // nil during sqlgate's own statements
	earlier   int64             // rows changed by earlier calls
	queryOnly bool
	hasFTS    bool
	spoiled   bool

	foreignKeys string // what the running statement gave that pragma
}

func (c *conn) Begin(ctx context.Context, txn *engine.Txn) error {
	if now, err := os.Stat(c.path); err != nil || !os.SameFile(c.file, now) {
		return fmt.Errorf("%w: the file was replaced", engine.ErrStale)
	}
	c.txn, c.earlier = txn, c.db.TotalChanges()
	c.db.SetLastInsertRowID(0)
	return c.guarded(ctx, func() error {
		if c.queryOnly != txn.ReadOnly {
			if err := c.db.Exec("PRAGMA query_only=" + strconv.FormatBool(txn.ReadOnly)); err != nil {
				return err
			}
			c.queryOnly = txn.ReadOnly
		}
		if err := c.db.BusyTimeout(cmp.Or(txn.LockTimeout, time.Hour)); err != nil || c.hasFTS || txn.Identity == nil {
			return err
		}
		// Registering reads the file, so it waits for a lock as a statement does.
		err := fts5.Register(c.db)
		c.hasFTS, c.spoiled = true, c.spoiled || err != nil
		return err
	})
}

func (c *conn) Exec(ctx context.Context, stmt *engine.Statement, out engine.Sink) (changed int64, err error) {
	changed = -1
	if stmt.Kind == sqltext.Begin {
		return changed, nil
	}
	err = c.guarded(ctx, func() error {
		// Some pragmas, such as synchronous, fail inside a transaction.
		if c.db.GetAutocommit() && !c.txn.Bare && stmt.Kind != sqltext.Setting {
			if err := c.begin(); err != nil {
				return err
			}
		}
		c.running, c.foreignKeys = stmt, ""
		defer func() { c.running = nil }()
		if err := c.run(stmt, out); err != nil {
			return err
		}
		return c.switchForeignKeys()
	})
	switch stmt.Verb {
	case "INSERT", "UPDATE", "DELETE", "REPLACE":
		if err == nil && stmt.Action == engine.Run {
			changed = c.db.Changes()
		}
	}
	return changed, locate(err, stmt)
}

// begin takes the write lock at once if it will be needed: a reader that asks
// for it later is refused without waiting.
func (c *conn) begin() error {
	if c.txn.Writes && !c.txn.ReadOnly {
		return c.db.Exec("BEGIN IMMEDIATE")
	}
	return c.db.Exec("BEGIN")
}

func (c *conn) run(stmt *engine.Statement, out engine.Sink) error {
	text, args := render(stmt)
	if stmt.Action == engine.Explain {
		text = "EXPLAIN QUERY PLAN " + text
	}
	s, done, err := c.prepare(stmt.Comment+text, stmt.Trusted && (stmt.Kind == sqltext.Query || stmt.Kind == sqltext.Change))
	if err != nil || s == nil {
		return err
	}
	defer done()
	if err := bind(s, text, args); err != nil || stmt.Action == engine.Check {
		return err
	}
	return c.row.stream(s, out)
}

// prepare returns a statement, or nil if sql is empty, and what to call after using it.
func (c *conn) prepare(sql string, keep bool) (*sqlite3.Stmt, func(), error) {
	s := c.prepared[sql]
	if s == nil {
		var tail string
		var err error
		if s, tail, err = c.db.Prepare(sql); err != nil || s == nil {
			return nil, nil, err
		}
		if strings.TrimSpace(tail) != "" {
			_ = s.Close()
			return nil, nil, &engine.Error{Code: "SQLITE_MISUSE", Message: "the text holds a second statement", Hint: "Send each in a call of its own."}
		}
		if !keep || len(c.prepared) >= maxPrepared {
			return s, func() { _ = s.Close() }, nil
		}
		c.prepared[sql] = s
	}
	return s, func() { _, _ = s.Reset(), s.ClearBindings() }, nil // they only repeat the step's error
}

func (c *conn) Restart(ctx context.Context, commit bool) error {
	if c.db.GetAutocommit() {
		return nil
	}
	if commit {
		return c.guarded(ctx, func() error { return c.db.Exec("COMMIT") })
	}
	return c.guarded(ctx, func() error { return c.db.Exec("ROLLBACK") })
}

func (c *conn) End(ctx context.Context, commit bool) (err error) {
	if commit {
		err = c.Restart(ctx, true)
	}
	if c.Restart(ctx, false) != nil {
		c.spoiled = true
	}
	c.txn = nil
	return err
}

func (c *conn) Reusable() bool { return !c.spoiled && c.db.GetAutocommit() }

func (c *conn) Append(ctx context.Context, table string, columns []string, rows [][]string) error {
	sql := "INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")"
	if err := c.Begin(ctx, &engine.Txn{Writes: true, LockTimeout: appendPatience}); err != nil {
		return err
	}
	err := c.guarded(ctx, func() error {
		if err := c.begin(); err != nil {
			return err
		}
		s, done, err := c.prepare(sql, true)
		if err != nil {
			return err
		}
		defer done()
		for _, row := range rows {
			for i, value := range row {
				if err := s.BindText(i+1, value); err != nil {
					return err
				}
			}
			if err := s.Exec(); err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, engine.End(ctx, c, err == nil))
}

func (c *conn) Close() {
	_ = c.guarded(context.Background(), func() error {
		for _, s := range c.prepared {
			_ = s.Close()
		}
		return c.db.Close()
	})
}
