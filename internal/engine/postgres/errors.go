package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"sqlgate/internal/engine"
)

// describe turns the server's error into the caller's. text is the caller's own
// SQL, which was sent after skip characters of ours.
func describe(e *pgconn.PgError, text string, skip int) *engine.Error {
	out := &engine.Error{Code: e.Code, Message: e.Message, Detail: e.Detail, Hint: e.Hint}
	character := skip
	for offset := range text + " " {
		if character++; character == int(e.Position) {
			out.Position = offset + 1
			break
		}
	}
	switch {
	case strings.HasPrefix(e.Code, "08") && e.Code != "08P01": // from dblink or a foreign table, with hosts in it
		out.Message, out.Detail, out.Hint = "the database could not reach another server", "", ""
	case e.Code == "08P01" && strings.Contains(e.Message, "parameters"):
		out.Message, out.Hint = "the statement has a $n parameter, and there is no value for it", "Write the value in the SQL."
	case e.Code == "42P01" && e.Routine != "errorMissingRTE":
		out.MissingTable = subject(e.Message, "relation ", "table ")
	case e.Code == "42703":
		out.MissingColumn = subject(e.Message, "column ")
	case e.Code == "2D000":
		out.Hint = "A call is one transaction, so a procedure or block cannot COMMIT or ROLLBACK."
	case e.Code == "55P03" && e.Hint == "":
		out.Hint = "Another session holds the lock; try again later. mcp.lockTimeout sets the wait."
	}
	return out
}

// describePrelude explains a failure to start the transaction or set the identity.
func describePrelude(e *pgconn.PgError) *engine.Error {
	out := describe(e, "", 0)
	out.Message = "the session could not be set up: " + out.Message
	if e.Code == "3F000" || e.Code == "42883" {
		out.Hint = "mcp.identity.key is set, so a DBA must run the SQL that `sqlgate db setup` prints."
	}
	return out
}

// subject returns the name in a message such as `column "x" does not exist`.
// A server that speaks another language still quotes it.
func subject(message string, nouns ...string) string {
	for _, noun := range nouns {
		if rest, ok := strings.CutPrefix(message, noun); ok && !strings.HasPrefix(rest, `"`) {
			name, _, _ := strings.Cut(rest, " does not exist")
			return name
		}
	}
	_, rest, _ := strings.Cut(message, `"`)
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

func isFatal(err error) bool {
	var e *pgconn.PgError
	return errors.As(err, &e) && (e.Severity == "FATAL" || e.SeverityUnlocalized == "FATAL" || e.SeverityUnlocalized == "PANIC")
}

// isStale reports whether e, met before a statement was bound, is the
// connection's fault: it was ended, or a prepared statement is gone or outdated.
func isStale(e *pgconn.PgError) bool {
	return isFatal(e) || e.Code == "26000" || e.Code == "0A000" && e.Routine == "RevalidateCachedQuery"
}
