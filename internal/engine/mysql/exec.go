package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/sqltext"
)

func (c *conn) Exec(ctx context.Context, stmt *engine.Statement, out engine.Sink) (changed int64, err error) {
	if c.txn.ReadOnly && (stmt.Kind == sqltext.Begin || stmt.Kind == sqltext.SetTransaction) {
		return -1, nil // either could ask for READ WRITE
	}
	if c.inherited && !c.ran && stmt.Lingers && !stmt.Trusted && strings.Contains(stmt.Text, "@") {
		return -1, engine.ErrStale // it could read a variable that an earlier call's trigger left
	}
	if err := c.checkUndo(ctx, stmt); err != nil {
		return -1, err
	}
	s, err := c.render(stmt)
	if err != nil {
		return -1, err
	}
	s.looksBack = c.ran && looksBack(stmt)
	if !s.looksBack {
		c.warn(ctx)
	}

	if stmt.Action == engine.Run {
		changed, err = c.execute(ctx, s, out)
	} else {
		changed, err = -1, c.inspect(ctx, s, out)
	}
	if err != nil {
		c.noisy = true
		return -1, s.locate(c.translate(err))
	}
	return changed, nil
}

// execute has the server limit the rows of a query that only reads. A view can
// hide a function that writes, so where writes are on, a lone SELECT is offered
// in read-only mode; if the server refuses to start it, it runs as a write.
func (c *conn) execute(ctx context.Context, s *statement, out engine.Sink) (int64, error) {
	want := c.settings()
	s.stoppable = s.Kind == sqltext.Query && (want.readOnly || len(s.Calls) == 0)
	switch {
	case counted(s.Statement), s.looksBack && s.stoppable:
		want.limit = c.applied.limit // a change ignores it, and a SET would reset ROW_COUNT()
	case s.stoppable && selects(s.Statement): // an EXPLAIN would plan for the limit
		want.limit = s.MaxRows
	}
	offered := !want.readOnly && s.stoppable && !c.ran && s.Last && s.Verb == "SELECT" && !s.Lingers
	want.readOnly = want.readOnly || offered
	changed, err := c.send(ctx, s, want, out)
	if !offered || codeOf(err) != codeReadOnly {
		return changed, err
	}
	if err := c.run(ctx, "ROLLBACK"); err != nil {
		return -1, err
	}
	s.stoppable, c.noisy = false, true
	return c.send(ctx, s, c.settings(), out)
}

// inspect explains or checks a statement.
func (c *conn) inspect(ctx context.Context, s *statement, out engine.Sink) error {
	want := c.settings()
	// Read-only mode refuses even to prepare or explain a write. Preparing runs
	// nothing, but planning may call a function, so writes must be on for that.
	if want.readOnly && s.Kind != sqltext.Query && (s.Action == engine.Check || !c.readOnly && len(s.Calls) == 0) {
		want.readOnly = false
		if err := c.run(ctx, "ROLLBACK"); err != nil {
			return c.stale(ctx, err)
		}
		defer c.tidy(ctx, []string{"ROLLBACK"})
	}
	if s.Action == engine.Explain {
		_, err := c.send(ctx, s, want, out)
		c.unwarned = false
		return err
	}
	if err := c.ready(ctx, s, want); err != nil {
		return err
	}
	prepared, err := prepare(ctx, c.link, s.SQL)
	if err == nil {
		return prepared.Close()
	}
	if codeOf(err) == codeNotPreparable {
		return nil // the server says so only after it has parsed the text
	}
	return err
}

// ready brings the session to the point where s can be sent.
func (c *conn) ready(ctx context.Context, s *statement, want settings) error {
	err := c.apply(ctx, want)
	if err == nil && !s.looksBack {
		err = c.forgetWarnings(ctx)
	}
	if err != nil {
		return c.stale(ctx, err)
	}
	c.ran, c.unwarned = true, false
	return nil
}

// stale returns ErrStale for a connection that was lost before the call's first statement.
func (c *conn) stale(ctx context.Context, err error) error {
	if err = c.translate(err); !c.ran && c.link.Dead() && ctx.Err() == nil {
		return fmt.Errorf("%w: %v", engine.ErrStale, err) //nolint:errorlint // one kind of failure only
	}
	return err
}

// send runs s under the wanted settings.
func (c *conn) send(ctx context.Context, s *statement, want settings, out engine.Sink) (changed int64, err error) {
	if err := c.ready(ctx, s, want); err != nil {
		return -1, err
	}
	c.out = out
	c.spoiled = c.spoiled || s.Lingers || len(s.Calls) > 0 // a stored function can set anything
	c.unsettled = !slices.Contains([]sqltext.Kind{sqltext.Query, sqltext.Change, sqltext.Write, sqltext.Savepoint, sqltext.Begin}, s.Kind)

	returning := c.maria && counted(s.Statement) && mentions(s.Statement, "returning")
	// The text protocol rounds a FLOAT to six digits, so rows of data come by the binary one.
	data := returning || s.Kind == sqltext.Block || selects(s.Statement)
	s.Prepared = nil
	if len(s.Binds) > 0 || data && s.Action == engine.Run && !s.looksBack {
		if s.Trusted {
			err = c.keep(ctx, &s.Request)
		} else if s.Prepared, err = prepare(ctx, c.link, s.SQL); err == nil {
			defer s.Prepared.Close()
		}
		switch {
		case err == nil && s.Prepared.NumInput() != len(s.Binds):
			return -1, &engine.Error{Code: codeBadValue, Message: "the statement has a ? that no value is bound to",
				Hint: "Write the value in its place; a custom tool uses :name."}
		case len(s.Binds) == 0 && codeOf(err) == codeNotPreparable: // it goes as text
			c.noisy = true
			err = c.forgetWarnings(ctx)
		}
		if err != nil {
			return -1, err
		}
	}

	switch {
	case s.Action == engine.Run && counted(s.Statement) && !returning:
		changed, err = c.link.Exec(ctx, s.Request)
	case s.Action == engine.Run && returning:
		changed, err = c.returning(ctx, s, out)
	default:
		changed, err = -1, c.query(ctx, s, out)
	}
	if err != nil {
		c.prepared.Remove(shapeOf(&s.Request))
		return -1, err
	}
	c.noteWarnings(ctx, s.Last)
	return changed, nil
}

// returning runs a change that may have a RETURNING clause.
func (c *conn) returning(ctx context.Context, s *statement, out engine.Sink) (changed int64, err error) {
	if changed, err = c.link.Query(ctx, s.Request, out); err != nil || changed >= 0 {
		return changed, err
	}
	_, err = c.link.Query(ctx, sqldb.Request{SQL: "SELECT ROW_COUNT() LIMIT 1"}, engine.RowFunc(func(row []engine.Value) {
		_, _ = fmt.Sscan(string(row[0].Data), &changed)
	}))
	c.noisy = true
	return changed, err
}

// selects reports whether stmt returns rows of data.
func selects(stmt *engine.Statement) bool {
	return stmt.Verb == "SELECT" || stmt.Verb == "TABLE" || stmt.Verb == "VALUES"
}

// counted reports whether stmt is one whose outcome is a number of rows.
func counted(stmt *engine.Statement) bool {
	verb, _, _ := strings.Cut(stmt.Verb, " ")
	return stmt.Kind != sqltext.Query && slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "REPLACE", "LOAD"}, verb)
}

// mentions reports whether any of the lower-case words is in stmt, even inside a literal.
func mentions(stmt *engine.Statement, words ...string) bool {
	text := strings.ToLower(stmt.Text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
