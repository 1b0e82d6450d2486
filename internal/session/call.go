package session

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/guard"
	"sqlgate/internal/result"
)

// Run runs the permitted statements as one transaction and writes their results
// to out. An error is a [*guard.Error].
func (ps *Pools) Run(ctx context.Context, permit *guard.Permit, out *result.Writer) error {
	w := permit.Work()
	var s script
	var suggestion string
	err := ps.with(ctx, w, func(ctx context.Context, p *pool, conn engine.Conn) error {
		s = script{work: w, conn: conn, out: out}
		err := s.run(ctx)
		suggestion = p.suggest(ctx, conn, w, err)
		return err
	})
	if err == nil {
		return nil
	}
	out.Abandon()
	failure := explain(err, w, s.current())
	failure.Message += suggestion + s.aftermath(err)
	return failure
}

// Describe answers the permitted request for the schema. An error is a [*guard.Error].
func (ps *Pools) Describe(ctx context.Context, permit *guard.Permit) (text string, err error) {
	w := permit.Work()
	err = ps.with(ctx, w, func(ctx context.Context, p *pool, conn engine.Conn) error {
		return engine.Transact(ctx, conn, w.Dialect, &w.Txn, func(q engine.Query) (err error) {
			text, err = p.catalog.Describe(q, w.Dialect, w.Schema)
			return err
		})
	})
	if err != nil {
		return "", explain(err, w, -1)
	}
	return text, nil
}

// with writes the audit row, and lends f a connection until the call's deadline.
func (ps *Pools) with(ctx context.Context, w *guard.Work, f func(context.Context, *pool, engine.Conn) error) error {
	p, err := ps.hold(w.Pool)
	if err != nil {
		return err
	}
	defer ps.drop(p)
	ctx, cancel := context.WithDeadline(ctx, w.Deadline)
	defer cancel()

	// The row is usually written beside the statement, which saves a round trip.
	row := p.addRow(w.Entry, w.Message)
	required := w.Pool.AuditTable == config.AuditRequired
	if required || p.driver.OneWriter {
		if err := row.Wait(ctx); err != nil && required {
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			return &guard.Error{Outcome: audit.Unrecorded, Cause: err,
				Message: "The call was refused, because its row cannot be written to the audit table (mcp.audit.table=required). Tell the administrator."}
		}
	} else if row != nil {
		runtime.Gosched() // the row's commit takes longer than a short statement, so it gets to start first
	}
	err = p.lend(ctx, w, func(conn engine.Conn) error {
		if row != nil && !p.table.Found() {
			_ = row.Wait(ctx) // a first call may query the table that its own row creates
		}
		return f(ctx, p, conn)
	})
	_ = row.Wait(ctx) // under `auto` the journal is enough, and the table logs its own failures
	return err
}

func (p *pool) lend(ctx context.Context, w *guard.Work, f func(engine.Conn) error) error {
	principal := w.Txn.Identity.Principal
	if err := p.turns.acquire(ctx, principal, p.settings.WaitTimeout); err != nil {
		return err
	}
	defer p.turns.release(principal)

	use := func(conn engine.Conn) error {
		keep := false // and so if f panics
		defer func() {
			if keep {
				p.put(conn, principal)
			} else {
				conn.Close()
			}
		}()
		err := f(conn)
		keep = ctx.Err() == nil && !errors.Is(err, engine.ErrStale) &&
			!slices.ContainsFunc(w.Statements, func(s engine.Statement) bool { return s.Lingers })
		return err
	}
	if conn := p.take(principal); conn != nil {
		if err := use(conn); !errors.Is(err, engine.ErrStale) {
			return err
		}
	}
	conn, err := p.connect(ctx)
	if err != nil {
		return err
	}
	return use(conn)
}

// suggest offers near names for the table or column that a caller's own SQL
// missed, if the pool shows its schema anyway.
func (p *pool) suggest(ctx context.Context, conn engine.Conn, w *guard.Work, err error) (text string) {
	var e *engine.Error
	if !errors.As(err, &e) || e.MissingTable+e.MissingColumn == "" || w.Script == "" || !p.settings.SchemaInformation || !conn.Reusable() {
		return ""
	}
	txn := w.Txn
	txn.ReadOnly, txn.Bare, txn.Writes = true, false, false
	err = engine.Transact(ctx, conn, w.Dialect, &txn, func(q engine.Query) (err error) {
		text, err = p.catalog.Suggest(q, w.Dialect, e, w.Script)
		return err
	})
	if err != nil || text == "" {
		return "" // the error stands without it
	}
	return "\n" + text
}
