package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sqlgate/internal/audit"
	"sqlgate/internal/engine"
	"sqlgate/internal/guard"
	"sqlgate/internal/sqltext"
)

// maxErrorPart bounds each of a message, its detail and its hint, which may quote whole values.
const maxErrorPart = 1000

// unreachable keeps the cause, which names hosts, for the log.
func unreachable(cause error) *guard.Error {
	if errors.Is(cause, context.Canceled) {
		return cancelled()
	}
	return &guard.Error{Outcome: audit.Failed, Cause: fmt.Errorf("%w; `sqlgate config verify` tests each pool and says how to mend it", cause),
		Message: "sqlgate cannot connect to this database. Try again later; an administrator will find the cause in the log, or with `sqlgate config verify`."}
}

func cancelled() *guard.Error {
	return &guard.Error{Outcome: audit.Cancelled, Message: "The call was cancelled."}
}

// explain words err for the model. index is that of the statement that failed, or -1.
func explain(err error, w *guard.Work, index int) *guard.Error {
	failure := &guard.Error{Outcome: audit.Failed}
	var refusal *engine.Error
	switch {
	case errors.As(err, &failure):
		return failure
	case errors.Is(err, engine.ErrCommitUnknown):
		failure.Cause = err
		failure.Message = "The connection was lost during COMMIT, so whether the call committed is unknown. It was not sent again. Check the data before you retry."
	case errors.Is(err, errQueueFull), errors.Is(err, errWaited):
		failure.Outcome = audit.Busy
		failure.Message = fmt.Sprintf("The database is busy: %s. Try again shortly, with fewer calls at once.", err)
	case errors.Is(err, context.DeadlineExceeded):
		failure.Outcome = audit.TimedOut
		failure.Message = fmt.Sprintf("The call timed out after %s (jdbc.statementTimeout) and was stopped. Narrow the query, or look at its plan with mode explain.", w.Pool.StatementTimeout)
	case errors.Is(err, context.Canceled):
		failure = cancelled()
	case errors.Is(err, engine.ErrRowTooLarge):
		failure.Message = "A row is larger than 8 MiB. Select part of each long value with substr, or its length."
	case errors.As(err, &refusal):
		failure.Code, failure.Message = refusal.Code, describe(refusal, w, index)
	default:
		failure.Cause, failure.Message = err, "The connection to the database was lost. Try again."
	}
	if index >= 0 && len(w.Statements) > 1 {
		failure.Message = fmt.Sprintf("Statement %d of %d failed%s: %s", index+1, len(w.Statements), startLine(w, index), failure.Message)
	}
	return failure
}

func startLine(w *guard.Work, index int) string {
	if w.Script == "" {
		return ""
	}
	line, _ := sqltext.LineColumn(w.Script, w.Statements[index].Offset)
	return fmt.Sprintf(" (line %d)", line)
}

func describe(e *engine.Error, w *guard.Work, index int) string {
	message := e.Message
	if index >= 0 && w.Dialect.Redact(w.Statements[index].Text) != w.Statements[index].Text {
		message, _, _ = strings.Cut(message, " near ") // the rest quotes a statement that holds a password
		message = strings.TrimSuffix(message, " at or")
	}
	text := e.Code + ": " + clip(message)
	if e.Position > 0 && index >= 0 && w.Script != "" {
		line, column := sqltext.LineColumn(w.Script, min(w.Statements[index].Offset+e.Position-1, len(w.Script)))
		text += fmt.Sprintf("\nPosition: line %d, column %d", line, column)
	}
	if e.Detail != "" {
		text += "\nDetail: " + clip(e.Detail)
	}
	if e.Hint != "" {
		text += "\nHint: " + clip(e.Hint)
	}
	return text
}

func clip(s string) string {
	if len(s) <= maxErrorPart {
		return s
	}
	return sqltext.Cut(s, maxErrorPart) + "…"
}
