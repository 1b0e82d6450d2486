package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

const (
	portal = "sqlgate" // of the caller's statement

	// Rows that cannot be abandoned are fetched in growing batches, so that the
	// byte limit too stops a query on the server.
	firstBatch, batchGrowth = 64, 16
)

//go:embed may_write.sql
var mayWrite string

func (c *conn) Exec(ctx context.Context, stmt *engine.Statement, out engine.Sink) (int64, error) {
	first := !c.sent
	c.sent = true
	if err := c.prelude(ctx, stmt); err != nil {
		return -1, err
	}
	text, params := c.render(stmt)
	prefix := stmt.Comment
	if stmt.Action == engine.Explain || stmt.Action == engine.Check && hasPlan(stmt) {
		prefix += "EXPLAIN (ANALYZE false) "
	}
	rows := &rowReader{conn: c, out: out, changed: -1}
	ending := stmt.Last && c.txn.ReadOnly
	own := len(c.steps)

	if stmt.Action == engine.Check && !hasPlan(stmt) {
		c.parse(prefix+text, once)
		ending = false
	} else {
		keep := once
		if stmt.Trusted && first { // a stale plan can be retried only if nothing ran before it
			keep = borrowed
		}
		if ending {
			// Bound first, and to the portal that SQL cannot name, so that no function can swap it.
			c.bind("", release, ours)
			rows.mayAbandon = true
		}
		c.bind(portal, prefix+text, keep, params...)
		c.wire.SendDescribe(&pgproto3.Describe{ObjectType: 'P', Name: portal})
		c.execute(portal, rows.ask(stmt), rows.read)
		if ending {
			c.queueRollback()
		}
	}

	err := c.sync(ctx)
	for err == nil && rows.wantsMore(stmt) {
		c.execute(portal, rows.ask(stmt), rows.read)
		err = c.sync(ctx)
	}
	switch {
	case ending && (c.done > own || errors.Is(err, errAbandoned)):
		if err == nil {
			c.txn = nil
		}
		c.spoiled = c.spoiled || err != nil
		return rows.changed, nil
	case err == nil && rows.suspended && !c.txn.ReadOnly:
		err = c.runOut(ctx, stmt)
	}
	var refusal *pgconn.PgError
	switch {
	case !errors.As(err, &refusal):
		return rows.changed, err
	case first && !rows.started && c.direct && isStale(refusal): // a pooler's error tells nothing of how far the server got
		c.spoiled = true
		return -1, fmt.Errorf("%w: %s", engine.ErrStale, refusal.Message)
	case !rows.started && c.done < own:
		return -1, describePrelude(refusal)
	case len(stmt.Binds) > 0:
		return -1, describe(refusal, "", 0)
	}
	return -1, describe(refusal, text, len(prefix))
}

// prelude queues what must precede stmt and has not been sent yet.
func (c *conn) prelude(ctx context.Context, stmt *engine.Statement) error {
	if c.begun {
		c.wire.SendClose(&pgproto3.Close{ObjectType: 'P', Name: portal})
	}
	if c.inSavepoint {
		c.queue("RELEASE SAVEPOINT sqlgate", nil)
		c.inSavepoint = false
	}
	if !stmt.Trusted {
		c.forgetBorrowed()
	}
	if c.txn.Bare {
		if !c.direct {
			return nil // behind a pooler, the settings would stay on some other backend
		}
		c.queueIdentity(ctx)
		return c.sync(ctx)
	}
	if !c.begun && (c.txn.ReadOnly || stmt.Kind != sqltext.Begin) {
		c.queue(c.beginSQL(), nil)
	}
	c.begun = true
	// Transaction modes must come before any query, and setting the identity is one.
	setsModes := !c.txn.ReadOnly && (stmt.Kind == sqltext.Begin || stmt.Kind == sqltext.SetTransaction)
	if !c.identified && !setsModes {
		c.queueIdentity(ctx)
		c.identified = true
	}
	if c.txn.Writes && !c.txn.ReadOnly && stmt.Kind == sqltext.Query {
		c.queue("SAVEPOINT sqlgate", nil)
		c.inSavepoint = true
	}
	return nil
}

// queueRollback ends a read-only call, whose release is already bound.
func (c *conn) queueRollback() {
	c.execute("", 0, c.readRelease)
	if !c.direct {
		c.queue("DEALLOCATE ALL", nil)
	}
	c.queue("ROLLBACK", nil)
}

// runOut finishes, on the server, a query that was stopped early but may write.
func (c *conn) runOut(ctx context.Context, stmt *engine.Statement) error {
	writes := false
	names := textArray(len(stmt.Calls), func(i int) (string, bool) { return stmt.Calls[i], true })
	c.queueOnce(mayWrite, onRow(func(v [][]byte) { writes = string(v[0]) != "f" }), names, strconv.AppendBool(nil, c.inSavepoint), []byte(stmt.Text))
	if err := c.sync(ctx); err != nil || !writes {
		return err
	}
	c.wire.SendQuery(&pgproto3.Query{String: "MOVE ALL IN " + portal})
	return c.roundTrip(ctx, nil)
}

// ask returns how many rows to fetch next; zero is all. A change must report its full count.
func (r *rowReader) ask(stmt *engine.Statement) uint32 {
	if stmt.Kind != sqltext.Query || r.mayAbandon && aggregates(stmt) {
		return 0
	}
	n := stmt.MaxRows
	if _, wantsAll := r.out.(engine.RowFunc); !wantsAll && !r.mayAbandon {
		n = min(cmp.Or(n, math.MaxInt)-r.asked, max(firstBatch, r.asked*batchGrowth))
	}
	n = min(n, math.MaxInt32)
	r.asked, r.suspended = r.asked+n, false
	return uint32(n) //nolint:gosec // not negative
}

// aggregates guesses that stmt does its work before its first row. A row limit
// would save it little, and would cost it the server's parallel workers.
func aggregates(stmt *engine.Statement) bool {
	text := strings.ToLower(stmt.Text)
	return len(stmt.Calls) == 0 && slices.ContainsFunc([]string{"group by", "count(", "sum(", "avg(", "min(", "max("},
		func(word string) bool { return strings.Contains(text, word) })
}

func (r *rowReader) wantsMore(stmt *engine.Statement) bool {
	return r.suspended && !r.full && !r.mayAbandon && r.asked != stmt.MaxRows
}

func hasPlan(stmt *engine.Statement) bool {
	return slices.Contains([]string{"SELECT", "VALUES", "TABLE", "INSERT", "UPDATE", "DELETE", "MERGE"}, stmt.Verb)
}
