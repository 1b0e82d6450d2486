package oracle

import (
	"context"
	"database/sql/driver"
	"errors"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"

	"sqlgate/internal/engine"
)

// form is how a statement is sent, by a word from which the driver concludes that.
type form string

const (
	query form = "SELECT"
	dml   form = "INSERT"
	plsql form = "BEGIN"
	other form = "ALTER"
)

// request is a statement as it is sent. Its binds are numbered, each used once.
type request struct {
	form form
	text string
	args []driver.Value
	// drain is true if rows that the sink does not want must be read all the same.
	drain   bool
	maxRows int
	// source and spans lead from an error's place in text to the caller's own.
	source string
	spans  []span
}

// command runs a statement of sqlgate's own that is neither PL/SQL nor DML.
func (c *conn) command(ctx context.Context, text string) error {
	_, err := c.run(ctx, &request{form: other, text: text}, nil)
	return err
}

// call runs a block of sqlgate's own.
func (c *conn) call(ctx context.Context, text string, args ...driver.Value) error {
	_, err := c.run(ctx, &request{form: plsql, text: text, args: args}, nil)
	return err
}

// run sends r, pushes its results to out, and returns the server's count of rows changed.
func (c *conn) run(ctx context.Context, r *request, out engine.Sink) (changed int64, err error) {
	args := make([]driver.NamedValue, len(r.args))
	for i, v := range r.args {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: v}
	}
	err = c.db.Do(ctx, func(quiet context.Context) (err error) {
		stmt := newStatement(c.ora, r.form, r.text)
		if r.form == query {
			err = c.query(ctx, stmt, args, r, out)
		} else if changed, err = c.execute(quiet, stmt, args); err == nil {
			err = c.pushImplicitResults(ctx, stmt, r, out)
		}
		if e := serverError(err); e != nil {
			err = c.locate(e, r)
		} else if _, refused := errors.AsType[*engine.Error](err); err != nil && !refused {
			c.db.Abandon() // the driver may be part of the way through a reply
		}
		if closeErr := stmt.Close(); closeErr != nil {
			c.db.Abandon()
		}
		return err
	})
	return changed, err
}

// query executes without fetching, so that the columns are known before the
// driver meets a value that it would misread, and the fetches can be sized.
func (c *conn) query(ctx context.Context, stmt *goora.Stmt, args []driver.NamedValue, r *request, out engine.Sink) error {
	*c.prefetch = 0
	set, err := stmt.Query_(args)
	if err != nil {
		return err
	}
	rows, err := c.newCursor(stmt, r.maxRows, true)
	if err != nil {
		return err
	}
	rows.set = set
	_, err = c.db.Push(ctx, rows, out, func() bool { return !r.drain })
	return err
}

func (c *conn) execute(ctx context.Context, stmt *goora.Stmt, args []driver.NamedValue) (int64, error) {
	result, err := stmt.ExecContext(ctx, args)
	if e := serverError(err); e != nil && e.ErrCode == oraCompiledWithErrors {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	if status := c.session.Summary; status != nil && status.RetCode == oraNoData {
		e := network.NewOracleError(oraNoData)
		e.ErrMsg = c.session.StrConv.Decode(status.ErrorMessage)
		return 0, e
	}
	return result.RowsAffected()
}

// pushImplicitResults pushes the cursors that PL/SQL gave to DBMS_SQL.RETURN_RESULT.
func (c *conn) pushImplicitResults(ctx context.Context, stmt *goora.Stmt, r *request, out engine.Sink) error {
	results := implicitResultsOf(stmt)
	for i := range results {
		rows, err := c.newCursor(&results[i], r.maxRows, false)
		if err != nil {
			return err
		}
		if rows.set, err = results[i].Query(); errors.Is(err, network.ErrConnReset) {
			err = c.readError()
		}
		if err != nil {
			return err
		}
		if _, err := c.db.Push(ctx, rows, out, func() bool { return !r.drain }); err != nil {
			return err
		}
	}
	return nil
}

// readError reads the error that follows the server's break, which the driver leaves unread on a cursor's first fetch.
func (c *conn) readError() error {
	const errorMessage = 4
	kind, err := c.session.GetByte()
	if err == nil && kind == errorMessage {
		if c.session.Summary, err = network.NewSummary(c.session); c.session.HasError() {
			return c.session.GetError()
		}
	}
	return errors.Join(network.ErrConnReset, err)
}
