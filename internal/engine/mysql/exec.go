package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/sqltext"
)

const (
	// keptPrepared is how many prepared statements a connection keeps.
	keptPrepared = 32
	// drainTime is how long unwanted rows are dropped before their query is killed.
	drainTime = 20 * time.Millisecond
)

func (c *conn) Exec(ctx context.Context, stmt *engine.Statement, out engine.Sink) (changed int64, err error) {
	if c.txn.ReadOnly && (stmt.Kind == sqltext.Begin || stmt.Kind == sqltext.SetTransaction) {
		return -1, nil // either could ask for READ WRITE
	}
	if c.inherited && !c.ran && stmt.Lingers && !stmt.Trusted && strings.Contains(stmt.Text, "@") {
		return -1, engine.ErrStale // it could read a variable that an earlier call's trigger left
	}
	s, err := c.render(stmt)
	if err != nil {
		return -1, err
	}
	s.looksBack = c.ran && mentions(stmt, "row_count", "found_rows", "warning", "diagnostics")
	if !s.looksBack {
		c.warn(ctx)
	}

	want := c.settings(stmt.MaxRows)
	switch {
	case stmt.Action != engine.Run:
		changed, err = -1, c.inspect(ctx, s, out)
	case want.readOnly || stmt.Kind == sqltext.Change:
		s.stoppable = stmt.Kind == sqltext.Query
		changed, err = c.send(ctx, s, want, out)
	case stmt.Kind == sqltext.Query && len(stmt.Calls) == 0:
		changed, err = c.read(ctx, s, out)
	default:
		if stmt.Verb == "SELECT" || !counted(stmt) {
			want.limit = 0 // it must run to its end
		}
		changed, err = c.send(ctx, s, want, out)
	}
	if err != nil {
		c.noisy = true
		return -1, s.locate(c.translate(err))
	}
	return changed, nil
}

// read runs a query that names nothing that writes, where writes are on. A view
// can still hide a writing function, which a limit must not cut short. So a
// lone SELECT is offered in read-only mode, where the server refuses such a
// query before it starts; then it runs as a write.
func (c *conn) read(ctx context.Context, s *statement, out engine.Sink) (int64, error) {
	want := c.settings(s.MaxRows)
	want.readOnly = !c.ran && s.Last && s.Verb == "SELECT" && !s.Lingers
	s.stoppable = true
	changed, err := c.send(ctx, s, want, out)
	if !want.readOnly || codeOf(err) != codeReadOnly {
		return changed, err
	}
	if err := c.run(ctx, "ROLLBACK"); err != nil {
		return -1, err
	}
	s.stoppable, c.noisy = false, true
	return c.send(ctx, s, c.settings(0), out)
}

// inspect explains or checks a statement.
func (c *conn) inspect(ctx context.Context, s *statement, out engine.Sink) error {
	want := c.settings(0)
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
	prepared, err := c.prepare(ctx, s.SQL)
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
	data := returning || s.Kind == sqltext.Block || slices.Contains([]string{"SELECT", "TABLE", "VALUES"}, s.Verb)
	s.Prepared = nil
	if len(s.Binds) > 0 || data && s.Action == engine.Run && !s.looksBack {
		if s.Trusted {
			s.Prepared, err = c.keep(ctx, s.SQL)
		} else if s.Prepared, err = c.prepare(ctx, s.SQL); err == nil {
			defer s.Prepared.Close()
		}
		switch {
		case err == nil && s.Prepared.NumInput() != len(s.Binds):
			return -1, &engine.Error{Code: codeBadValue, Message: "the statement has a ? that no value is bound to",
				Hint: "Write the value in its place; a custom tool uses :name."}
		case err != nil && (len(s.Binds) > 0 || codeOf(err) != codeNotPreparable):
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
		c.prepared.Remove(s.SQL)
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

// query pushes the results of s. If s only reads and its unwanted rows keep
// coming, as they do under a LIMIT of its own, it is killed; its transaction lives on.
func (c *conn) query(ctx context.Context, s *statement, out engine.Sink) error {
	var (
		request = s.Request
		timer   *time.Timer
		killed  chan struct{}
	)
	request.Enough = func() bool {
		if s.stoppable && timer == nil {
			killed = make(chan struct{})
			timer = time.AfterFunc(drainTime, func() {
				defer close(killed)
				c.kill("QUERY")
			})
		}
		return false
	}
	_, err := c.link.Query(ctx, request, out)
	if timer == nil || timer.Stop() || err != nil && codeOf(err) != codeInterrupted {
		c.spoiled = c.spoiled || err != nil && timer != nil // a KILL may still be on its way
		return err
	}
	select {
	case <-killed:
	case <-ctx.Done():
		c.link.Abandon()
		return ctx.Err()
	}
	// A KILL that came after the last row may be left for the next statement.
	c.noisy = true
	if err := c.run(ctx, "DO SLEEP(0)"); codeOf(err) != codeInterrupted {
		return err
	}
	return nil
}

func (c *conn) prepare(ctx context.Context, sql string) (prepared sqldb.Prepared, err error) {
	err = c.link.Do(ctx, func(context.Context) error {
		stmt, err := c.link.Driver.Prepare(sql)
		if err == nil {
			prepared = stmt.(sqldb.Prepared)
		}
		return err
	})
	return prepared, err
}

// keep is prepare for a statement that will come again.
func (c *conn) keep(ctx context.Context, sql string) (prepared sqldb.Prepared, err error) {
	prepared, ok := c.prepared.Get(sql)
	if !ok {
		if prepared, err = c.prepare(ctx, sql); err == nil {
			c.prepared.Add(sql, prepared)
		}
	}
	return prepared, err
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
