package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sqlgate/internal/audit"
	"sqlgate/internal/engine"
	"sqlgate/internal/guard"
	"sqlgate/internal/result"
	"sqlgate/internal/sqltext"
)

// script is the order of a call, the same on every engine: begin, each statement, end.
type script struct {
	work *guard.Work
	conn engine.Conn
	out  *result.Writer

	done      int   // statements that succeeded
	changed   int64 // rows, as counted for mcp.maxRowsChanged
	pending   bool  // something has run since the transaction began
	committed int   // statements whose transaction has ended with a commit
	perhaps   int   // the same, if a statement that can commit by itself did so
}

func (s *script) run(ctx context.Context) error {
	w := s.work
	err := s.conn.Begin(ctx, &w.Txn)
	for err == nil && s.done < len(w.Statements) {
		err = s.advance(ctx)
	}
	commit := !w.Txn.ReadOnly && w.Mode == guard.Run
	if err == nil && commit && !w.Txn.Bare {
		err = ctx.Err()
	}
	if endErr := engine.End(ctx, s.conn, commit && err == nil); err == nil {
		err = endErr
	}
	switch {
	case err != nil:
	case w.Mode == guard.DryRun:
		s.out.Note("Dry run: rolled back.")
	case s.onlySets():
		s.out.Note("This has no lasting effect: each call has a fresh session and its own transaction. Send it in the same call as the statements that need it.")
	case commit && w.Txn.Writes && s.out.Cut():
		s.out.Note("Every statement ran to its end, and the call committed.")
	}
	return err
}

// advance runs the next statement, or several if the engine can send them together.
func (s *script) advance(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	rest := s.work.Statements[s.done:]
	// Under mcp.maxRowsChanged, nothing runs after the statement that passes the limit.
	if batcher, ok := s.conn.(engine.Batcher); ok && s.work.Pool.MaxRowsChanged == 0 {
		counts, err := batcher.ExecBatch(ctx, rest, s.out)
		for i, changed := range counts {
			s.pending = true
			s.finish(&rest[i], changed)
		}
		if len(counts) > 0 || err != nil {
			return err
		}
	}
	return s.step(ctx, &rest[0])
}

func (s *script) step(ctx context.Context, stmt *engine.Statement) error {
	changed, err := int64(-1), error(nil)
	switch {
	case stmt.Kind == sqltext.Directive, s.work.Txn.ReadOnly && guard.ControlsTransaction(stmt.Statement):
	case stmt.Kind == sqltext.Commit, stmt.Kind == sqltext.Rollback:
		err = s.restart(ctx, stmt.Kind == sqltext.Commit)
	default:
		changed, err = s.exec(ctx, stmt)
	}
	if err != nil {
		return err
	}
	s.changed += max(changed, 0)
	if limit := s.work.Pool.MaxRowsChanged; limit > 0 && s.changed > int64(limit) {
		return &guard.Error{Outcome: audit.Refused,
			Message: fmt.Sprintf("Refused: the call would change %d rows, and mcp.maxRowsChanged is %d. Narrow the WHERE clause.", s.changed, limit)}
	}
	s.finish(stmt, changed)
	return nil
}

// finish reports a statement that succeeded.
func (s *script) finish(stmt *engine.Statement, changed int64) {
	verb := stmt.Verb
	if stmt.Action == engine.Explain {
		verb = "EXPLAIN"
	} else if stmt.Kind == sqltext.Block && verb != "CALL" {
		verb = "BLOCK" // not DECLARE, BEGIN or DO
	}
	s.out.Done(verb, changed)
	s.done++
}

func (s *script) exec(ctx context.Context, stmt *engine.Statement) (changed int64, err error) {
	// As typed in a client, what comes before BEGIN has committed.
	if stmt.Kind == sqltext.Begin && s.pending {
		if err := s.restart(ctx, true); err != nil {
			return -1, err
		}
	}
	stmt.MaxRows, s.pending = s.out.RowsWanted(), true
	changed, err = s.conn.Exec(ctx, stmt, s.out)
	if stmt.Action == engine.Explain {
		return -1, err
	}
	switch {
	case !stmt.Commits && !stmt.Alone:
	case err == nil && stmt.Kind != sqltext.Block:
		s.committed = s.done + 1
	case stmt.Kind != sqltext.Block && !stmt.Alone && isRefusal(err):
		s.perhaps = s.done // DDL commits before it starts, if it parses
	default:
		s.perhaps = s.done + 1
	}
	return changed, err
}

func (s *script) restart(ctx context.Context, commit bool) error {
	err := s.conn.Restart(ctx, commit)
	if err == nil && commit && s.pending {
		s.committed = s.done
	}
	s.pending = false
	return err
}

func (s *script) onlySets() bool {
	return !slices.ContainsFunc(s.work.Statements, func(stmt engine.Statement) bool {
		return stmt.Escape != "" || stmt.Alone ||
			stmt.Kind != sqltext.Setting && stmt.Kind != sqltext.Directive && !guard.ControlsTransaction(stmt.Statement)
	})
}

// current returns the index of the statement that failed, or -1 if the failure came before or after them.
func (s *script) current() int {
	if s.work == nil || s.done == len(s.work.Statements) {
		return -1
	}
	return s.done
}

// aftermath says what a failed call left in the database.
func (s *script) aftermath(err error) string {
	switch {
	case s.work == nil:
		return "\nNothing ran."
	case s.work.Txn.ReadOnly, !s.work.Txn.Writes && s.committed == 0:
		return ""
	}
	text := "\n"
	if s.committed > 0 {
		text += fmt.Sprintf("The work up to statement %d was already committed. ", s.committed)
	}
	if s.perhaps > s.committed {
		text += fmt.Sprintf("The work up to statement %d may have been committed, since such statements commit by themselves; check before you retry. ", s.perhaps)
	}
	switch {
	case errors.Is(err, engine.ErrCommitUnknown):
		return strings.TrimRight(text, " \n")
	case text == "\n":
		return "\nThe call was rolled back; nothing was committed."
	}
	return text + "The rest was rolled back."
}

func isRefusal(err error) bool {
	var e *engine.Error
	return errors.As(err, &e)
}
