package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// A batch ends at either.
const batchStatements, batchBytes = 1000, 256 << 10

// ExecBatch implements [engine.Batcher]. The first statement of a transaction
// is left to Exec, which begins it and sets the identity.
func (c *conn) ExecBatch(ctx context.Context, stmts []engine.Statement, out engine.Sink) ([]int64, error) {
	if !c.identified || c.txn.ReadOnly {
		return nil, nil
	}
	n := 0
	for size := 0; n < min(len(stmts), batchStatements) && size < batchBytes && onlyCounts(&stmts[n]); n++ {
		size += len(stmts[n].Text)
	}
	if n == 0 {
		return nil, nil
	}
	if err := c.prelude(ctx, &stmts[0]); err != nil {
		return nil, err
	}
	var changed []int64
	answer := rowReader{conn: c, out: out, full: true, changed: -1}
	read := func(msg pgproto3.BackendMessage) bool {
		answer.read(msg)
		if _, ok := msg.(*pgproto3.CommandComplete); ok {
			changed, answer.changed = append(changed, answer.changed), -1
		}
		return true
	}
	for i := range n {
		c.queueOnce(stmts[i].Comment+stmts[i].Text, read)
		c.wire.Send(&pgproto3.Flush{}) // so that a lost connection names the statement that was running
	}
	c.duplex = true
	err := c.sync(ctx)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		failed := &stmts[min(len(changed), n-1)]
		err = describe(refusal, failed.Text, len(failed.Comment))
	}
	return changed, err
}

// onlyCounts reports whether stmt is free SQL whose whole result is a count.
// The word RETURNING in a string costs it no more than a round trip.
func onlyCounts(stmt *engine.Statement) bool {
	return stmt.Kind == sqltext.Change && stmt.Action == engine.Run && !stmt.Trusted &&
		!strings.Contains(strings.ToLower(stmt.Text), "returning")
}
