package oracle

import (
	"context"
	_ "embed" // the fixed blocks
	"errors"
	"regexp"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

//go:embed sql/session/check.sql
var checkSQL string

const planSQL = "SELECT plan_table_output FROM TABLE(SYS.DBMS_XPLAN.DISPLAY('PLAN_TABLE', 'sqlgate', 'TYPICAL'))"

var (
	firstWord     = regexp.MustCompile(`(?s)^(?:/\*.*?\*/|--[^\n]*|\W)*(\w*)`)
	returningInto = regexp.MustCompile(`(?is)\bRETURN(?:ING)?\b.*\bINTO\s*:\w+(?:\s*,\s*:\w+)*\s*$`)
)

func formOf(s *sqltext.Statement) form {
	verb := s.Verb
	if verb == "WITH FUNCTION" { // PL/SQL within a query or a change
		verb = strings.ToUpper(firstWord.FindStringSubmatch(s.Text)[1])
	}
	switch verb {
	case "SELECT", "WITH":
		return query
	case "INSERT", "UPDATE", "DELETE", "MERGE":
		return dml
	}
	if s.Kind == sqltext.Block {
		return plsql
	}
	return other
}

func (c *conn) Exec(ctx context.Context, s *engine.Statement, out engine.Sink) (int64, error) {
	f := formOf(&s.Statement)
	switch {
	case f == dml && returningInto.MatchString(s.Text):
		return -1, unsupported("RETURNING INTO needs output variables, which a call does not have.",
			"Put the statement in a PL/SQL block, return into a local variable, and print that with DBMS_OUTPUT.PUT_LINE.")
	case s.Action == engine.Explain:
		return -1, c.explain(ctx, s, out)
	case s.Action == engine.Check:
		return -1, c.check(ctx, s, f, out)
	case s.Kind == sqltext.SetTransaction && c.txn.ReadOnly && !c.locked:
		return -1, nil // the transaction has its mode, and Oracle takes only one
	case s.Commits && f == other && c.txn.ReadOnly && !c.locked: // DDL would end the transaction, and then run
		return -1, &engine.Error{Code: "READ_ONLY", Message: s.Verb + " cannot run in a read-only call."}
	case s.Commits && f == other:
		if err := c.boundDDLWait(ctx); err != nil {
			return -1, err
		}
	}
	plainQuery := s.Kind == sqltext.Query && len(s.Calls) == 0
	r := render(s, f, "")
	r.drain = f == query && !plainQuery && !c.txn.ReadOnly
	c.wrote = c.wrote || !plainQuery && !c.txn.ReadOnly

	changed, err := c.run(ctx, r, out)
	if f != dml {
		changed = -1
	}
	if err == nil && f == other {
		err = c.pushCompileErrors(ctx, s.Text, out)
	}
	// A failed block's output is what explains the failure.
	_, failed := errors.AsType[*engine.Error](err)
	if (err == nil || failed) && !plainQuery && (f != query || !s.Trusted) {
		if outputErr := c.pushOutput(ctx, out); err == nil {
			err = outputErr
		}
	}
	return changed, err
}

// explain leaves read-only mode for as long as it takes, since EXPLAIN PLAN
// writes to the session's plan table. It executes nothing, and is rolled back.
func (c *conn) explain(ctx context.Context, s *engine.Statement, out engine.Sink) (err error) {
	if c.txn.ReadOnly {
		if err := c.finish(ctx, false); err != nil {
			return err
		}
		defer func() {
			if restartErr := c.Restart(ctx, false); restartErr != nil {
				c.db.Abandon() // or the rest of the call could write
				err = errors.Join(err, restartErr)
			}
		}()
		if err := c.begin(ctx, false); err != nil {
			return err
		}
	}
	r := render(s, other, "EXPLAIN PLAN SET STATEMENT_ID = 'sqlgate' FOR ")
	r.args = nil // Oracle takes no values for a plan
	if _, err := c.run(ctx, r, out); err != nil {
		return err
	}
	_, err = c.run(ctx, &request{form: query, text: planSQL}, out)
	return err
}

// check has DBMS_SQL parse a query, a change or a block. It would execute anything else.
func (c *conn) check(ctx context.Context, s *engine.Statement, f form, out engine.Sink) error {
	if f == other {
		out.Notice(s.Verb + " was not checked: Oracle cannot parse it without running it.")
		return nil
	}
	return c.call(ctx, checkSQL, long(render(s, f, "").text))
}
