package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"sqlgate/internal/engine"
)

const (
	// release frees advisory locks, which outlive a rollback, and returns a row for
	// each prepared statement that the call left, which does too.
	release = `SELECT FROM ROWS FROM (pg_catalog.pg_prepared_statement(), pg_catalog.pg_advisory_unlock_all()) WHERE from_sql`
	// reset is DISCARD ALL, less our prepared statements and in a form that may follow COMMIT in one message.
	reset = `CLOSE ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ROLE; RESET ALL; UNLISTEN *; DISCARD TEMP; DISCARD SEQUENCES; ` + release
	// commit checks deferred constraints first, so that a failure leaves the
	// transaction open and a pooler keeps the backend until it has been reset.
	commit = `SET CONSTRAINTS ALL IMMEDIATE; COMMIT; `
)

type conn struct {
	pipeline
	identityKey []byte
	types       map[uint32]string

	txn        *engine.Txn // nil between calls, and once a rollback went with the last statement
	begun      bool        // BEGIN has been sent
	identified bool
	sent       bool // some statement of this call has been sent
	// inSavepoint is true after a query in a call that writes. Its savepoint lets
	// runOut tell the query's own writes from those of other statements.
	inSavepoint bool
	values      []engine.Value
}

// introduce learns whether a pooler is in the way, and the names of the types. It
// keeps nothing prepared, since each release scans what is.
func (c *conn) introduce(ctx context.Context) error {
	c.types = map[uint32]string{}
	c.queueOnce(`SELECT pg_catalog.pg_backend_pid()`, onRow(func(v [][]byte) {
		c.direct = string(v[0]) == strconv.FormatUint(uint64(c.pg.PID()), 10) // a pooler makes one up
	}))
	c.queueOnce(`SELECT t.oid, pg_catalog.format_type(t.oid, NULL) FROM pg_catalog.pg_type t
		LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem WHERE t.typrelid = 0 AND coalesce(e.typrelid, 0) = 0`,
		onRow(func(v [][]byte) {
			oid, _ := strconv.ParseUint(string(v[0]), 10, 32)
			c.types[uint32(oid)] = string(v[1])
		}))
	if err := c.sync(ctx); err != nil || !c.direct {
		return err
	}
	c.wire.SendQuery(&pgproto3.Query{String: exactSession})
	return c.roundTrip(ctx, nil)
}

func (c *conn) Begin(_ context.Context, txn *engine.Txn) error {
	c.txn, c.begun, c.identified, c.sent = txn, false, false, false
	return nil
}

func (c *conn) beginSQL() string {
	if c.txn.ReadOnly {
		return "BEGIN READ ONLY"
	}
	return "BEGIN"
}

func (c *conn) Restart(ctx context.Context, keep bool) error {
	if !c.begun {
		return nil
	}
	c.identified = false
	if err := c.finish(ctx, keep, c.beginSQL()); err != nil {
		return err
	}
	c.begun = c.status == 'T'
	return nil
}

func (c *conn) End(ctx context.Context, keep bool) error {
	txn := c.txn
	c.txn = nil
	if txn == nil || !c.sent {
		return nil
	}
	if c.broken {
		if keep {
			return errors.New("the connection broke before COMMIT")
		}
		return nil
	}
	clean := reset + "; " + exactSession
	if !c.direct {
		clean = reset + "; DEALLOCATE ALL"
	}
	var err error
	if keep && !txn.Bare {
		if err = c.finish(ctx, true, clean); err == nil || c.broken {
			return err
		}
	}
	if c.finish(ctx, false, clean) != nil {
		c.spoiled = true
	}
	return err
}

// finish ends the transaction, if one is open, and runs next in the same message,
// which a pooler cannot split between backends. A failure after the COMMIT
// spoils the session and is no error.
func (c *conn) finish(ctx context.Context, keep bool, next string) error {
	c.inSavepoint = false
	end := ""
	switch {
	case keep:
		end = commit
	case c.status != 'I':
		end = "ROLLBACK; "
	}
	c.wire.SendQuery(&pgproto3.Query{String: end + next})
	if keep && !c.direct {
		// A COMMIT that fails skips next and ends the transaction. A pooler keeps
		// the backend for a second message that it has already passed on.
		c.wire.SendQuery(&pgproto3.Query{String: next})
		defer func() { _ = c.roundTrip(ctx, c.readRelease) }() // the first message has the outcome
	}
	committed := false
	err := c.roundTrip(ctx, func(msg pgproto3.BackendMessage) bool {
		if m, ok := msg.(*pgproto3.CommandComplete); ok && string(m.CommandTag) == "COMMIT" {
			committed = true
		}
		return c.readRelease(msg)
	})
	var refusal *pgconn.PgError
	switch {
	case err == nil:
		return nil
	case committed:
		c.spoiled = true
		return nil
	case keep && c.broken:
		return fmt.Errorf("%w: %v", engine.ErrCommitUnknown, err) //nolint:errorlint // the cause must not pass for the outcome
	case errors.As(err, &refusal):
		return describe(refusal, "", 0)
	}
	return err
}

func (c *conn) readRelease(msg pgproto3.BackendMessage) bool {
	if _, ok := msg.(*pgproto3.DataRow); ok {
		c.spoiled = true
	}
	return true
}

func (c *conn) Reusable() bool {
	return !c.broken && !c.spoiled && c.status == 'I' && (time.Since(c.heard) < justHeard || engine.Quiet(c.pg.Conn()))
}

func (c *conn) Append(ctx context.Context, table string, columns []string, rows [][]string) error {
	arrays := make([]string, len(columns))
	params := make([][]byte, len(columns))
	for i := range columns {
		arrays[i] = "pg_catalog.unnest($" + strconv.Itoa(i+1) + "::text[])"
		params[i] = textArray(len(rows), func(row int) (string, bool) { return rows[row][i], true })
	}
	c.queue("INSERT INTO "+table+" ("+strings.Join(columns, ", ")+") SELECT * FROM ROWS FROM ("+strings.Join(arrays, ", ")+")", nil, params...)
	err := c.sync(ctx)
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) && !c.broken {
		return describe(refusal, "", 0)
	}
	return err
}

func (c *conn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_ = c.pg.Close(ctx) // the socket closes either way, and the server rolls back
}
